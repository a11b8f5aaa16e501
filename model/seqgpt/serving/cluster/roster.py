"""What is known of the replicas, from one look at Ray to the next. Times are monotonic."""

from collections import Counter
from dataclasses import dataclass, replace

from seqgpt.engine.status import Baseline, EncoderState, Load, ModelInfo, Replica, Replicas
from seqgpt.wording import messages
from seqgpt.wording.phrase import joined

_COUNTERS = ("passes", "pass_parts", "pass_tokens", "out_of_memory")
# A look that is older says nothing about now.
_STALE_S = 15.0


@dataclass(frozen=True)
class Report:
    """What a replica says of itself."""

    replica: Replica
    # How many rolling restarts there had been when it started.
    generation: int
    model: ModelInfo
    load: Load
    baseline: Baseline | None
    encoder: EncoderState | None = None


@dataclass(frozen=True)
class View:
    """Serve's count of running replicas, and the reports of those that answered."""

    running: int
    reports: list[Report]
    problem: str = ""
    # Serve has given up on starting more.
    has_failed: bool = False


class Roster:
    def __init__(self, wanted: int) -> None:
        self.generation = 0
        self.view = View(0, [])
        # Of every replica that there has been, so that they never fall.
        self.totals = Counter(dict.fromkeys(_COUNTERS, 0))
        self._wanted = wanted
        self._counted: dict[str, Load] = {}
        self._silent: list[Replica] = []
        self._noted_s = self._roll_ends_s = self._patience_s = 0.0
        self._renewed = 0

    def note(self, view: View, now_s: float) -> None:
        for report in view.reports:
            before = self._counted.get(report.replica.id)
            for name in _COUNTERS:
                self.totals[name] += getattr(report.load, name) - getattr(before, name, 0)
            self._counted[report.replica.id] = report.load
        answering = {report.replica.id for report in view.reports}
        known = [*(report.replica for report in self.view.reports), *self._silent]
        unheard = [replica for replica in known if replica.id not in answering]
        self._silent = unheard[: max(0, view.running - len(answering))]

        if now_s < self._roll_ends_s:
            renewed = sum(report.generation == self.generation for report in view.reports)
            if renewed > self._renewed:
                self._renewed, self._roll_ends_s = renewed, now_s + self._patience_s
            if renewed >= self._wanted or view.has_failed:
                self._roll_ends_s = 0.0
        self.view, self._noted_s = view, now_s

    def begin_roll(self, now_s: float, patience_s: float) -> None:
        """Serve never finishes one while a replica has no room, so each step has a time limit."""
        now = self.replicas(now_s)
        is_whole = sum(replica.state == "ready" for replica in now.members) >= self._wanted
        if is_whole and not now.is_rolling and not now.outdated:
            self.generation += 1
            self._renewed, self._patience_s, self._roll_ends_s = 0, patience_s, now_s + patience_s

    def replicas(self, now_s: float) -> Replicas:
        view, wanted = self.view, self._wanted
        heard = [report.replica for report in view.reports]
        ready, silent = (heard, []) if now_s - self._noted_s < _STALE_S else ([], heard)
        silent = [replace(replica, state="silent") for replica in (*silent, *self._silent)]
        members = sorted([*ready, *silent], key=lambda replica: replica.id)
        members += [Replica("starting")] * (wanted - len(members))
        if is_rolling := now_s < self._roll_ends_s:
            detail: str = messages.ROLLING(count=self._renewed, wanted=wanted)
        else:
            detail = messages.REPLICAS_READY(count=len(ready), wanted=wanted)
        if view.problem and not view.running:
            detail = joined([detail, view.problem])
        outdated = wanted - self._renewed if self.generation else 0
        return Replicas(wanted, view.running, members, is_rolling, outdated, detail, view.problem)
