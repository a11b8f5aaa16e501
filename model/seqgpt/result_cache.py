"""Recent results, so that an identical request is computed once."""

import hashlib
import threading
from collections import OrderedDict

from seqgpt.requests import Task
from seqgpt.results import Result

# The result of a longer text can be large, and is seldom asked for again.
_MAX_TEXT_CHARS = 10_000


class ResultCache:
    """Least recently used goes first. Keys are digests, so no text is held for its own sake."""

    def __init__(self, max_entries: int) -> None:
        self._max_entries = max_entries
        self._entries: OrderedDict[bytes, Result] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, task: Task, text: str) -> Result | None:
        key = _key(task, text)
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, task: Task, text: str, result: Result) -> None:
        if len(text) > _MAX_TEXT_CHARS:
            return
        key = _key(task, text)
        with self._lock:
            self._entries[key] = result
            while len(self._entries) > self._max_entries:
                self._entries.popitem(last=False)


def _key(task: Task, text: str) -> bytes:
    return hashlib.sha256(f"{task!r}\0{text}".encode()).digest()
