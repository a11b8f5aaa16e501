"""A child process that runs our functions on what users gave, under a cap on memory.

Functions, arguments and results are pickled, between our own two processes only. The child imports
the function's module, so that must be none of the pages, which would bring Gradio with them.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar, cast

from seqgpt.errors import ElsewhereError, SeqGPTError, unquoting
from seqgpt.system.parent import die_with_parent

T = TypeVar("T")


class ChildDiedError(Exception):
    """It crashed, was killed, or ran out of memory."""


class ChildLateError(ChildDiedError):
    """It ran out of time."""


class Child:
    """Linux ends it with the thread that started it."""

    def __init__(self, memory_bytes: int, niceness: int = 0) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(memory_bytes), str(niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's complaint might quote somebody's file
            env=os.environ | {"OMP_NUM_THREADS": str(min(2, os.cpu_count() or 1))},
        )
        self._calls = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self.pid = self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[[], T], timeout_s: int = 0) -> T:
        """Blocks until it returns or raises. With no `timeout_s` there is no limit."""
        # Each is pickled twice, so that one which cannot be unpickled has still left the pipe.
        call = pickle.dumps((pickle.dumps(function), timeout_s))
        try:
            self._calls.write(call)
            self._calls.flush()
            reply = pickle.load(self._replies)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            if self._process.wait() == -signal.SIGALRM:
                raise ChildLateError from None
            raise ChildDiedError from None
        result, error = pickle.loads(reply)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        """Kills it at once. Another thread may be waiting in `call`."""
        self._process.kill()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._calls.close()


def _serve(memory_bytes: int, niceness: int) -> None:
    die_with_parent()
    os.nice(niceness)
    resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    calls, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    while calls.peek():
        function, timeout_s = pickle.load(calls)
        signal.alarm(timeout_s)
        reply = _outcome_of(function)
        signal.alarm(0)
        pickle.dump(pickle.dumps(reply), replies)
        replies.flush()


def _outcome_of(function: bytes) -> tuple[object, Exception | None]:
    try:
        return pickle.loads(function)(), None
    except MemoryError:
        os._exit(1)
    except (SeqGPTError, OSError) as error:
        return None, error
    except Exception as error:
        return None, ElsewhereError(traceback.format_exc(), unquoting(error))


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
