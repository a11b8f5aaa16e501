"""Heavy work on what users gave, in a child process: under a cap on memory, and stoppable.

Functions, arguments and results are pickled, between our own two processes only. The child imports
the function's module, so that must be none of the pages, which would bring Gradio with them.
"""

import asyncio
import os
import pickle
import resource
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from seqgpt.errors import SeqGPTError, TooLargeError
from seqgpt.system.parent import die_with_parent
from seqgpt_webui import messages, work

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 2 * 2**30
_AT_ONCE, _MAX_IDLE = 4, 2
# A child that has grown past this is not used again, which gives its memory back.
_KEPT_BYTES = 300 * 2**20

# Linux ends a child with the thread that started it, so one lasting thread starts them all.
_starter = ThreadPoolExecutor(1, "seqgpt-apart")
_idle: list["subprocess.Popen[bytes]"] = []
_places: WeakKeyDictionary[object, tuple[asyncio.Semaphore, asyncio.Semaphore]] = (
    WeakKeyDictionary()
)
_turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()


async def apart(title: str, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Cancelling it kills the child at once, which may leave its output half written."""
    turn = _turns.setdefault(work.caller.get(), asyncio.Semaphore())
    shared, spare = _places.setdefault(
        asyncio.get_running_loop(), (asyncio.Semaphore(_AT_ONCE), asyncio.Semaphore())
    )
    # Each caller has one place at a time, and one spare is for whoever has a second thing to do.
    is_second = turn.locked() and not spare.locked()
    with work.running(title):
        async with spare if is_second else turn, nullcontext() if is_second else shared:
            is_kept, child = False, _take_idle() or _starter.submit(_start).result()
            scratch = tempfile.mkdtemp()
            try:
                call = partial(_inside, scratch, partial(function, *args, **kwargs))
                result, error, is_kept = await asyncio.to_thread(_exchange, child, call)
            finally:
                if is_kept and len(_idle) < _MAX_IDLE:
                    _idle.append(child)
                else:
                    child.kill()
                    child.wait()
                shutil.rmtree(scratch, ignore_errors=True)
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _inside(scratch: str, call: Callable[[], T]) -> T:
    """The child's temporary files go where they are removed, even if it is killed."""
    tempfile.tempdir = scratch
    return call()


def _take_idle() -> "subprocess.Popen[bytes] | None":
    return child if _idle and (child := _idle.pop()).poll() is None else None


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a library's complaint might quote somebody's file
        env=os.environ | {"OMP_NUM_THREADS": str(min(2, os.cpu_count() or 1))},
    )


def _exchange(child: Any, call: Callable[[], Any]) -> Any:
    """The result, the error, and whether the child can be used again."""
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        pickle.dump(call, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    return None, _too_large(), False


def _too_large() -> TooLargeError:
    return TooLargeError(messages.NEEDS_TOO_MUCH(size=MEMORY_BYTES // 2**30))


def _serve() -> None:
    import psutil

    die_with_parent()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        result, failure = None, None
        try:
            result = pickle.load(sys.stdin.buffer)()
        except MemoryError:
            failure = _too_large()
        except (SeqGPTError, OSError) as error:
            failure = error  # type: ignore[assignment]
        except Exception:
            failure = RuntimeError(traceback.format_exc())  # type: ignore[assignment]
        pickle.dump((result, failure, psutil.Process().memory_info().rss < _KEPT_BYTES), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
