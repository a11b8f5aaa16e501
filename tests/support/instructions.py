"""AVX-512's own instructions in plain operations, as Intel's manual defines them.

With these, the kernels for any CPU run on every CPU: LLVM splits vectors that are too wide.
"""

from contextlib import contextmanager
from functools import reduce
from unittest import mock

from seqgpt.backends.fused.code import F32, I16, I32, Code, Value
from seqgpt.backends.fused.target import Target

AVX2 = frozenset({"avx2", "fma", "f16c"})
_AVX512 = AVX2 | {"avx512f", "avx512bw", "avx512vl", "avx512dq"}
TARGETS = {
    "AVX2": Target(AVX2),
    "AVX-VNNI": Target(AVX2 | {"avxvnni"}),
    "AVX-512": Target(_AVX512),
    "AVX-512 with VNNI and bf16": Target(_AVX512 | {"avx512vnni", "avx512bf16"}),
}


def _sum_of_neighbours(x, count):
    parts = (x.shuffled(range(first, x.lanes, count)) for first in range(count))
    return reduce(Value.__add__, parts)


def _byte_products(unsigned, signed):
    return (unsigned.to(I32) & 0xFF) * signed.to(I32)


def _add_bytes(sums, unsigned, signed):
    for shift in (0, 8, 16, 24):
        sums += ((unsigned >> shift) & 0xFF) * ((((signed >> shift) + 128) & 0xFF) - 128)
    return sums


def _add_bf16(sums, first, second):
    for shift in (16, 0):
        a, b = (((words >> shift) << 16).bits_as(F32) for words in (first, second))
        sums = a.times_plus(b, sums)
    return sums


_EMULATED = {
    "vpdpbusd": _add_bytes,
    "dpbf16ps": _add_bf16,
    "pmaddubs": lambda a, b: (
        _sum_of_neighbours(_byte_products(a, b), 2).max(-(2**15)).min(2**15 - 1).to(I16)
    ),
    "pmaddw": lambda a, b: _sum_of_neighbours(a.to(I32) * b.to(I32), 2),
}


@contextmanager
def emulated():
    """For the kernels that are compiled meanwhile."""
    real = Code.call

    def call(code, function, returns, *arguments):
        if isinstance(function, str) and function.startswith("llvm.x86.avx512"):
            return _EMULATED[function.split(".")[3]](*arguments)
        return real(code, function, returns, *arguments)

    with mock.patch.object(Code, "call", call):
        yield
