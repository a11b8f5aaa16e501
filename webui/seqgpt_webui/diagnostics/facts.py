"""Everything that the verdict and the page are made from, as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from seqgpt.engine.status import Load, ModelInfo, Replicas
from seqgpt.serving.protocol import Record, Status
from seqgpt_supervisor.rpc import Program
from seqgpt_webui.diagnostics.distribution import Latencies
from seqgpt_webui.diagnostics.gpu import GpuReport
from seqgpt_webui.diagnostics.host import Disk, Host
from seqgpt_webui.diagnostics.messages import PATHS
from seqgpt_webui.diagnostics.routes import Route

Cause = Literal[
    "service_down",
    "loading",
    "worker_hung",
    "disk_full",
    "encoder_down",
    "database_locked",
    "path_failing",
    "replicas_missing",
    "self_test",
    "gpu_memory",
    "gpu_unused",
    "gpu_saturated",
    "gpu_driver",
    "cpu_bound",
    "memory_pressure",
    "open_files",
    "queue_backlog",
    "long_inputs",
    "web_layer",
    "network",
    "watchdog_down",
    "path_slow",
    "disk_low",
    "damaged_data",
    "unchecked",
    "healthy",
]
PathName = Literal["model", "encoder", "database", "child"]

_MOMENT_S = 5.0

# When something was measured, and its milliseconds.
Timed = tuple[float, float]


@dataclass(frozen=True)
class Sample:
    at: float
    host: Host
    # None when the worker did not answer.
    worker: Status | None
    programs: dict[str, Program]
    gpu: GpuReport | None = None
    # None when the web process did not answer.
    loopback_ms: float | None = None
    loop_lag_ms: float = 0.0
    disk: Disk | None = None
    # The web process could not even open a file to take this sample; the rest is the last one's.
    is_out_of_files: bool = False


@dataclass(frozen=True)
class Probed:
    """How the last probe of a path went."""

    name: PathName
    state: Literal["passed", "unused", "unchecked", "late", "failed"]
    at: float | None = None
    ms: float | None = None
    # When it first failed or was late.
    since: float | None = None
    error: str = ""

    @property
    def title(self) -> str:
        return PATHS[self.name]()


class Minute(NamedTuple):
    """Its peaks. None is no reading."""

    at: float
    latency_ms: float | None
    waiting: float | None
    cpu: float | None
    memory: float | None


@dataclass(frozen=True)
class Incident:
    """The end of one of our processes, other than with the whole service."""

    at: float
    program: str
    exit_code: int | None
    signal: str | None
    # Until it worked again. None while it does not.
    seconds: float | None = None
    # The last before it ended.
    verdict: str | None = None
    # Who ended it, where that is on record.
    actor: str | None = None
    # It ended by a fault of its own. With neither this nor an actor, the cause is unknown.
    is_crash: bool = False
    # The end of its log, for admins only.
    log: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Running:
    """A job, or other long work."""

    title: str
    # The start of a digest of its visitor's key, or an address. For admins only.
    owner: str
    seconds: float
    state: str = "running"
    # True while a running job waits for a model that is out.
    is_held: bool = False
    model_share: float | None = None
    job: str | None = None
    rows: int | None = None
    rows_done: int | None = None
    # For admins only.
    file_name: str | None = None


@dataclass(frozen=True)
class Thresholds:
    slow_ms: float = 5_000
    stuck_s: float = 15
    memory_share: float = 0.8


@dataclass(frozen=True)
class Facts:
    """Up to an hour of each, the oldest first. There is at least one sample."""

    samples: Sequence[Sample]
    records: Sequence[Record] = ()
    web_times: Sequence[Timed] = ()
    round_trips: Sequence[Timed] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    work: Sequence[Running] = ()
    # Up to a week of these.
    minutes: Sequence[Minute] = ()
    incidents: Sequence[Incident] = ()
    latencies: Latencies = field(default_factory=Latencies)
    # The folders, below the home, of the projects and jobs that cannot be opened.
    damaged: Sequence[str] = ()
    paths: Sequence[Probed] = ()
    routes: Sequence[Route] = ()
    # When those two were read, which is later than the last sample.
    read_at: float | None = None

    @property
    def now(self) -> Sample:
        return self.samples[-1]

    @property
    def at(self) -> float:
        return self.read_at or self.now.at

    @property
    def probe_ms(self) -> float | None:
        """What the model took for a tiny text."""
        return next((path.ms for path in self.paths if path.name == "model"), None)

    def window(self, seconds: float) -> list[Sample]:
        count = 0
        while count < len(self.samples) and self.now.at - self.samples[-1 - count].at <= seconds:
            count += 1
        return list(self.samples[len(self.samples) - count :])

    @cached_property
    def moment(self) -> list[Sample]:
        """The last few samples. No alarm rests on one alone, and a new fault shows in seconds."""
        return self.window(_MOMENT_S)

    @cached_property
    def model(self) -> ModelInfo | None:
        return next((s.worker.model for s in reversed(self.samples) if s.worker), None)

    @property
    def replicas(self) -> Replicas | None:
        return self.now.worker.replicas if self.now.worker else None

    @property
    def load(self) -> Load | None:
        return self.now.worker.load if self.now.worker else None

    @cached_property
    def load_a_minute_ago(self) -> Load | None:
        """Of the same process, since its counters start again with it."""
        pid = self.now.worker.pid if self.now.worker else None
        workers = (sample.worker for sample in self.window(60) if sample.worker)
        return next((worker.load for worker in workers if worker.pid == pid and worker.load), None)

    @property
    def waiting(self) -> int:
        return self.load.waiting if self.load else 0

    @property
    def least_waiting(self) -> int:
        """How many requests, apart from file jobs, have been waiting all through the moment."""
        loads = [sample.worker.load for sample in self.moment if sample.worker]
        counts = [max(0, load.waiting - load.jobs) if load else 0 for load in loads]
        return min(counts) if len(counts) > 1 else 0

    @property
    def out_of_memory(self) -> int:
        """In the last minute."""
        now, earlier = self.load, self.load_a_minute_ago
        return now.out_of_memory - earlier.out_of_memory if now and earlier else 0

    def restarts(self, program: str, seconds: float) -> list[float]:
        """When the program came up again under a new pid."""
        seen = [
            found for s in self.window(seconds) if (found := s.programs.get(program)) and found.pid
        ]
        return sorted({found.started_at for found in seen if found.pid != seen[0].pid})

    @cached_property
    def recent_clicks(self) -> list[Record]:
        """The last minute's newest requests: few enough that a cure shows soon."""
        recent = (r for r in self.records[-500:] if r.ended_at > self.now.at - 60)
        return [record for record in recent if record.origin == "click"][-20:]


@dataclass(frozen=True)
class Finding:
    cause: Cause
    evidence: str
    action: str
    # Names a process, so it is for admins only.
    detail: str = ""


def steady_mean(readings: Iterable[float | None]) -> float:
    """Zero, which raises no alarm, until there are two readings."""
    known = [reading for reading in readings if reading is not None]
    return fmean(known) if len(known) > 1 else 0.0
