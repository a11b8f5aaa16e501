"""Heavy work leaves the web process for a child. Callers take turns, and can stop it."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import psutil

from seqgpt.errors import TooLargeError
from seqgpt_webui import messages, work
from seqgpt_webui.child import Child, ChildDiedError

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 2 * 2**30
_AT_ONCE, _MAX_IDLE = 4, 2
# A child that has grown past this is not used again, which gives its memory back.
_KEPT_BYTES = 300 * 2**20
_BACKGROUND_NICENESS = 10
_BACKGROUND_KEPT_S = 30.0


@dataclass
class _Background:
    child: Child | None = None
    closing: asyncio.TimerHandle | None = None


@dataclass
class _Progress:
    """A child's CPU time, and when that was last seen to grow."""

    cpu_s: float = -1.0
    seen_s: float = 0.0


@dataclass(frozen=True)
class _Places:
    shared: asyncio.Semaphore = field(default_factory=partial(asyncio.Semaphore, _AT_ONCE))
    spare: asyncio.Lock = field(default_factory=asyncio.Lock)
    background: asyncio.Lock = field(default_factory=asyncio.Lock)
    by_caller: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)


# A child ends with the thread that started it, so one lasting thread starts them all.
_starter = ThreadPoolExecutor(1, "seqgpt-children")
_idle: list[Child] = []
_idle_learners: list[Child] = []
_busy: dict[Child, _Progress] = {}
_background = _Background()
_places: WeakKeyDictionary[asyncio.AbstractEventLoop, _Places] = WeakKeyDictionary()


async def run_in_subprocess(
    title: str, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Cancelling it kills the child at once, which may leave its output half written."""
    return await _run(title, partial(function, *args, **kwargs), _idle)


async def run_in_learning_subprocess(
    title: str, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Likewise, in other children.

    Learning is often stopped, or outgrows its child, and the next chart would then wait seconds
    for a new one.
    """
    return await _run(title, partial(function, *args, **kwargs), _idle_learners)


async def _run(title: str, function: Callable[[], T], idle: list[Child]) -> T:
    with work.running(title):
        async with _place():
            scratch, child = tempfile.mkdtemp(), _take_child(idle)
            call = partial(_with_scratch_folder, scratch, function)
            try:
                _busy[child] = _Progress()
                return await asyncio.to_thread(child.call, call)
            except ChildDiedError:
                raise TooLargeError(messages.NEEDS_TOO_MUCH(size=MEMORY_BYTES // 2**30)) from None
            except asyncio.CancelledError:
                child.close()
                raise
            finally:
                del _busy[child]
                _give_back(child, idle)
                shutil.rmtree(scratch, ignore_errors=True)


async def run_in_background(
    timeout_s: int, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """In the one child that gives way to all other work, and keeps what it has loaded for a while.

    Calls take turns. Raises ChildDiedError. Cancelling it kills the child at once.
    """
    loop = asyncio.get_running_loop()
    async with _places.setdefault(loop, _Places()).background:
        if _background.closing:
            _background.closing.cancel()
        if not (_background.child and _background.child.is_alive):
            _background.child = _starter.submit(Child, MEMORY_BYTES, _BACKGROUND_NICENESS).result()
        child, call = _background.child, partial(function, *args, **kwargs)
        try:
            return await asyncio.to_thread(child.call, call, timeout_s)
        except asyncio.CancelledError:
            child.close()
            raise
        finally:
            _background.closing = loop.call_later(_BACKGROUND_KEPT_S, child.close)


def stalled_s() -> float:
    """The longest that a child at work has used no CPU, as far as these calls have seen."""
    longest_s = 0.0
    for child, progress in list(_busy.items()):
        with suppress(psutil.Error):
            family = [process := psutil.Process(child.pid), *process.children(recursive=True)]
            cpu_s = sum(sum(member.cpu_times()[:4]) for member in family)
            if cpu_s != progress.cpu_s:
                progress.cpu_s, progress.seen_s = cpu_s, time.monotonic()
            longest_s = max(longest_s, time.monotonic() - progress.seen_s)
    return longest_s


@asynccontextmanager
async def _place() -> AsyncIterator[None]:
    """Each caller has one place at a time. One spare is for whoever has a second thing to do."""
    places = _places.setdefault(asyncio.get_running_loop(), _Places())
    turn = places.by_caller.setdefault(work.caller.get(), asyncio.Lock())
    if turn.locked() and not places.spare.locked():
        async with places.spare:
            yield
    else:
        async with turn, places.shared:
            yield


def _with_scratch_folder(scratch: str, call: Callable[[], T]) -> T:
    """The child's temporary files go where they are removed, even if it is killed."""
    tempfile.tempdir = scratch
    return call()


def _take_child(idle: list[Child]) -> Child:
    while idle:
        if (child := idle.pop()).is_alive:
            return child
    return _starter.submit(Child, MEMORY_BYTES).result()


def _give_back(child: Child, idle: list[Child]) -> None:
    is_wanted = child.is_alive and len(idle) < _MAX_IDLE
    if is_wanted and psutil.Process(child.pid).memory_info().rss < _KEPT_BYTES:
        idle.append(child)
    else:
        child.close()
