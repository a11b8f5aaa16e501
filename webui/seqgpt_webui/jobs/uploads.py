"""Files that a visitor has put into the page. They outlast a restart, and not a day."""

import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from seqgpt.errors import SeqGPTError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.document_table import Gaps, gaps
from seqgpt_webui.files.documents import Named, as_table
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.table import Sheet, Table
from seqgpt_webui.jobs import messages
from seqgpt_webui.messages import READING
from seqgpt_webui.store.database import writing
from seqgpt_webui.store.spec import plain_name
from seqgpt_webui.subprocesses import run_in_subprocess

_KEPT_S = 24 * 3600


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def add(self, owner: str, files: Sequence[Named]) -> str:
        """It takes the files away. Documents are kept as their table."""
        folder = self._folder / f"{owner}-{(key := secrets.token_hex(8))}"
        try:
            with writing(), TemporaryDirectory() as scratch:
                taken = [
                    (Path(shutil.move(p, f"{scratch}/{n}")), name)
                    for n, (p, name) in enumerate(files)
                ]
                await run_in_subprocess(READING(), _keep, taken, folder)
        except FileNotFoundError:
            raise NotFoundError(messages.UPLOAD_GONE()) from None
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return key

    def get(self, owner: str, key: str) -> Path:
        is_key = key.isascii() and key.isalnum() and len(key) <= 16
        if is_key and (found := next(self._folder.glob(f"{owner}-{key}/*"), None)):
            return found
        raise NotFoundError(messages.UPLOAD_GONE() if key else messages.UPLOAD_FIRST())

    def of(self, owner: str) -> dict[str, Path]:
        """By their keys."""
        return {p.parent.name.rpartition("-")[2]: p for p in self._folder.glob(f"{owner}-*/*")}

    def discard(self, owner: str, key: str) -> None:
        with suppress(NotFoundError):
            shutil.rmtree(self.get(owner, key).parent, ignore_errors=True)

    def remove(self, owner: str | None = None, *, but_newest: int = 0) -> None:
        """One visitor's, or else all that are old."""
        ages = {}
        for folder in self._folder.glob(f"{owner or '*'}-*"):
            with suppress(FileNotFoundError):
                ages[folder] = time.time() - folder.stat().st_mtime
        for folder in sorted(ages, key=ages.__getitem__)[but_newest:]:
            if owner or ages[folder] > _KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)


class Preview(NamedTuple):
    found: Sheet | SeqGPTError
    # Of a workbook. They are named also when the chosen one cannot be read.
    sheets: Sequence[str] = ()
    gaps: Gaps = Gaps()


def preview(path: Path, reading: Reading) -> Preview:
    table = Table.open(path, path.name, reading)
    sheets = table.choices()
    try:
        return Preview(table.sheet(replace(reading, column=None)), sheets, gaps(path))
    except SeqGPTError as error:
        return Preview(error, sheets)


def _keep(files: Sequence[Named], folder: Path) -> None:
    with writing(), as_table(files) as (table, name):
        folder.mkdir(parents=True)
        shutil.move(table, folder / plain_name(name))
