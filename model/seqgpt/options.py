"""How a model is loaded and run, and what was made of that. Plain data, with no pydantic."""

from dataclasses import dataclass
from typing import Literal, get_args

from seqgpt.errors import InvalidInputError

DEFAULT_MODEL = "DAMO-NLP/SeqGPT-560M"
FALLBACK_MODEL = "google/flan-t5-base"
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_ENCODER = "none"

Source = Literal["huggingface", "modelscope"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["full", "int8"]
Decoding = Literal["fast", "reference"]
TranslatorName = Literal["auto", "hy-mt2", "hy-mt", "hunyuan-mt", "t5", "none"]
BackendName = Literal["auto", "plain"]


@dataclass(frozen=True)
class Options:
    """`None` means a default that follows the model, the device and the CPU quota."""

    model: str | None = None
    fallback: bool = True
    encoder: str = DEFAULT_ENCODER
    source: Source = "huggingface"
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
        choices = {"source": Source, "device": Device, "precision": Precision, "decoding": Decoding}
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise InvalidInputError(f"{name} must be one of: {', '.join(get_args(kind))}.")


@dataclass(frozen=True)
class SelfTest:
    outcome: Literal["passed", "unknown", "failed"]
    detail: str


@dataclass(frozen=True)
class ModelInfo:
    name: str
    backend: str
    device: str
    precision: str
    decoding: str
    threads: int
    context_tokens: int
    reads_chinese: bool
    # Of the weights, so that a folder whose files were replaced counts as another model.
    fingerprint: str = ""
    # Says why another model stands in for SeqGPT; empty when none does.
    fallback_notice: str = ""
    # Says why the model is not on a GPU; empty when it is.
    cpu_reason: str = ""
    # Says why the tuned backend cannot run it; empty when it can, or was not wanted.
    plain_reason: str = ""
    # Says that it is not asked in the way that one would expect.
    format_notice: str = ""
    # None for a remote engine, whose scores cannot be seen.
    self_test: SelfTest | None = None
    encoder: str = NO_ENCODER
    translator: str = "none"
    gpu_uuid: str | None = None
    replicas: int = 1
    tasks: tuple[str, ...] = ("classify", "extract", "generate")
    source_languages: tuple[str, ...] = ()
    target_languages: tuple[str, ...] = ()

    @property
    def warnings(self) -> list[str]:
        """What whoever starts this model must be told."""
        test = self.self_test
        doubt = test.detail if test and test.outcome != "passed" else ""
        return list(filter(None, (self.fallback_notice, self.format_notice, doubt)))

    @property
    def identity(self) -> str:
        """Equal for two models that give the same answers, but for rounding."""
        helpers = f"encoder {self.encoder}, translator {self.translator}"
        return f"{self.weights_identity} with {self.context_tokens} tokens, {helpers}"

    @property
    def weights_identity(self) -> str:
        """All that a job of format 1 knows of its model."""
        modes = [mode for mode in (self.precision, self.decoding) if mode in ("int8", "reference")]
        return f"{self.name} ({', '.join([self.fingerprint, *modes])})"
