"""Choosing a device, and what every backend does around a pass."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch

from seqgpt import messages
from seqgpt.backends.base import OutOfMemoryError
from seqgpt.cgroup import Cgroup, usable_cores
from seqgpt.errors import LoadError
from seqgpt.options import Options


def choose_device(options: Options) -> tuple[torch.device, str]:
    """The device, and when it is the CPU, the reason."""
    if options.device == "cpu":
        return torch.device("cpu"), messages.CPU_CHOSEN()
    if torch.cuda.is_available():
        torch.cuda.set_per_process_memory_fraction(options.gpu_memory_share)
        return torch.device("cuda", torch.cuda.current_device()), ""
    reason = messages.CUDA_UNAVAILABLE() if torch.version.cuda else messages.CPU_BUILD()
    if options.device == "cuda":
        raise LoadError(f"--device cuda cannot be used. {reason}")
    return torch.device("cpu"), reason


def set_threads(wanted: int | None) -> int:
    """torch counts the host's cores and ignores a container's quota. Call before a pass has run."""
    threads = wanted or max(1, min(torch.get_num_threads(), int(usable_cores(Cgroup().read()))))
    torch.set_num_threads(threads)
    return threads


def return_freed_memory() -> None:
    """Packing weights leaves holes in the heap, which glibc would keep: up to a gigabyte."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def gpu_uuid(device: torch.device) -> str | None:
    """How NVML knows this device. Its index there may differ from CUDA's."""
    return f"GPU-{torch.cuda.get_device_properties(device).uuid}" if device.type == "cuda" else None


@contextmanager
def inference() -> Iterator[None]:
    """No gradients, and running out of memory is one error on every device."""
    try:
        with torch.inference_mode():
            yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        if torch.cuda.is_available():
            torch.cuda.empty_cache()
        raise OutOfMemoryError(str(error)) from None


def is_out_of_memory(error: Exception) -> bool:
    signs = ("can't allocate memory", "out of memory", "bad_alloc")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """A range that torch's profiler and Nsight show as `seqgpt.<name>`."""
    label = f"seqgpt.{name}"
    nvtx = torch.cuda.nvtx.range(label) if torch.cuda.is_initialized() else nullcontext()
    with torch.profiler.record_function(label), nvtx:
        yield


@contextmanager
def trace(path: Path) -> Iterator[None]:
    """Write a Chrome trace of what all threads do inside the block."""
    every_thread = torch._C._profiler._ExperimentalConfig(profile_all_threads=True)
    with torch.profiler.profile(experimental_config=every_thread) as profile:
        yield
    profile.export_chrome_trace(str(path))
