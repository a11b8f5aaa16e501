"""Files that a visitor has put into the page. They outlast a restart, and not a day."""

import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import writing

_KEPT_S = 24 * 3600


class Uploads:
    """Methods block."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, owner: str, files: Sequence[Path]) -> str:
        """Documents are kept as their table."""
        folder = self._folder / f"{owner}-{(key := secrets.token_hex(8))}"
        with writing(), as_table([(file, file.name) for file in files]) as (table, name):
            folder.mkdir(parents=True)
            shutil.copyfile(table, folder / name)
        return key

    def get(self, owner: str, key: str) -> Path:
        is_key = key.isascii() and key.isalnum() and len(key) <= 16
        if is_key and (found := next(self._folder.glob(f"{owner}-{key}/*"), None)):
            return found
        raise NotFoundError(messages.UPLOAD_GONE() if key else messages.UPLOAD_FIRST())

    def remove(self, owner: str | None = None) -> None:
        """One visitor's, or else all that are old."""
        for folder in self._folder.glob(f"{owner or '*'}-*"):
            if owner or folder.stat().st_mtime < time.time() - _KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)
