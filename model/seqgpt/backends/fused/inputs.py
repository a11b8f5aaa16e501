"""The step before a product: rows of floats are normed, encoded and laid out as it reads them."""

from functools import cache
from typing import Generic, NamedTuple, TypeVar

from torch import Tensor

from seqgpt.backends.fused.arithmetic import Arithmetic
from seqgpt.backends.fused.code import F32, I32, I64, Array, Value, Variable
from seqgpt.backends.fused.functions import across_lanes
from seqgpt.backends.fused.steps import LINE_WORDS, Kernel, Step, floats
from seqgpt.backends.fused.target import Compiled

T = TypeVar("T")


class Norm(NamedTuple):
    """A layer norm over the first `width` channels. Its vectors are padded with zeros."""

    weight: Tensor
    bias: Tensor
    width: int
    epsilon: Tensor


class _Arguments(NamedTuple, Generic[T]):
    source: T
    width: T
    rows: T
    words: T
    scales: T
    norm_weight: T
    norm_bias: T
    norm_width: T
    norm_epsilon: T


class Inputs:
    """Room for a product's inputs: [blocks of rows, lines, rows of a block, words of a line]."""

    def __init__(self, arithmetic: Arithmetic, rows: int, width: int) -> None:
        self._kernel = _kernel(arithmetic)
        self.words = floats(rows + arithmetic.block_rows, width // arithmetic.inputs_a_word)
        self.scales = floats(rows)

    def take(self, source: Tensor, rows: Tensor, norm: Norm | None = None) -> Step:
        """The step that fills it with `source[rows]`."""
        width = source.shape[1]
        of_norm = (
            (norm.weight.data_ptr(), norm.bias.data_ptr(), norm.width, norm.epsilon.data_ptr())
            if norm
            else (0, 0, 0, 0)
        )
        arguments = _Arguments(
            source.data_ptr(),
            width,
            rows.data_ptr(),
            self.words.data_ptr(),
            self.scales.data_ptr(),
            *of_norm,
        )
        return Step(self._kernel, rows.shape[0], width, arguments)


@cache
def _kernel(arithmetic: Arithmetic) -> Compiled:
    return Compiled(write_kernel(arithmetic))


def write_kernel(arithmetic: Arithmetic) -> Kernel:
    """A tile is a row."""
    code = Kernel("inputs", len(_Arguments._fields))
    given, lanes, row = _Arguments(*code.arguments), arithmetic.target.lanes, code.scratch
    source = code.array(given.source, F32) + code.array(given.rows, I64)[code.tile] * given.width
    for at in code.loop(given.width, lanes):
        row[at] = source.vector(at, lanes)
    with code.when(given.norm_width.differs(0)):
        _norm(row, given, lanes)
    scale = arithmetic.encode(row, given.width)

    words, block_rows = given.width // arithmetic.inputs_a_word, arithmetic.block_rows
    block, place = code.tile // block_rows, code.tile % block_rows
    target = code.array(given.words, I32) + (block * block_rows * words + place * LINE_WORDS)
    with code.writing():
        code.array(given.scales, F32)[code.tile] = scale
        for at in code.loop(words, LINE_WORDS):
            target[at * block_rows] = row.of(I32).vector(at, LINE_WORDS)
    return code


def _norm(row: Array, given: _Arguments[Value], lanes: int) -> None:
    """The padding is zero before and after."""
    code = row.code
    count, zeros = given.norm_width.to(F32), code.constant(F32, [0.0] * lanes)
    total, squares = Variable(zeros), Variable(zeros)
    for at in code.loop(given.width, lanes):
        total.value += row.vector(at, lanes)
    mean = across_lanes(total.value, Value.__add__) / count

    for at in code.loop(given.width, lanes):
        is_real = code.constant(I32, range(lanes)) < (given.norm_width - at).to(I32)
        row[at] = centred = is_real.choose(row.vector(at, lanes) - mean, 0.0)
        squares.value = centred.times_plus(centred, squares.value)
    variance = across_lanes(squares.value, Value.__add__) / count
    inverse = zeros.like(1.0) / (variance + code.array(given.norm_epsilon, F32)[0]).apply("sqrt")

    weight, bias = code.array(given.norm_weight, F32), code.array(given.norm_bias, F32)
    for at in code.loop(given.width, lanes):
        normed = row.vector(at, lanes) * inverse
        row[at] = normed.times_plus(weight.vector(at, lanes), bias.vector(at, lanes))
