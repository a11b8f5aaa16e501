"""What this CPU has instructions for."""

from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")


def multiplies_bf16() -> bool:
    """Without these instructions bf16 is emulated, which is slower than full precision."""
    return not _flags().isdisjoint({"avx512_bf16", "amx_bf16"})


def has_int8_tiles() -> bool:
    return "amx_int8" in _flags()


def sums_int8_in_32_bits() -> bool:
    return "avx512_vnni" in _flags()


def _flags() -> set[str]:
    return set(_CPU_INFO.read_text().split()) if _CPU_INFO.exists() else set()
