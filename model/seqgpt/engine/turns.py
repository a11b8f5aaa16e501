"""Callers take turns, so that one who sends much only slows their own requests."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from seqgpt.errors import QueueFullError
from seqgpt.wording import messages


def check_room(holders: Iterable[str], caller: str, bound: int) -> None:
    """`holders` has the caller of each request that is held.

    A full queue still takes, up to twice its bound, those who hold less than an even share of it.
    """
    held = Counter(holders)
    share = max(1, bound // len({*held, caller}))
    if held.total() >= bound * (2 if held[caller] < share else 1):
        raise QueueFullError(messages.QUEUE_FULL(count=held.total()))


class Turns:
    """One thread, which takes a step of each caller's oldest work in turn."""

    def __init__(self, name: str) -> None:
        self._waiting: dict[str, deque[Iterator[None]]] = {}
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def add(self, caller: str, steps: Iterator[None]) -> None:
        with self._changed:
            self._waiting.setdefault(caller, deque()).append(steps)
            self._changed.notify()

    def close(self) -> None:
        """After the step that is under way."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                if self._is_closed:
                    return
                caller, own = next(iter(self._waiting.items()))
            is_done = next(own[0], True)
            with self._changed:
                del self._waiting[caller]
                if is_done:
                    own.popleft()
                if own:
                    self._waiting[caller] = own
