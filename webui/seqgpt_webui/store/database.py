"""SQLite with a schema version, and a full disk as an error of its own."""

import errno
import sqlite3
from collections.abc import Iterator, Sized
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from seqgpt.errors import SeqGPTError
from seqgpt_webui.store import messages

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
def connect(path: Path, busy_s: float = _BUSY_S) -> Iterator[Database]:
    """A connection for each use, so any thread may call. It commits if nothing was raised.

    The rollback journal is kept, and not WAL, which cannot even read on a full disk.
    """
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        with writing(), closing(sqlite3.connect(address, busy_s, uri=True)) as database, database:
            yield database
    except sqlite3.DatabaseError as error:
        is_gone = str(error).startswith("no such table")
        if not is_gone and getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE_CODES:
            raise
        raise DamagedError(messages.DAMAGED(name=path.parent.name, cause=error)) from None


def create(path: Path, schema: str, version: int) -> None:
    with writing():
        path.touch(0o600)
    with connect(path) as database:
        database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")


def version_of(path: Path, newest: int) -> int:
    """A file from a newer release is refused, and so left alone."""
    if not (path.exists() and path.stat().st_size):
        raise DamagedError(messages.DAMAGED(name=path.parent.name, cause=f"{path.name}: 0 B"))
    with connect(path) as database:
        version = int(database.execute("PRAGMA user_version").fetchone()[0])
    if version > newest:
        raise SeqGPTError(messages.NEWER_FORMAT(path=path))
    return version


def begin_migration(database: Database, version: int, script: str) -> bool:
    """Takes the write lock and runs the script, unless another process has been quicker.

    The transaction is left open, and ends with the file at `version`.
    """
    database.execute("BEGIN IMMEDIATE")
    if database.execute("PRAGMA user_version").fetchone()[0] >= version:
        return False
    for statement in script.split(";"):  # `executescript` would commit
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {version}")
    return True


def marks(values: Sized) -> str:
    """The placeholders for `IN (...)`."""
    return ", ".join("?" * len(values))
