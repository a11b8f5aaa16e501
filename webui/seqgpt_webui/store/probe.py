"""Whether what users store can be written just now."""

import secrets
import sqlite3
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import psutil

from seqgpt.errors import SeqGPTError
from seqgpt_webui.store import messages
from seqgpt_webui.store.database import connect, create
from seqgpt_webui.store.folders import scratch_folder

# Another program, such as `seqgpt learn`, may hold a lock for a moment.
_TRIES, _PAUSE_S = 5, 0.1


class LockedError(SeqGPTError):
    type = "conflict"


def write_new(parent: Path) -> None:
    """As a new job or project would be. Nothing is left of it."""
    with scratch_folder(parent / f"probe-{secrets.token_hex(4)}") as folder:
        create(folder / "probe.sqlite3", "CREATE TABLE probe AS SELECT zeroblob(4096)", 1)


def take_lock(path: Path, our_pids: Container[int]) -> None:
    """As a write would, but it changes nothing. Our own processes may be busy with it."""
    for _ in range(_TRIES):
        try:
            with connect(path, busy_s=0) as database:
                database.execute("BEGIN EXCLUSIVE")
                database.execute("SELECT count(*) FROM sqlite_master")
                database.rollback()
                return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        holders = _holders(path)
        others = [pid for pid in holders if pid not in our_pids]
        if holders and not others:
            return
        time.sleep(_PAUSE_S)
    name, holder = f"{path.parent.name}/{path.name}", ", ".join(map(_named, others))
    raise LockedError(messages.LOCKED(name=name, holder=holder or "?"))


def _holders(path: Path) -> list[int]:
    """Empty where the system does not say. A line ends in `PID DEVICE:INODE FROM TO`."""
    with suppress(OSError):
        inode, locks = path.stat().st_ino, Path("/proc/locks").read_text().splitlines()
        fields = (line.split() for line in locks if "->" not in line)
        return sorted({int(lock[-4]) for lock in fields if lock[-3].endswith(f":{inode}")})
    return []


def _named(pid: int) -> str:
    with suppress(psutil.Error, ValueError):
        return f"{psutil.Process(pid).name()} (pid {pid})"
    return f"pid {pid}"
