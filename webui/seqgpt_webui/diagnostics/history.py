"""A week of figures and of incidents, kept on disk so that they outlast the web process."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime

from seqgpt.wording.phrase import from_data, to_data
from seqgpt_supervisor import audit
from seqgpt_supervisor import messages as did
from seqgpt_supervisor.home import Home, write_private
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_webui.diagnostics.facts import Facts, Incident, Minute, Sample

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
WEEK_S = 7 * 24 * 3600
_MAX_INCIDENTS, _LOG_LINES, _LINE_CHARS = 200, 10, 300
# A restart is recorded this long before or after the process ends.
_ACTED_WITHIN_S = 15.0
_ENDED = re.compile(
    r"(?P<at>[\d :,-]{23}) \w+ (?:(?P<how>exited|stopped): (?P<program>\S+) "
    r"\((?:exit status (?P<code>-?\d+)|terminated by (?P<signal>\w+))"
    r"|(?P<all>received SIG(?:TERM|INT|QUIT)|supervisord started))"
)


def endings(log: Sequence[str], after: float) -> Iterator[Incident]:
    """From supervisord's log, which sees every end. Stopping the whole service is no incident."""
    is_going_down = False
    for found in filter(None, map(_ENDED.match, log)):
        at = datetime.strptime(found["at"], "%Y-%m-%d %H:%M:%S,%f").timestamp()
        if found["all"]:
            is_going_down = found["all"].startswith("received")
        elif at > after and not is_going_down:
            code = int(found["code"]) if found["code"] else None
            actor = "supervisorctl" if found["how"] == "stopped" else None
            yield Incident(at, found["program"], code, found["signal"], actor=actor)


class History:
    """For the sampler's thread."""

    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.path / "history.json"
        self.minutes: tuple[Minute, ...] = ()
        self.incidents: tuple[Incident, ...] = ()
        self._verdict, self._may_store, self._log_bytes = "", True, -1
        try:
            stored = json.loads(self._path.read_bytes())
            self._may_store = stored["version"] <= FORMAT_VERSION
            self.minutes = tuple(Minute(*minute) for minute in stored["minutes"])
            self.incidents = tuple(
                Incident(**own | {"actor": own["actor"] and from_data(own["actor"])})
                for own in stored["incidents"]
            )
            self._verdict = stored["verdict"]
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            logger.warning("history.json cannot be read: %s", type(error).__name__)

    def note(self, facts: Facts, verdict: str) -> None:
        before, now = (self.minutes, self.incidents, self._verdict), facts.now
        self.incidents = tuple(
            self._followed_up(own, now)
            for own in (*self.incidents, *self._new_incidents())[-_MAX_INCIDENTS:]
            if own.at > now.at - WEEK_S
        )
        self._verdict = verdict
        if now.at - max(facts.samples[0].at, self.minutes[-1].at if self.minutes else 0) >= 60:
            kept = (minute for minute in self.minutes if minute.at > now.at - WEEK_S)
            self.minutes = (*kept, _peaks(facts))
        if self._may_store and (self.minutes, self.incidents, self._verdict) != before:
            self._store()

    def _new_incidents(self) -> list[Incident]:
        log = self._home.log("supervisord")
        if not log.exists() or self._log_bytes == (size := log.stat().st_size):
            return []
        self._log_bytes, last_at = size, self.incidents[-1].at if self.incidents else 0
        return [
            replace(
                own,
                verdict=self._verdict or None,
                log=[line[:_LINE_CHARS] for line in self._home.log_tail(own.program, _LOG_LINES)],
            )
            for own in endings(self._home.log_tail("supervisord", 2_000), last_at)
        ]

    def _followed_up(self, incident: Incident, now: Sample) -> Incident:
        """It is over once the program works again. Who acted may be recorded only later."""
        if incident.seconds is not None:
            return incident
        # The web process restarts by a signal to itself. Any other end that was meant is a stop.
        may_be_meant = incident.actor or (
            incident.program == WEB and not incident.exit_code and incident.signal != "SIGKILL"
        )
        for entry in reversed(audit.recent(self._home, 10)) if may_be_meant else ():
            late_s = datetime.fromisoformat(entry.at).timestamp() - incident.at
            if (
                entry.action == did.RESTART(program=incident.program)
                and abs(late_s) < _ACTED_WITHIN_S
            ):
                incident = replace(incident, actor=entry.actor)
        program = now.programs.get(incident.program)
        is_back = bool(program and program.pid and program.started_at >= int(incident.at))
        if incident.program == WORKER:
            is_back &= bool(now.worker and now.worker.state == "ready")
        return (
            replace(incident, seconds=round(now.at - incident.at, 1))
            if is_back and now.at > incident.at
            else incident
        )

    def _store(self) -> None:
        incidents = [
            asdict(own) | {"actor": own.actor and to_data(own.actor)} for own in self.incidents
        ]
        stored = {"verdict": self._verdict, "incidents": incidents, "minutes": self.minutes}
        try:
            write_private(self._path, json.dumps({"version": FORMAT_VERSION} | stored))
        except OSError as error:
            logger.warning("Could not write history.json: %s", error.strerror)


def _peaks(facts: Facts) -> Minute:
    def peak(readings: Iterable[float | None]) -> float | None:
        return max((round(own, 3) for own in readings if own is not None), default=None)

    samples = facts.window(60)
    clicks = (r for r in facts.records if r.origin == "click" and r.ended_at > samples[0].at)
    return Minute(
        round(facts.now.at),
        peak(record.timing_ms.total for record in clicks if record.timing_ms),
        peak(s.worker.load.waiting for s in samples if s.worker and s.worker.load),
        peak(sample.host.cpu.busy_share for sample in samples),
        peak(sample.host.memory.share for sample in samples),
    )
