"""What this CPU has instructions for."""

from pathlib import Path

# What our own kernels need. Linux and LLVM have the same names for these.
KERNEL_FEATURES = frozenset({"avx2", "fma", "f16c"})
_CPU_INFO = Path("/proc/cpuinfo")


def multiplies_bf16() -> bool:
    """Without these instructions bf16 is emulated, which is slower than full precision."""
    return not _flags().isdisjoint({"avx512_bf16", "amx_bf16"})


def multiplies_int8() -> bool:
    """int8 exists only in our own kernels."""
    return _flags() >= KERNEL_FEATURES


def has_bf16_tiles() -> bool:
    return "amx_bf16" in _flags()


def _flags() -> set[str]:
    return set(_CPU_INFO.read_text().split()) if _CPU_INFO.exists() else set()
