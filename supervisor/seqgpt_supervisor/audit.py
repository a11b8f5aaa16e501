"""A record of every admin action, one JSON object a line."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from seqgpt.wording.format_1 import recognise
from seqgpt.wording.phrase import from_data, to_data
from seqgpt_supervisor.home import Home

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
LOG = "audit"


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
            file.write(json.dumps(asdict(entry) | {"message": to_data(outcome)}) + "\n")
    except OSError as error:  # a full disk must not stand between an admin and the cure
        logger.warning("Could not write the audit log (%s): %s", error.strerror, entry)


def recent(home: Home, count: int) -> list[Entry]:
    """The newest first. A line that a full disk cut short is passed over."""
    entries = []
    for line in reversed(home.log_tail(LOG, count)):
        try:
            stored = json.loads(line)
            said = from_data(stored.pop("message", None) or recognise(stored["outcome"]))
            entries.append(Entry(**stored | {"outcome": said}))
        except (ValueError, TypeError, KeyError, AttributeError):
            continue
    return entries
