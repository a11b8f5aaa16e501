"""How far a job has come."""

import time
from dataclasses import dataclass, replace
from typing import Literal

from seqgpt.wording.phrase import Said

JobState = Literal["running", "paused", "done", "cancelled"]


@dataclass(frozen=True)
class Suspicion:
    """What is known of a request that failed, until the text at fault is found or cleared."""

    # So many of the next texts are sent one at a time.
    texts: int = 0
    # How often the first of them has failed alone, and the last time why.
    failures: int = 0
    cause: Said = ""


@dataclass(frozen=True)
class Progress:
    # The id of the visitor who started it.
    owner: str
    created_at: float
    rows: int = 0
    texts: int = 0
    rows_done: int = 0
    texts_done: int = 0
    # Scanned pages are read before any row is answered. `pages_s` is the time that they took.
    is_scanning: bool = False
    pages: int = 0
    pages_read: int = 0
    pages_s: float = 0.0
    # Those of which a part, or all, was not read.
    documents_incomplete: int = 0
    state: JobState = "running"
    message: Said = ""
    ended_at: float | None = None
    # Set with the first answers.
    model: str | None = None
    model_identity: str | None = None
    # Whoever really gave answers. The encoder does for texts that the model cannot read.
    answered_by: tuple[str, ...] = ()
    # Rows that the model was not asked about: a person had answered them, or learning was enough.
    rows_remembered: int = 0
    rows_skipped: int = 0
    # Failed texts that are being run again.
    texts_to_retry: int = 0
    # The questions whose fields the model cannot read, while there are too few examples of them.
    awaited: tuple[str, ...] = ()
    # Left by a command that had to stop, for the next one.
    suspicion: Suspicion = Suspicion()

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "cancelled")

    @property
    def can_be_checked(self) -> bool:
        """While failed rows are run again, no row comes or goes."""
        return self.has_ended or self.texts_to_retry > 0

    @property
    def is_waiting(self) -> bool:
        """Its rows are all there to be checked, and will be answered when enough of them are."""
        return bool(self.awaited) and self.state == "done"

    @property
    def texts_left(self) -> int:
        return self.texts_to_retry or self.texts - self.texts_done

    @property
    def scanning_s_left(self) -> float | None:
        if not self.pages_read:
            return None
        return (self.pages - self.pages_read) * self.pages_s / self.pages_read

    def ended(self) -> "Progress":
        """A retry that is called off leaves its job as done as it was."""
        state: JobState = "done" if self.texts_done == self.texts else "cancelled"
        return replace(self, state=state, ended_at=time.time(), texts_to_retry=0)
