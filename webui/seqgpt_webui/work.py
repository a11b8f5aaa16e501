"""Whom the web process is working for, and the long work that it has under way."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# Set at the door for each request, and by a job for its own task. Turns are taken by it.
caller: ContextVar[str] = ContextVar("caller", default="")


@dataclass(eq=False)
class Work:
    # Says how far it has come, where that is known. It never holds a user's text.
    title: str
    owner: str = field(default_factory=caller.get)
    began_at: float = field(default_factory=time.time)


_under_way: list[Work] = []


@contextmanager
def running(title: str) -> Iterator[Work]:
    _under_way.append(work := Work(title))
    try:
        yield work
    finally:
        _under_way.remove(work)


def under_way() -> list[Work]:
    """The oldest first."""
    return list(_under_way)
