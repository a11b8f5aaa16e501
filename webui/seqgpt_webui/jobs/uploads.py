"""Files that a visitor has put into the page. They outlast a restart, and not a day."""

import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from seqgpt_webui.apart import apart
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.documents import Named, as_table
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import writing
from seqgpt_webui.jobs.spec import plain_name
from seqgpt_webui.messages import READING

_KEPT_S = 24 * 3600


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def add(self, owner: str, files: Sequence[Named]) -> str:
        """Documents are kept as their table. The files are moved or read, and then removed."""
        folder = self._folder / f"{owner}-{(key := secrets.token_hex(8))}"
        try:
            await apart(READING(), _keep, files, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        finally:
            for path, _ in files:
                path.unlink(missing_ok=True)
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


def _keep(files: Sequence[Named], folder: Path) -> None:
    with writing(), as_table(files) as (table, name):
        folder.mkdir(parents=True)
        shutil.move(table, folder / plain_name(name))
