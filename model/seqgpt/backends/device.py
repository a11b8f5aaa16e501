"""Choosing a device, and what every backend does around a pass."""

import ctypes
import mmap
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import torch

from seqgpt.backends.base import OutOfMemoryError
from seqgpt.errors import LoadError, first_line
from seqgpt.system.cgroup import Cgroup, usable_cores
from seqgpt.wording import messages

Device = torch.device
CPU = Device("cpu")

_SIGNS_OF_NO_MEMORY = (
    "can't allocate memory",
    "Cannot allocate memory",  # the system's words, as when a mapping fails
    "out of memory",
    "bad_alloc",
    "CUBLAS_STATUS_ALLOC_FAILED",
)


def choose_device(wanted: str, gpu_memory_share: float) -> tuple[torch.device, str]:
    """The device, and when it is the CPU, the reason."""
    reason = messages.CPU_CHOSEN() if wanted == "cpu" else _gpu_obstacle()
    if reason and wanted == "cuda":
        raise LoadError(messages.NO_CUDA(reason=reason))
    if reason:
        return CPU, reason
    torch.cuda.set_per_process_memory_fraction(gpu_memory_share)
    # cuDNN's attention plans anew for each shape, and nearly every pass of ours has a new one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda", torch.cuda.current_device()), ""


def _gpu_obstacle() -> str:
    """torch also counts a GPU as available for which its build has no kernels."""
    if not torch.cuda.is_available():
        return messages.CUDA_UNAVAILABLE() if torch.version.cuda else messages.CPU_BUILD()
    try:
        ones = torch.ones(8, 8, dtype=torch.half, device="cuda")
        (ones @ ones).sum().item()
    except RuntimeError as error:
        if is_out_of_memory(error):
            return messages.GPU_FULL()
        return messages.NO_KERNELS(cause=first_line(error))
    return ""


def set_threads(wanted: int | None) -> int:
    """torch counts the host's cores and ignores a container's quota. Call before a pass has run."""
    threads = wanted or max(1, min(torch.get_num_threads(), int(usable_cores(Cgroup().read()))))
    torch.set_num_threads(threads)
    return threads


def return_freed_memory() -> None:
    """Packing weights leaves holes in the heap, which glibc would keep: up to a gigabyte."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    torch.cuda.empty_cache()


def index_tensor(numbers: list[int], device: torch.device) -> torch.Tensor:
    return torch.tensor(numbers, dtype=torch.long).to(device, non_blocking=True)


def in_huge_pages(tensor: torch.Tensor) -> torch.Tensor:
    """A copy on the CPU. Small pages are slower to fill, and for every pass to read."""
    memory = mmap.mmap(-1, tensor.nbytes, mmap.MAP_PRIVATE)
    with suppress(OSError):  # Linux may be built without them
        memory.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(memory, dtype=tensor.dtype).view(tensor.shape).copy_(tensor)


def gpu_uuid(device: torch.device) -> str | None:
    """How NVML knows this device. Its index there may differ from CUDA's."""
    return f"GPU-{torch.cuda.get_device_properties(device).uuid}" if device.type == "cuda" else None


def gpu_bytes() -> int | None:
    """By torch's own books, which need no call to the driver."""
    return torch.cuda.memory_reserved() if torch.cuda.is_initialized() else None


def gpu_dtype(stored: torch.dtype, device: torch.device) -> torch.dtype:
    """What a GPU computes in, for weights of the `stored` type."""
    if stored != torch.bfloat16:
        return torch.half
    # A model that was trained in bf16 may overflow in fp16. Older cards only emulate bf16.
    return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float


@contextmanager
def inference() -> Iterator[None]:
    """No gradients, and running out of memory is one error on every device."""
    try:
        with torch.inference_mode():
            yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        torch.cuda.empty_cache()
        raise OutOfMemoryError(str(error)) from None


def is_out_of_memory(error: Exception) -> bool:
    is_by_type = isinstance(error, MemoryError | OutOfMemoryError)
    return is_by_type or any(sign in str(error) for sign in _SIGNS_OF_NO_MEMORY)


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
