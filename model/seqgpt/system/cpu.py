"""What this CPU has instructions for."""

from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")


def multiplies_bf16() -> bool:
    """Without these instructions bf16 is emulated, which is slower than full precision."""
    flags = _CPU_INFO.read_text().split() if _CPU_INFO.exists() else []
    return not {"avx512_bf16", "amx_bf16"}.isdisjoint(flags)
