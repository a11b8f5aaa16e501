"""A record of every admin action, one JSON object a line."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from seqgpt.wording.format_1 import recognise
from seqgpt.wording.phrase import from_data, to_data
from seqgpt_supervisor import messages
from seqgpt_supervisor.home import Home

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
LOG = "audit"
_SAID = ("actor", "action", "outcome")


@dataclass(frozen=True)
class Entry:
    at: str
    actor: str
    action: str
    outcome: str
    version: int = FORMAT_VERSION


def record(home: Home, actor: str, action: str, outcome: str) -> None:
    entry = Entry(datetime.now(UTC).isoformat(timespec="seconds"), actor, action, outcome)
    try:
        with home.log(LOG).open("a", encoding="utf-8") as file:
            file.write(
                json.dumps(
                    asdict(entry) | {"messages": [to_data(getattr(entry, key)) for key in _SAID]}
                )
                + "\n"
            )
    except OSError as error:  # a full disk must not stand between an admin and the cure
        logger.warning("Could not write the audit log (%s): %s", error.strerror, entry)


def record_ending(home: Home, actor: str, program: str, pid: int) -> None:
    """Just before a process is ended. An incident names an actor on this evidence alone."""
    record(home, actor, messages.RESTART(program=program), messages.ENDING(pid=pid))


def recent(home: Home, count: int) -> list[Entry]:
    """The newest first. A line that a full disk cut short is passed over."""
    entries = []
    for line in reversed(home.log_tail(LOG, count)):
        try:
            stored = json.loads(line)
            coded = stored.pop("messages", None) or [recognise(stored[key]) for key in _SAID]
            entries.append(Entry(**stored | dict(zip(_SAID, map(from_data, coded), strict=True))))
        except (ValueError, TypeError, KeyError, AttributeError):
            continue
    return entries
