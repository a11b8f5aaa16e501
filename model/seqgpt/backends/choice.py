"""Which backend runs a model, and where."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from seqgpt import messages
from seqgpt.backends.base import Backend
from seqgpt.backends.bloom import Bloom
from seqgpt.backends.device import choose_device, gpu_uuid, is_out_of_memory, set_threads
from seqgpt.backends.tuned import TunedBackend
from seqgpt.errors import LoadError
from seqgpt.options import Options


@dataclass(frozen=True)
class Placed:
    backend: Backend[Any]
    device: str
    threads: int
    cpu_reason: str
    gpu_uuid: str | None


def load_backend(folder: Path, config: dict[str, Any], options: Options) -> Placed:
    threads = set_threads(options.threads)
    device, cpu_reason = choose_device(options)
    backend = None
    try:
        backend = _create(folder, config, device, options)
    except RuntimeError as error:
        if device.type == "cpu" or options.device == "cuda" or not is_out_of_memory(error):
            raise
    if backend is None:  # outside the handler, whose traceback holds the half-loaded weights
        torch.cuda.empty_cache()
        device, cpu_reason = torch.device("cpu"), messages.GPU_FULL()
        backend = _create(folder, config, device, options)
    return Placed(backend, str(device), threads, cpu_reason, gpu_uuid(device))


def _create(
    folder: Path, config: dict[str, Any], device: torch.device, options: Options
) -> Backend[Any]:
    int8 = options.precision == "int8"
    is_usual_bloom = config.get("model_type") == "bloom" and not config.get(
        "apply_residual_connection_post_layernorm"
    )
    if is_usual_bloom and options.backend == "auto" and options.decoding == "fast":
        return TunedBackend(Bloom(folder, config, device, int8=int8))
    if int8:
        raise LoadError("--precision int8 needs a BLOOM model such as SeqGPT on the tuned backend.")

    from seqgpt.backends.plain import PlainBackend

    return PlainBackend(folder, device)
