"""Which of our processes ended, and by whose hand. Without evidence, nobody is named."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from seqgpt_supervisor import messages as did
from seqgpt_supervisor.audit import Entry
from seqgpt_supervisor.rpc import WEB
from seqgpt_webui.diagnostics.facts import Incident

# A process that is still there so long after somebody set out to end it has outlived that attempt.
_ENDS_WITHIN_S = 15.0
# The others come from outside: from a person, a script or the kernel's OOM killer.
_FAULT_SIGNALS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE")
_LINE = re.compile(
    r"(?P<at>[\d :,-]{23}) \w+ (?:(?P<how>exited|stopped): (?P<program>\S+) "
    r"\((?:exit status (?P<code>-?\d+)|terminated by (?P<signal>\w+))"
    r"|spawned: '(?P<spawned>\S+)' with pid (?P<pid>\d+)"
    r"|(?P<all>received SIG(?:TERM|INT|QUIT)|supervisord started))"
)


def endings(log: Sequence[str], actions: Sequence[Entry], after: float) -> Iterator[Incident]:
    """From supervisord's log, which sees every end. Stopping the whole service is no incident."""
    is_going_down = False
    pids: dict[str, int] = {}
    for found in filter(None, map(_LINE.match, log)):
        at = datetime.strptime(found["at"], "%Y-%m-%d %H:%M:%S,%f").timestamp()
        if found["all"]:
            is_going_down = found["all"].startswith("received")
        elif found["spawned"]:
            pids[found["spawned"]] = int(found["pid"])
        elif at > after and not is_going_down:
            code = int(found["code"]) if found["code"] else None
            incident = Incident(at, found["program"], code, found["signal"])
            actor = _actor(incident, pids.get(incident.program), actions)
            yield _explained(incident, actor, was_stopped=found["how"] == "stopped")


def is_fault(exit_code: int | None, signal: str | None) -> bool:
    return signal in _FAULT_SIGNALS or (exit_code or 0) > 0


def _actor(incident: Incident, pid: int | None, actions: Sequence[Entry]) -> str | None:
    """The one who had just set out to end this very process."""
    actors = {
        entry.actor
        for entry in actions
        if entry.outcome == did.ENDING(pid=pid)
        and 0 <= incident.at - datetime.fromisoformat(entry.at).timestamp() < _ENDS_WITHIN_S
    }
    return actors.pop() if len(actors) == 1 else None


def _explained(incident: Incident, actor: str | None, *, was_stopped: bool) -> Incident:
    # The web process restarts by ending itself. Every other end that is meant is a stop.
    ended_itself = incident.program == WEB and incident.signal in (None, "SIGTERM")
    if was_stopped or (actor and ended_itself):
        return replace(incident, actor=actor)
    return replace(incident, is_crash=is_fault(incident.exit_code, incident.signal))
