"""Jobs and projects are folders. What must outlast a damaged database lies beside it."""

import json
import logging
import os
import shutil
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from seqgpt.errors import SeqGPTError
from seqgpt_webui.store import messages
from seqgpt_webui.store.database import writing

logger = logging.getLogger(__name__)

_UNFINISHED_SUFFIX = ".new"
_CARD, _DELETED, _VERSION = "card.json", "deleted.json", 1


@dataclass(frozen=True)
class Card:
    """Whose a folder is. The time of this file is when the folder was last used."""

    owner: str
    name: str
    # Of a job.
    project: str = ""


@dataclass(frozen=True)
class Damaged:
    """A folder that cannot be opened. It is named, kept and can be deleted."""

    folder: Path
    message: str
    card: Card

    @classmethod
    def of(cls, folder: Path, error: Exception) -> "Damaged":
        logger.error("%s is left as it is: %s", folder, type(error).__name__)
        if isinstance(error, SeqGPTError):
            return cls(folder, error.message, card_of(folder))
        message = messages.DAMAGED(name=folder.name, cause=type(error).__name__)
        return cls(folder, message, card_of(folder))

    @property
    def id(self) -> str:
        return self.folder.name


def write_card(folder: Path, card: Card) -> None:
    if card != card_of(folder):
        with suppress(OSError):
            (folder / _CARD).write_text(json.dumps({"version": _VERSION} | asdict(card)))


def card_of(folder: Path) -> Card:
    """Without one the folder is nobody's, so only an admin sees it."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        card = json.loads((folder / _CARD).read_bytes())
        return Card(card["owner"], card["name"], card.get("project", ""))
    return Card("", folder.name)


def note_use(folder: Path) -> None:
    with suppress(OSError):
        (folder / _CARD).touch()


def last_used_at(folder: Path) -> float:
    """Now, where that is not known."""
    try:
        return (folder / _CARD).stat().st_mtime
    except OSError:
        return time.time()


def mark_deleted(folder: Path, at: float) -> None:
    """It stays where it is until it is restored or removed."""
    path = folder / _DELETED
    with writing():
        path.touch()
    with suppress(OSError):  # on a full disk, where deleting is needed most, the empty file will do
        path.write_text(json.dumps({"version": _VERSION, "at": at}))


def unmark_deleted(folder: Path) -> None:
    with writing():
        (folder / _DELETED).unlink(missing_ok=True)


def deleted_at(folder: Path) -> float | None:
    path = folder / _DELETED
    try:
        return float(json.loads(path.read_bytes())["at"])
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        return path.stat().st_mtime


def folders_in(parent: Path, without: Container[str] = ()) -> list[Path]:
    names = os.listdir(parent) if parent.exists() else []  # noqa: PTH208
    return [parent / name for name in sorted(names) if "." not in name and name not in without]


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """Beside that folder's place. What a kill leaves of it is removed at the next start."""
    unfinished = folder.with_suffix(_UNFINISHED_SUFFIX)
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        with writing():
            unfinished.mkdir(0o700, parents=True)
            yield unfinished
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A place to build the folder in, so that it appears whole or not at all."""
    with scratch_folder(folder) as unfinished:
        yield unfinished
        unfinished.rename(folder)


def remove_folder(folder: Path) -> None:
    """Also what a killed process has left of building it."""
    unfinished = folder.with_suffix(_UNFINISHED_SUFFIX)
    shutil.rmtree(unfinished, ignore_errors=True)
    with suppress(FileNotFoundError):  # renamed first, so that a kill leaves no half of it
        shutil.rmtree(folder.rename(unfinished))


def remove_unfinished(parent: Path) -> None:
    """At a start, when nothing is being built."""
    for unfinished in parent.glob(f"*{_UNFINISHED_SUFFIX}"):
        shutil.rmtree(unfinished, ignore_errors=True)
