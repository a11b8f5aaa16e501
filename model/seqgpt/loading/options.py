"""How a model is loaded and run. Plain data, with no pydantic."""

from dataclasses import dataclass
from typing import Literal, get_args

from seqgpt.errors import InvalidInputError
from seqgpt.formats.translation import TranslatorName

DEFAULT_MODEL = "DAMO-NLP/SeqGPT-560M"
FALLBACK_MODEL = "google/flan-t5-base"
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_ENCODER = "none"

Hub = Literal["huggingface", "modelscope"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["full", "bf16", "int8"]
Decoding = Literal["fast", "reference"]
BackendName = Literal["auto", "plain"]


@dataclass(frozen=True)
class Options:
    """`None` means a default that follows the model, the device and the CPU quota."""

    model: str | None = None
    fallback: bool = True
    encoder: str = DEFAULT_ENCODER
    source: Hub = "huggingface"
    device: Device = "auto"
    precision: Precision = "full"
    decoding: Decoding = "fast"
    backend: BackendName = "auto"
    translator: TranslatorName = "auto"
    engine_url: str | None = None
    engine_key: str | None = None
    timeout_s: float = 600
    threads: int | None = None
    batch_tokens: int | None = None
    max_running: int | None = None
    context_tokens: int | None = None
    gpu_memory_share: float = 0.9
    max_queue: int = 64
    cache_entries: int = 4096

    def __post_init__(self) -> None:
        choices = {"source": Hub, "device": Device, "precision": Precision, "decoding": Decoding}
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise InvalidInputError(f"{name} must be one of: {', '.join(get_args(kind))}.")
