"""How much of the disk uploads, jobs and projects may take, in all and for each visitor."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from seqgpt_supervisor.settings import Settings
from seqgpt_webui import units
from seqgpt_webui.jobs import messages
from seqgpt_webui.store.database import DiskFullError
from seqgpt_webui.store.folders import card_of, deleted_at
from seqgpt_webui.work import caller_of

# An upload that has got no further for this long was broken off, or never taken up by the page.
_LEFT_AFTER_S = 120.0


class _Unclaimed(NamedTuple):
    """What an upload of the page has left in Gradio's folder."""

    at: float
    owner: str
    size: int


class Quota:
    """A job that has begun may finish, so use can pass the quota by its answers."""

    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._disk_bytes = int(settings.disk_quota_gb * 2**30)
        self._visitor_bytes = int(settings.visitor_quota_gb * 2**30)
        self._arriving = Counter[str]()
        self._began_at: list[float] = []
        self._unclaimed: list[_Unclaimed] = []

    def check(self, owner: str, more_bytes: int) -> None:
        """It blocks."""
        sizes, owner = Counter[str](self._arriving), caller_of(owner)
        for folder in self._home.glob("uploads/*"):
            sizes[caller_of(folder.name.partition("-")[0])] += _size(folder)
        for folder in (*self._home.glob("jobs/*"), *self._home.glob("projects/*")):
            sizes[self._charged_to(folder)] += _size(folder)
        in_all = sizes.total() + _size(self._home / "tmp")
        unclaimed = sum(upload.size for upload in self._unclaimed if upload.owner == owner)
        for message, used, limit in (
            (messages.SERVICE_FULL, in_all, self._disk_bytes),
            (messages.VISITOR_FULL, sizes[owner] + unclaimed, self._visitor_bytes),
        ):
            if used + more_bytes > limit:
                raise DiskFullError(message(used=units.size(used), limit=units.size(limit)))

    def _charged_to(self, folder: Path) -> str:
        """What has been deleted, and can still be restored, is charged to the service alone."""
        card = card_of(folder)
        project = self._home / "projects" / card.project if card.project else folder
        is_deleted = deleted_at(folder) is not None or deleted_at(project) is not None
        return "deleted" if is_deleted else caller_of(card.owner)

    @contextmanager
    def arriving(self, owner: str, size: int, *, stays: bool) -> Iterator[None]:
        """It counts from before its first byte, so that uploads at the same time see each other."""
        self._arriving[owner] += size
        self._began_at.append(began_at := time.time())
        try:
            yield
            if stays:
                self._unclaimed.append(_Unclaimed(time.time(), owner, size))
        finally:
            self._arriving -= {owner: size}
            self._began_at.remove(began_at)

    def claimed(self, owner: str) -> None:
        self._unclaimed = [upload for upload in self._unclaimed if upload.owner != owner]

    def sweep(self) -> None:
        """It blocks. Our own scratch folders lie beside these, and are removed by their users."""
        oldest_at, scratch = time.time() - _LEFT_AFTER_S, self._home / "tmp"
        self._unclaimed = [upload for upload in self._unclaimed if upload.at > oldest_at]
        oldest_at = min([oldest_at, *self._began_at])  # the first files of one that is arriving
        for path in (*filter(Path.is_file, scratch.glob("*")), *scratch.glob("gradio/*")):
            with suppress(OSError):
                if path.stat().st_mtime < oldest_at:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total
