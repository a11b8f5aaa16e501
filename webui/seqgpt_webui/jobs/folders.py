"""Jobs and projects are folders. One that cannot be opened is named, kept and can be deleted."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from seqgpt.errors import SeqGPTError
from seqgpt_webui.jobs import messages

logger = logging.getLogger(__name__)

T = TypeVar("T")

UNFINISHED_SUFFIX = ".new"
_CARD, _CARD_VERSION = "card.json", 1


@dataclass(frozen=True)
class Damaged:
    folder: Path
    message: str
    # From the folder's card. Without one, only an admin sees it.
    owner: str = ""
    name: str = ""

    @property
    def id(self) -> str:
        return self.folder.name


def write_card(folder: Path, owner: str, name: str) -> None:
    """Whose it is, outside the database that may be lost."""
    card, path = (
        json.dumps({"version": _CARD_VERSION, "owner": owner, "name": name}),
        folder / _CARD,
    )
    with suppress(OSError):
        if not path.exists() or path.read_bytes() != card.encode():
            path.write_text(card)


def card_of(folder: Path) -> tuple[str, str]:
    """The owner and the name."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        card = json.loads((folder / _CARD).read_bytes())
        return card["owner"], card["name"]
    return "", folder.name


def open_folders(
    parent: Path, open_one: Callable[[Path], T], known: Container[str] = ()
) -> Iterator[T | Damaged]:
    names = os.listdir(parent) if parent.exists() else []  # noqa: PTH208
    for folder in (parent / name for name in names if "." not in name and name not in known):
        try:
            yield open_one(folder)
        except Exception as error:  # one wrong byte can fail in any way
            logger.error("%s is left as it is: %s", folder, type(error).__name__)
            unnamed = messages.DAMAGED(name=folder.name, cause=type(error).__name__)
            message = error.message if isinstance(error, SeqGPTError) else unnamed
            yield Damaged(folder, message, *card_of(folder))


def remove_folder(folder: Path) -> None:
    # Renamed first, so that a kill halfway leaves no half of it.
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_suffix(UNFINISHED_SUFFIX)))


def remove_unfinished(parent: Path) -> None:
    """At a start, when nothing is being made."""
    for unfinished in parent.glob(f"*{UNFINISHED_SUFFIX}"):
        shutil.rmtree(unfinished, ignore_errors=True)
