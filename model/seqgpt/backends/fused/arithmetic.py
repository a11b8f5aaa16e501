"""How each precision stores weights and inputs, and multiplies them.

The unit is a word of 32 bits, which holds one, two or four of a row's inputs. One instruction
multiplies a word with the matching weights of a vector of outputs.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, reduce
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor

from seqgpt.backends.fused.code import F16, F32, I8, I16, I32, Array, Type, Value, Variable, vector
from seqgpt.backends.fused.functions import across_lanes
from seqgpt.backends.fused.steps import floats
from seqgpt.backends.fused.target import Target

# Widths are padded to a multiple of this. It is also how many channels int8 mixes.
CHANNELS = 64
_INFINITY_BITS, _BF16_NAN_BITS = 0x7F800000, 0x7FC0


class Weights(NamedTuple):
    stored: Tensor  # [outputs, inputs]
    # [outputs]: a sum begins at its start, and is multiplied by its scale.
    starts: Tensor
    scales: Tensor


@dataclass(frozen=True)
class Arithmetic(ABC):
    target: Target
    inputs_a_word: ClassVar[int] = 1
    sum_type: ClassVar[Type] = F32

    @property
    def block_rows(self) -> int:
        """Rows that are multiplied at once. Each keeps two vectors of sums in registers."""
        return 12 if self.target.lanes == 16 else 6

    @property
    def words_at_once(self) -> int:
        return 1

    @property
    @abstractmethod
    def weight_type(self) -> Type:
        """Of one output's weights for one word."""

    @abstractmethod
    def store(self, weight: Tensor) -> Weights: ...

    def encode(self, row: Array, width: Value) -> Value:
        """Turns a row of floats into words, in place. Gives what its sums are multiplied by."""
        return row.code.constant(F32, [1.0])

    def decode(self, weights: Value) -> Value:
        return weights

    @abstractmethod
    def add_products(self, sums: Value, words: list[Value], weights: list[Value]) -> Value: ...


@dataclass(frozen=True)
class Exact(Arithmetic):
    """The weights stay as they are stored, which in 16 bits halves the traffic. Sums are fp32."""

    dtype: torch.dtype

    @property
    def weight_type(self) -> Type:
        return {torch.half: F16, torch.bfloat16: I16, torch.float: F32}[self.dtype]

    def store(self, weight: Tensor) -> Weights:
        return _unscaled(weight.to(self.dtype))

    def decode(self, weights: Value) -> Value:
        if self.dtype == torch.bfloat16:
            return (weights.to(I32) << 16).bits_as(F32)
        return weights.to(F32) if self.dtype == torch.half else weights

    def add_products(self, sums: Value, words: list[Value], weights: list[Value]) -> Value:
        return words[0].bits_as(F32).times_plus(weights[0], sums)


class Bf16(Arithmetic):
    """Weights and inputs are rounded to bf16. Sums are fp32."""

    inputs_a_word = 2
    weight_type = I32

    def store(self, weight: Tensor) -> Weights:
        return _unscaled(weight.bfloat16())

    def encode(self, row: Array, width: Value) -> Value:
        for at in row.code.loop(width, self.target.lanes):
            bits = row.of(I32).vector(at, self.target.lanes)
            nearest_even = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
            # Rounding a NaN could carry into its sign, and leave a zero.
            is_number = (bits & 0x7FFFFFFF) < _INFINITY_BITS + 1
            row.of(I16)[at] = is_number.choose(nearest_even, _BF16_NAN_BITS).to(I16)
        return super().encode(row, width)

    def add_products(self, sums: Value, words: list[Value], weights: list[Value]) -> Value:
        name = "llvm.x86.avx512bf16.dpbf16ps.512"
        return sums.code.call(name, sums.raw.type, sums, words[0], weights[0])


class Int8(Arithmetic):
    """Weights are scaled by output and inputs by row, so that no text affects its neighbours.

    First a rotation spreads a few huge channels over many. Done to both sides, it leaves their
    product. The instruction wants inputs without a sign, so they are stored above a zero point.
    """

    inputs_a_word = 4
    sum_type = I32
    weight_type = I32
    zero_point = 128

    def store(self, weight: Tensor) -> Weights:
        # `encode` leaves the whole of the rotation's scaling to this side.
        rotation = _hadamard(CHANNELS).float() / CHANNELS
        rotated = (weight.float().view(-1, CHANNELS) @ rotation).view(weight.shape)
        scales = self.weight_scales(rotated).clamp_(min=1e-20)
        whole = rotated.div_(scales[:, None]).round_()
        starts = whole.sum(1).int() * -self.zero_point
        return Weights(whole.to(torch.int8), starts, scales)

    def weight_scales(self, weight: Tensor) -> Tensor:
        return weight.abs().amax(1) / 127

    def encode(self, row: Array, width: Value) -> Value:
        code, lanes = row.code, self.target.lanes
        largest = Variable(code.constant(F32, [1e-20] * lanes))
        for first in code.loop(width, CHANNELS):
            block = row + first
            rotated = _rotated([block.vector(at, lanes) for at in range(0, CHANNELS, lanes)])
            for number, x in enumerate(rotated):
                block[number * lanes] = x
            sizes = reduce(Value.max, [x.apply("fabs") for x in rotated])
            largest.value = sizes.apply("maximum", largest.value)  # keeps a NaN of either
        scale = across_lanes(largest.value, Value.max) / (self.zero_point - 1.0)
        inverse = scale.like(1.0) / scale
        for at in code.loop(width, 2 * lanes):
            raised = row.vector(at, 2 * lanes) * inverse.shuffled([0] * 2 * lanes)
            row.of(I8)[at] = (raised + (self.zero_point + 0.5)).to(I32).to(I8)
        return scale.shuffled([0])

    def add_products(self, sums: Value, words: list[Value], weights: list[Value]) -> Value:
        name = f"llvm.x86.avx512.vpdpbusd.{32 * sums.lanes}"
        return sums.code.call(name, sums.raw.type, sums, words[0], weights[0])


class Int8In16Bits(Int8):
    """Without VNNI, products are first added in 16 bits, and widening them is the slow part.

    So four are added before it. They cannot overflow: inputs get three quarters of their range,
    and the weights' scale keeps any four that meet within bounds. That split has the least error.
    """

    zero_point = 96
    words_at_once = 2
    block_rows = 4

    def weight_scales(self, weight: Tensor) -> Tensor:
        # Each half of a word has a 16-bit sum of its own.
        meeting = torch.tensor([[1, 0], [1, 0], [0, 1], [0, 1]] * 2).to(weight)
        sizes, totals = (part.view(-1, 8) @ meeting for part in (weight.abs(), weight))
        of_one_sign = sizes.add_(totals.abs_()).view(len(weight), -1).amax(1) / 2
        # Rounding may add a half to each of the four.
        bound = (2**15 - 1) // (2 * self.zero_point - 1) - 2
        return torch.maximum(super().weight_scales(weight), of_one_sign / bound)

    def add_products(self, sums: Value, words: list[Value], weights: list[Value]) -> Value:
        code, halves = sums.code, vector(I16, 2 * sums.lanes)
        multiply, widen = {
            8: ("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd"),
            16: ("llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512"),
        }[sums.lanes]
        pairs = [
            code.call(multiply, halves, word.bits_as(I8), weight.bits_as(I8))
            for word, weight in zip(words, weights, strict=True)
        ]
        total = reduce(Value.__add__, pairs)
        return sums + code.call(widen, sums.raw.type, total, total.like(1))


def choose_arithmetic(precision: str, stored: torch.dtype, target: Target) -> Arithmetic:
    if precision == "bf16":
        # LLVM ends the process when it is asked for an instruction that its target lacks.
        if not target.features >= {"avx512bf16", "avx512bw"}:
            raise RuntimeError("this CPU has no AVX-512 BF16")
        return Bf16(target)
    if precision == "int8":
        vnni = "avx512vnni" if target.lanes == 16 else "avxvnni"
        return Int8(target) if vnni in target.features else Int8In16Bits(target)
    return Exact(target, stored if stored in (torch.half, torch.bfloat16) else torch.float)


def _unscaled(weight: Tensor) -> Weights:
    return Weights(weight, floats(len(weight)).zero_(), floats(len(weight)).fill_(1))


def _rotated(parts: list[Value]) -> list[Value]:
    """The Walsh-Hadamard transform of all their lanes: within each vector, then between them."""
    code, lanes = parts[0].code, parts[0].lanes
    for distance in (1 << bit for bit in range(int(math.log2(lanes)))):
        signs = code.constant(F32, [-1.0 if lane & distance else 1.0 for lane in range(lanes)])
        parts = [x.times_plus(signs, x.swapped(distance)) for x in parts]
    for distance in (1 << bit for bit in range(int(math.log2(len(parts))))):
        parts = [
            parts[number ^ distance] - x if number & distance else x + parts[number ^ distance]
            for number, x in enumerate(parts)
        ]
    return parts


@cache
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), _hadamard(size // 2))
