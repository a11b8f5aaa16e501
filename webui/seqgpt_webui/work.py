"""Whom the web process is working for, and the long work that it has under way."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# Set at the door for each request, and by a job for its own task. Turns are taken by it.
caller: ContextVar[str] = ContextVar("caller", default="")
# The visitor's id, set in the same places. Empty for a script without a key, since several people
# can be behind one address.
visitor: ContextVar[str] = ContextVar("visitor", default="")

_SHARE_OVER_S = 20.0
_MAX_ADDRESSES = 10_000


@dataclass(eq=False)
class Work:
    # Says how far it has come, where that is known. It never holds a user's text.
    title: str
    # The id of the job that it is, or is part of.
    job: str = ""
    owner: str = field(default_factory=caller.get)
    began_at: float = field(default_factory=time.time)
    # When each of its requests ended, and the seconds that the model spent on it.
    charges: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=200))

    @property
    def model_share(self) -> float | None:
        """Of the last moments. None until its first request has ended."""
        charges = list(self.charges)
        if not charges:
            return None
        start = max(self.began_at, charges[-1][0] - _SHARE_OVER_S)
        spent = sum(seconds for at, seconds in charges if at > start)
        return min(1.0, spent / max(1e-3, charges[-1][0] - start))


_addresses: dict[str, str] = {}
_under_way: list[Work] = []
_current: ContextVar[Work | None] = ContextVar("work", default=None)


def stand_for(owner: str, address: str) -> None:
    """A script that sends no key gets a new one with every job, and is still one caller."""
    _addresses[owner] = address
    if len(_addresses) > _MAX_ADDRESSES:
        del _addresses[next(iter(_addresses))]


def caller_of(owner: str) -> str:
    return _addresses.get(owner, owner)


@contextmanager
def running(title: str, job: str = "") -> Iterator[Work]:
    """Work inside other work is a step of that, and gives it its title for the time."""
    outer = _current.get()
    if outer and outer in _under_way and not job:
        before, outer.title = outer.title, title
        try:
            yield outer
        finally:
            outer.title = before
        return
    _under_way.append(begun := Work(title, job))
    token = _current.set(begun)
    try:
        yield begun
    finally:
        _current.reset(token)
        _under_way.remove(begun)


def charge(seconds: float) -> None:
    if current := _current.get():
        current.charges.append((time.time(), seconds))


def under_way() -> list[Work]:
    """The oldest first."""
    return list(_under_way)
