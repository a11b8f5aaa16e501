"""Writing a vector function in Python.

Running the Python emits the function, through llvmlite: `a + b` emits an addition, and the body of
`for n in code.loop(…)` runs once and emits a loop. An ordinary `for` or `if` runs while the
function is written, so it unrolls or chooses.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

Type = Any
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F16, F32 = ir.HalfType(), ir.FloatType()
POINTER, VOID = ir.PointerType(), ir.VoidType()


def vector(element: Type, lanes: int) -> Type:
    return ir.VectorType(element, lanes)


class Value:
    """A number or a vector. A number that meets a vector is repeated in every lane."""

    def __init__(self, code: "Code", raw: Any) -> None:
        self.code, self.raw = code, raw
        self.lanes: int = raw.type.count if isinstance(raw.type, ir.VectorType) else 0
        self.element: Type = raw.type.element if self.lanes else raw.type

    def __add__(self, other: "Operand") -> "Value":
        return self._with(other, "add", "fadd")

    def __sub__(self, other: "Operand") -> "Value":
        return self._with(other, "sub", "fsub")

    def __mul__(self, other: "Operand") -> "Value":
        return self._with(other, "mul", "fmul")

    def __truediv__(self, other: "Operand") -> "Value":
        return self._with(other, "udiv", "fdiv")

    __floordiv__ = __truediv__

    def __mod__(self, other: "Operand") -> "Value":
        return self._with(other, "urem", "frem")

    def __lshift__(self, other: "Operand") -> "Value":
        return self._with(other, "shl")

    def __rshift__(self, other: "Operand") -> "Value":
        return self._with(other, "lshr")

    def __and__(self, other: "Operand") -> "Value":
        return self._with(other, "and_")

    def __lt__(self, other: "Operand") -> "Value":
        return self._compared("<", other)

    def equals(self, other: "Operand") -> "Value":
        return self._compared("==", other)

    def differs(self, other: "Operand") -> "Value":
        return self._compared("!=", other)

    def choose(self, if_true: "Value", otherwise: "Operand") -> "Value":
        return self._emit("select", *if_true._paired(otherwise))

    def min(self, other: "Operand") -> "Value":
        """Where this value is a NaN it stays, here and in `max`."""
        other = self.like(other)
        return (other < self).choose(other, self)

    def max(self, other: "Operand") -> "Value":
        other = self.like(other)
        return (self < other).choose(other, self)

    def times_plus(self, factor: "Operand", term: "Operand") -> "Value":
        return self.apply("fma", self.like(factor), self.like(term))

    def apply(self, intrinsic: str, *others: "Value") -> "Value":
        """One of LLVM's functions of floats, such as `sqrt`."""
        suffix = f"v{self.lanes}f32" if self.lanes else "f32"
        return self.code.call(f"llvm.{intrinsic}.{suffix}", self.raw.type, self, *others)

    def to(self, element: Type) -> "Value":
        """Each lane's number in another type. Integers are signed, and floats are cut."""
        if element == self.element:
            return self
        if element == F32:
            how = "fpext" if self.element == F16 else "sitofp"
        elif self.element == F32:
            how = "fptosi"
        else:
            how = "sext" if element.width > self.element.width else "trunc"
        return self._emit(how, vector(element, self.lanes) if self.lanes else element)

    def bits_as(self, element: Type) -> "Value":
        """The same bits as lanes of another type."""
        lanes = self.lanes * size_of(self.element) // size_of(element)
        return self._emit("bitcast", vector(element, lanes) if lanes else element)

    def spread(self, lanes: int) -> "Value":
        empty = ir.Constant(vector(self.element, 1), None)
        single = self.code.builder.insert_element(empty, self.raw, I32(0))
        return Value(self.code, single).shuffled([0] * lanes)

    def shuffled(self, order: Sequence[int]) -> "Value":
        return self._emit("shuffle_vector", self.raw, vector(I32, len(order))(list(order)))

    def swapped(self, distance: int) -> "Value":
        """Each lane changes places with the one whose number differs in that bit."""
        return self.shuffled([lane ^ distance for lane in range(self.lanes)])

    def like(self, other: "Operand") -> "Value":
        """`other` with this value's type, and with its lanes unless it has its own."""
        if not isinstance(other, Value):
            other = self.code.constant(self.element, other)
        return other.spread(self.lanes) if self.lanes and not other.lanes else other

    def _paired(self, other: "Operand") -> tuple[Any, Any]:
        other = self.like(other)
        return other.like(self).raw, other.raw

    def _with(self, other: "Operand", on_integers: str, on_floats: str = "") -> "Value":
        operation = getattr(self.code.builder, on_floats if self.element == F32 else on_integers)
        return Value(self.code, operation(*self._paired(other)))

    def _compared(self, sign: str, other: "Operand") -> "Value":
        builder = self.code.builder
        compare = builder.fcmp_ordered if self.element == F32 else builder.icmp_signed
        return Value(self.code, compare(sign, *self._paired(other)))

    def _emit(self, instruction: str, *operands: Any) -> "Value":
        return Value(self.code, getattr(self.code.builder, instruction)(self.raw, *operands))


Operand = Value | int | float


class Array:
    """Memory that holds one type. Nothing checks its bounds."""

    def __init__(self, code: "Code", pointer: Any, element: Type) -> None:
        self.code, self.pointer, self.element = code, pointer, element

    def __add__(self, offset: Value | int) -> "Array":
        if isinstance(offset, int):
            offset = self.code.constant(I64, offset)
        moved = self.code.builder.gep(self.pointer, [offset.raw], source_etype=self.element)
        return Array(self.code, moved, self.element)

    def __getitem__(self, at: Value | int) -> Value:
        return self._load(at, self.element)

    def __setitem__(self, at: Value | int, value: Value) -> None:
        self.code.builder.store(value.raw, (self + at).pointer, align=1)

    def vector(self, at: Value | int, lanes: int) -> Value:
        return self._load(at, vector(self.element, lanes))

    def of(self, element: Type) -> "Array":
        return Array(self.code, self.pointer, element)

    def prefetch(self, at: Value | int) -> None:
        """Into the second-level cache. An address that is not ours does no harm."""
        for_reading, second_level, data = (self.code.constant(I32, n) for n in (0, 2, 1))
        address = Value(self.code, (self + at).pointer)
        self.code.call("llvm.prefetch.p0", VOID, address, for_reading, second_level, data)

    def _load(self, at: Value | int, kind: Type) -> Value:
        return Value(self.code, self.code.builder.load((self + at).pointer, align=1, typ=kind))


class Variable:
    """A value that changes in a loop. LLVM keeps it in a register."""

    def __init__(self, first: Value) -> None:
        self._code, self._type = first.code, first.raw.type
        builder = first.code.builder
        with builder.goto_entry_block():
            self._place = builder.alloca(self._type)
        self.value = first

    @property
    def value(self) -> Value:
        return Value(self._code, self._code.builder.load(self._place, typ=self._type))

    @value.setter
    def value(self, value: Value) -> None:
        self._code.builder.store(value.raw, self._place)


class Code:
    """One function, which takes 64-bit integers and returns nothing."""

    def __init__(self, name: str, parameters: int) -> None:
        self.name, self.module = name, ir.Module(name)
        function = ir.Function(self.module, ir.FunctionType(VOID, [I64] * parameters), name)
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.parameters = [Value(self, raw) for raw in function.args]

    def finish(self) -> str:
        """The function in LLVM's language."""
        self.builder.ret_void()
        return str(self.module)

    def constant(self, element: Type, number: float | Sequence[float]) -> Value:
        if isinstance(number, Sequence):
            return Value(self, vector(element, len(number))([element(lane) for lane in number]))
        return Value(self, element(number))

    def array(self, address: Value, element: Type) -> Array:
        return Array(self, self.builder.inttoptr(address.raw, POINTER), element)

    def call(self, function: str | Value, returns: Type, *arguments: Value) -> Value:
        """Of one of LLVM's functions by its name, or of any by its address."""
        signature = ir.FunctionType(returns, [argument.raw.type for argument in arguments])
        if isinstance(function, Value):
            callee = self.builder.inttoptr(function.raw, signature.as_pointer())
        else:
            callee = self.module.declare_intrinsic(function, fnty=signature)
        return Value(self, self.builder.call(callee, [argument.raw for argument in arguments]))

    def keep_order(self) -> None:
        """No load moves across this. LLVM would start them early, and run out of registers."""
        self.builder.asm(ir.FunctionType(VOID, []), "", "~{memory}", [], side_effect=True)

    def loop(self, end: Value | int, step: int = 1, start: Value | int = 0) -> Iterator[Value]:
        counter = Variable(self.constant(I64, 0) + start)
        with self.repeated() as go_on_if:
            go_on_if(counter.value < end)
            yield counter.value
            counter.value += step

    @contextmanager
    def repeated(self) -> Iterator[Any]:
        """A loop. It gives a function, which leaves the loop unless a condition holds."""
        builder = self.builder
        top, after = builder.append_basic_block(), builder.append_basic_block()

        def go_on_if(condition: Value) -> None:
            rest = builder.append_basic_block()
            builder.cbranch(condition.raw, rest, after)
            builder.position_at_end(rest)

        builder.branch(top)
        builder.position_at_end(top)
        yield go_on_if
        builder.branch(top)
        builder.position_at_end(after)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self.builder.if_then(condition.raw):
            yield


def size_of(element: Type) -> int:
    """In bytes."""
    return int({F16: 2, F32: 4}.get(element) or element.width // 8)
