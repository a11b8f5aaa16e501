"""Functions of vectors that the kernels share."""

import math
from collections.abc import Callable

from seqgpt.backends.fused.code import F32, I32, Value

# ln 2 in two parts, of which the first times a small whole number is exact.
_LN2_HIGH, _LN2_LOW = 0.693359375, math.log(2) - 0.693359375
# Further out, fp32 has no normal numbers.
_EXP_LIMIT = 87.0


def exp(x: Value) -> Value:
    """Within two units of the last place, and exactly 0 far below zero."""
    bounded = x.max(-_EXP_LIMIT).min(_EXP_LIMIT)
    power = (bounded * math.log2(math.e)).apply("rint")
    rest = power.times_plus(-_LN2_LOW, power.times_plus(-_LN2_HIGH, bounded))
    series = x.like(1 / math.factorial(7))
    for degree in reversed(range(7)):
        series = series.times_plus(rest, 1 / math.factorial(degree))
    two_to_the_power = ((power.to(I32) + 127) << 23).bits_as(F32)
    return (x < -_EXP_LIMIT / 2).choose(x.like(0.0), series * two_to_the_power)


def gelu(x: Value) -> Value:
    """BLOOM's tanh form, written with the equal sigmoid."""
    slope = -2 * math.sqrt(2 / math.pi)
    exponent = (x * x).times_plus(slope * 0.044715, slope) * x
    # Far below zero the result stays tiny, yet a normal number: the others are slow to multiply.
    return x.max(-10.0) / (exp(exponent.min(40.0)) + 1.0)


def across_lanes(x: Value, combine: Callable[[Value, Value], Value]) -> Value:
    """Every lane gets all the lanes combined."""
    for bit in range(x.lanes.bit_length() - 1):
        x = combine(x, x.swapped(1 << bit))
    return x
