"""What the engine tells diagnostics about itself."""

import socket
from dataclasses import dataclass, field
from typing import Literal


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
    detail: str = ""
    # What Ray says when something is wrong.
    problem: str = ""

    def pids_here(self) -> dict[str, int]:
        """Of the replicas on this host, by a name to show."""
        host = socket.gethostname()
        return {f"replica {r.id}": r.pid for r in self.members if r.pid and r.host == host}
