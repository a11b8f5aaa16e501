"""What the engine tells about itself."""

import socket
from dataclasses import dataclass, field
from typing import Literal

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.wording import messages
from seqgpt.wording.phrase import Said

_PATIENCE_WHILE_BUSY = 10


@dataclass(frozen=True)
class SelfTest:
    outcome: Literal["passed", "unknown", "failed"]
    detail: Said


@dataclass(frozen=True)
class EncoderState:
    # It is loaded on first use. After a failure it stays "failed" until another try succeeds.
    state: Literal["unloaded", "loading", "ready", "failed"]
    # The cause of a failure.
    detail: Said = ""


@dataclass(frozen=True)
class ModelInfo:
    name: str
    backend: str
    device: str
    precision: Said
    decoding: str
    threads: int
    context_tokens: int
    reads_chinese: bool
    # Of the weights, so that a folder whose files were replaced counts as another model.
    fingerprint: str = ""
    # Says why another model stands in for SeqGPT; empty when none does.
    fallback_notice: Said = ""
    # Says why the model is not on a GPU; empty when it is.
    cpu_reason: Said = ""
    # Says why the tuned backend cannot run it; empty when it can, or was not wanted.
    plain_reason: Said = ""
    # Says that its labels and values are not what one would expect.
    format_notice: Said = ""
    # None for a remote engine, whose scores cannot be seen.
    self_test: SelfTest | None = None
    finds_one_value: bool = False
    # What was found out about a remote engine.
    engine_notice: Said = ""
    # False for one without log-probabilities.
    has_scores: bool = True
    # How many it is sent side by side.
    calls_at_once: int = 1
    # Whether translating is what it is for.
    is_translator: bool = False
    encoder: str = "none"
    translator: str = "none"
    gpu_uuid: str | None = None
    replicas: int = 1
    tasks: tuple[str, ...] = ("classify", "extract", "generate")
    source_languages: tuple[str, ...] = ()
    target_languages: tuple[str, ...] = ()

    @property
    def in_short(self) -> str:
        """For a terminal or a log."""
        if self.backend == "remote":
            return f"{self.name} on a remote engine"
        return f"{self.name} on {self.device} ({self.backend}, {self.precision})"

    @property
    def warnings(self) -> list[str]:
        """What whoever starts this model must be told."""
        test = self.self_test
        doubt = test.detail if test and test.outcome != "passed" else ""
        return list(filter(None, (self.fallback_notice, self.format_notice, doubt)))

    def caveats(self, codebook: Codebook) -> list[str]:
        """What must stand beside this model's answers to these questions."""
        is_scored = any(isinstance(q, Choice | Values | Records) for q in codebook.questions)
        if self.is_translator and is_scored:
            return [messages.TRANSLATES()]
        if is_scored and not self.has_scores:
            return [messages.NO_SCORES()]
        return [messages.ONE_VALUE()] if self.finds_one_value and codebook.of_kind(Values) else []

    @property
    def identity(self) -> str:
        """Equal for two models that give the same answers, but for rounding."""
        rounded = ("int8", "bf16 products", "reference")
        modes = [mode for mode in (self.precision, self.decoding) if mode in rounded]
        helpers = (
            f"{self.context_tokens} tokens, encoder {self.encoder}, translator {self.translator}"
        )
        return f"{self.name} ({', '.join([self.fingerprint, *modes])}) with {helpers}"

    def may_continue(self, identity: str | None) -> bool:
        """Whether it can add to the answers of that model. Format 1 noted only the first half."""
        return identity in (None, self.identity, self.identity.rpartition(" with ")[0])


@dataclass(frozen=True)
class Stall:
    """A time without progress. The watchdog, Ray's health check and the verdict all judge by it."""

    seconds: float
    # For how many of the last of them no CPU was used either.
    idle_s: float

    def is_hung(self, after_s: float) -> bool:
        """What uses the CPU is only slow, until it has taken so long that it must be a loop.

        CUDA spins while it waits for the GPU, so a pass there counts as using the CPU.
        """
        return self.idle_s >= after_s or self.seconds >= _PATIENCE_WHILE_BUSY * after_s


@dataclass(frozen=True)
class Load:
    """The queue at one moment. Counts of passes and of errors run from the start."""

    waiting: int
    running: int
    jobs: int
    # How long there has been work without a finished pass.
    stalled_s: float
    batch_tokens: int
    passes: int
    pass_parts: int
    pass_tokens: int
    out_of_memory: int
    # What torch holds on the model's GPU.
    gpu_bytes: int | None = None
    # How far into `stalled_s` the model's thread was last seen using the CPU.
    busy_s: float = 0.0

    @property
    def stall(self) -> Stall:
        return Stall(self.stalled_s, self.stalled_s - self.busy_s)


@dataclass(frozen=True)
class Baseline:
    """What the probes took at start-up, on an idle model."""

    tiny_ms: float
    usual_ms: float


@dataclass(frozen=True)
class Replica:
    """One copy of the engine on Ray. Of one that is starting, nothing else is known yet."""

    state: Literal["ready", "silent", "starting"]
    id: str = ""
    host: str = ""
    node: str = ""
    pid: int | None = None
    device: str = ""
    threads: int | None = None
    gpu_uuid: str | None = None
    gpu_bytes: int | None = None
    texts: int | None = None
    # The median time of its work on a text, in recent requests.
    text_ms: float | None = None


@dataclass(frozen=True)
class Replicas:
    wanted: int
    # Those that Ray sends requests to.
    ready: int
    members: list[Replica] = field(default_factory=list)
    is_rolling: bool = False
    # Those that the last rolling restart has not reached.
    outdated: int = 0
    detail: Said = ""
    # What Ray says when something is wrong.
    problem: str = ""

    def pids_here(self) -> dict[str, int]:
        """Of the replicas on this host, by a name to show."""
        host = socket.gethostname()
        return {f"replica {r.id}": r.pid for r in self.members if r.pid and r.host == host}
