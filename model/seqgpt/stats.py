"""What the engine tells diagnostics about itself."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class Baseline:
    """What the probes took at start-up, on an idle model."""

    tiny_ms: float
    usual_ms: float
