"""Which backend runs a model, and where."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from seqgpt.backends.base import Backend
from seqgpt.backends.bloom import load_bloom
from seqgpt.backends.device import (
    CPU,
    Device,
    choose_device,
    gpu_uuid,
    is_out_of_memory,
    return_freed_memory,
    set_threads,
)
from seqgpt.backends.tuned import TunedBackend
from seqgpt.backends.widened import widened_bytes
from seqgpt.errors import LoadError
from seqgpt.loading.options import Options
from seqgpt.system.cgroup import Cgroup
from seqgpt.system.cpu import multiplies_bf16
from seqgpt.wording import messages

T = TypeVar("T")

# What the safest way takes beside its weights: transformers itself, and a pass.
_SAFEST_OVERHEAD_BYTES = 600 * 10**6
# tests/model/test_backends.py holds each of these to transformers' own scores.
_LLAMA_FAMILY = ("llama", "qwen2", "qwen3", "hunyuan_v1_dense")


@dataclass(frozen=True)
class Placed:
    backend: Backend[Any]
    device: Device
    cpu_reason: str

    @property
    def gpu_uuid(self) -> str | None:
        return gpu_uuid(self.device)


class Ways:
    """The ways to run one model: the fastest that the options allow, and the safest."""

    def __init__(self, folder: Path, config: dict[str, Any], options: Options) -> None:
        self.threads = set_threads(options.threads)
        self.device, self._cpu_reason = choose_device(options.device, options.gpu_memory_share)
        self.may_use_cpu = options.device != "cuda"
        self._folder, self._config = folder, config
        self._precision = options.precision
        self._empty_bytes = _resident_bytes()
        self._is_plain_wanted = options.backend == "plain" or options.decoding == "reference"
        # Says why the tuned backend cannot run this model; empty when it can, or was not wanted.
        self.plain_reason = "" if self._is_plain_wanted else self._obstacle()
        if self._precision != "full" and (self._is_plain_wanted or self.plain_reason):
            flag = "--backend plain" if options.backend == "plain" else "--decoding reference"
            cause = self.plain_reason or messages.PLAIN_ASKED_FOR(flag=flag)
            raise LoadError(messages.NEEDS_TUNED(precision=self._precision, cause=cause))
        if self._precision == "bf16" and self.device == CPU and not multiplies_bf16():
            raise LoadError(messages.NO_BF16())

    def fastest(self, first_use: Callable[[Backend[Any]], T]) -> tuple[Placed, T]:
        """A GPU may have room for the weights and none for a pass, so a first use is tried too."""
        try:
            backend = self._create(self.device)
            return Placed(backend, self.device, self._cpu_reason), first_use(backend)
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            if self.device == CPU or not self.may_use_cpu:
                raise LoadError(messages.NO_MEMORY_TO_LOAD(device=self.device)) from None
        # Outside the handler, whose traceback holds the half-loaded weights.
        backend = self._create(CPU)
        return_freed_memory()
        self.device, self._cpu_reason = CPU, messages.GPU_FULL()
        return Placed(backend, CPU, self._cpu_reason), first_use(backend)

    def safest(self, *, on_gpu: bool = False) -> Placed:
        """transformers' own layers, in fp32."""
        from seqgpt.backends.plain import PlainBackend

        device = self.device if on_gpu else CPU
        reason = "" if on_gpu else self._cpu_reason or messages.GPU_WRONG()
        return Placed(PlainBackend(self._folder, device, fp32=True), device, reason)

    def has_room_for_safest(self) -> bool:
        """In place of what is loaded. A process that takes too much is killed without a word."""
        usage, free_bytes = Cgroup().read(), psutil.virtual_memory().available
        if usage.memory_limit_bytes and usage.memory_used_bytes:
            free_bytes = min(free_bytes, usage.memory_limit_bytes - usage.memory_used_bytes)
        loaded_bytes = _resident_bytes() - self._empty_bytes
        return widened_bytes(self._folder) + _SAFEST_OVERHEAD_BYTES < free_bytes + loaded_bytes

    def return_memory(self) -> None:
        """That of the backends which have been dropped. A network holds cycles."""
        gc.collect()
        return_freed_memory()

    def _obstacle(self) -> str:
        family, setting = self._config.get("model_type"), None
        if family == "bloom":
            unusual = "apply_residual_connection_post_layernorm"
            setting = unusual if self._config.get(unusual) else None
        elif family in _LLAMA_FAMILY:
            from seqgpt.backends.llama import unproven_setting

            setting = unproven_setting(self._folder)
        else:
            return messages.PLAIN_FAMILY(family=family)
        return messages.PLAIN_SETTING(setting=setting) if setting else ""

    def _create(self, device: Device) -> Backend[Any]:
        """SeqGPT needs no transformers, whose import costs seconds and memory."""
        if self._is_plain_wanted or self.plain_reason:
            from seqgpt.backends.plain import PlainBackend

            return PlainBackend(self._folder, device, packed=not self._is_plain_wanted)
        if self._config["model_type"] == "bloom":
            return TunedBackend(load_bloom(self._folder, self._config, device, self._precision))
        from seqgpt.backends.llama import Llama

        return TunedBackend(Llama(self._folder, device, self._precision))


def _resident_bytes() -> int:
    return psutil.Process().memory_info().rss
