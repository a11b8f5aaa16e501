"""A week of figures and of incidents, kept on disk so that they outlast the web process."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any, get_args

from seqgpt.wording.phrase import from_data, to_data
from seqgpt_supervisor import audit
from seqgpt_supervisor.home import Home, write_private
from seqgpt_supervisor.rpc import WORKER
from seqgpt_webui.diagnostics.distribution import RANGES_S
from seqgpt_webui.diagnostics.endings import endings, is_fault
from seqgpt_webui.diagnostics.facts import Cause, Facts, Incident, Minute, Sample

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
_WEEK_S = RANGES_S["week"]
_MAX_INCIDENTS, _LOG_LINES, _LINE_CHARS = 200, 10, 300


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
            self.incidents = tuple(_read(entry, stored["version"]) for entry in stored["incidents"])
            self._verdict = _known(stored["verdict"]) or ""
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            logger.warning("history.json cannot be read: %s", type(error).__name__)

    def note(self, facts: Facts, verdict: str) -> None:
        before, now = (self.minutes, self.incidents, self._verdict), facts.now
        self.incidents = tuple(
            _followed_up(own, now)
            for own in (*self.incidents, *self._new_incidents())[-_MAX_INCIDENTS:]
            if own.at > now.at - _WEEK_S
        )
        self._verdict = verdict
        if now.at - max(facts.samples[0].at, self.minutes[-1].at if self.minutes else 0) >= 60:
            kept = (minute for minute in self.minutes if minute.at > now.at - _WEEK_S)
            self.minutes = (*kept, _peaks(facts))
        if self._may_store and (self.minutes, self.incidents, self._verdict) != before:
            self._store()

    def _new_incidents(self) -> list[Incident]:
        log = self._home.log("supervisord")
        if not log.exists() or self._log_bytes == (size := log.stat().st_size):
            return []
        self._log_bytes, last_at = size, self.incidents[-1].at if self.incidents else 0
        lines, actions = self._home.log_tail("supervisord", 2_000), audit.recent(self._home, 500)
        return [
            replace(
                own,
                verdict=self._verdict or None,
                log=[line[:_LINE_CHARS] for line in self._home.log_tail(own.program, _LOG_LINES)],
            )
            for own in endings(lines, actions, last_at)
        ]

    def _store(self) -> None:
        incidents = [
            asdict(own) | {"actor": own.actor and to_data(own.actor)} for own in self.incidents
        ]
        stored = {"verdict": self._verdict, "incidents": incidents, "minutes": self.minutes}
        try:
            write_private(self._path, json.dumps({"version": FORMAT_VERSION} | stored))
        except OSError as error:
            logger.warning("Could not write history.json: %s", error.strerror)


def _read(stored: dict[str, Any], version: int) -> Incident:
    actor = stored["actor"] and from_data(stored["actor"])
    incident = replace(Incident(**stored), actor=actor, verdict=_known(stored["verdict"]))
    if version > 1:
        return incident
    # Version 1 gave this name to whoever had stopped a program and was not on record.
    if actor == "supervisorctl":
        return replace(incident, actor=None)
    return replace(incident, is_crash=not actor and is_fault(incident.exit_code, incident.signal))


def _known(cause: str | None) -> str | None:
    """The page has no words for a cause of another release."""
    return cause if cause in get_args(Cause) else None


def _followed_up(incident: Incident, now: Sample) -> Incident:
    """It is over once the program works again."""
    if incident.seconds is not None:
        return incident
    program = now.programs.get(incident.program)
    is_back = bool(program and program.pid and program.started_at >= int(incident.at))
    if incident.program == WORKER:
        is_back &= bool(now.worker and now.worker.state == "ready")
    if is_back and now.at > incident.at:
        return replace(incident, seconds=round(now.at - incident.at, 1))
    return incident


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
