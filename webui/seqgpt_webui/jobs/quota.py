"""How much of the disk uploads, jobs and projects may take, in all and for each visitor."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seqgpt_supervisor.settings import Settings
from seqgpt_webui import units
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.database import DiskFullError
from seqgpt_webui.jobs.folders import card_of
from seqgpt_webui.work import caller_of

# An upload that has got no further for this long was broken off, or never taken up by the page.
_LEFT_AFTER_S = 120.0


class Quota:
    """A job that has begun may finish, so use can pass the quota by its answers."""

    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._limits = [
            int(gb * 2**30) for gb in (settings.disk_quota_gb, settings.visitor_quota_gb)
        ]
        self._arriving = Counter[str]()
        self._began_at: list[float] = []
        # What the page's own uploads have left in Gradio's folder: when, whose, and its bytes.
        self._unclaimed: list[tuple[float, str, int]] = []

    def check(self, owner: str, more_bytes: int) -> None:
        """It blocks."""
        sizes, owner = Counter[str](self._arriving), caller_of(owner)
        for folder in self._home.glob("uploads/*"):
            sizes[caller_of(folder.name.partition("-")[0])] += _size([folder])
        for folder in (*self._home.glob("jobs/*"), *self._home.glob("projects/*")):
            sizes[caller_of(card_of(folder)[0])] += _size([folder])
        unclaimed = sum(size for _, whose, size in self._unclaimed if whose == owner)
        used = (sizes.total() + _size([self._home / "tmp"]), sizes[owner] + unclaimed)
        for say, taken, limit in zip(
            (messages.SERVICE_FULL, messages.VISITOR_FULL), used, self._limits, strict=True
        ):
            if taken + more_bytes > limit:
                raise DiskFullError(say(used=units.size(taken), limit=units.size(limit)))

    @contextmanager
    def arriving(self, owner: str, size: int, *, stays: bool) -> Iterator[None]:
        """It counts from before its first byte, so that uploads at the same time see each other."""
        self._arriving[owner] += size
        self._began_at.append(began_at := time.time())
        try:
            yield
            self._unclaimed += [(time.time(), owner, size)] * stays
        finally:
            self._arriving -= {owner: size}
            self._began_at.remove(began_at)

    def claimed(self, owner: str) -> None:
        self._unclaimed = [own for own in self._unclaimed if own[1] != owner]

    def sweep(self) -> None:
        """It blocks. Our own scratch folders lie beside these, and are removed by their users."""
        oldest_at, scratch = time.time() - _LEFT_AFTER_S, self._home / "tmp"
        self._unclaimed = [own for own in self._unclaimed if own[0] > oldest_at]
        oldest_at = min([oldest_at, *self._began_at])  # the first files of one that is arriving
        for path in (*filter(Path.is_file, scratch.glob("*")), *scratch.glob("gradio/*")):
            with suppress(OSError):
                if path.stat().st_mtime < oldest_at:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _size(folders: Iterable[Path]) -> int:
    total = 0
    for parent, _, names in (found for folder in folders for found in os.walk(folder)):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total
