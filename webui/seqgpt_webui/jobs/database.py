"""SQLite with a schema version, and a full disk as an error of its own."""

import errno
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from seqgpt.errors import SeqGPTError
from seqgpt_webui.jobs import messages

Database: TypeAlias = sqlite3.Connection

_BUSY_S = 60.0
_FULL_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class DiskFullError(SeqGPTError):
    type = "disk_full"


class DamagedError(SeqGPTError):
    type = "conflict"


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _FULL_CODES:
            raise
        raise DiskFullError(messages.DISK_FULL(cause=error)) from None
    except OSError as error:
        if error.errno not in _FULL_ERRNOS:
            raise
        raise DiskFullError(messages.DISK_FULL(cause=error.strerror)) from None


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for each use, so any thread may call. It never creates the file.

    The rollback journal is kept, and not WAL, which cannot even read on a full disk.
    """
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        with writing(), closing(sqlite3.connect(address, _BUSY_S, uri=True)) as database, database:
            yield database
    except sqlite3.DatabaseError as error:
        is_gone = str(error).startswith("no such table")
        if not is_gone and getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE_CODES:
            raise
        raise DamagedError(messages.DAMAGED(name=path.parent.name, cause=error)) from None


def migrate(
    path: Path,
    steps: list[str],
    functions: Mapping[str, Callable[..., str]] | None = None,
    *,
    is_new: bool = False,
) -> None:
    """Create the file or bring it up to date. Step `n` leads from version `n` to `n + 1`."""
    if is_new:
        with writing():
            path.touch(0o600)
    elif not (path.exists() and path.stat().st_size):
        raise DamagedError(messages.DAMAGED(name=path.parent.name, cause=f"{path.name}: 0 B"))
    with transaction(path) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(steps):
            raise SeqGPTError(messages.NEWER_FORMAT(path=path))
        for name, function in (functions or {}).items():
            connection.create_function(name, -1, function)
        for number, step in enumerate(steps[version:], version + 1):
            connection.executescript(f"BEGIN; {step}; PRAGMA user_version = {number}; COMMIT")
