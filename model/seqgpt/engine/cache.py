"""Recent answers, so that a visitor's identical request is computed once."""

import hashlib
import threading
from collections import OrderedDict

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.questions import Question

# The answer for a longer text can be large, and is seldom asked for again.
_MAX_TEXT_CHARS = 10_000


class AnswerCache:
    """Least recently used goes first. Keys are digests, so no text is held for its own sake."""

    def __init__(self, max_entries: int) -> None:
        self._max_entries = max_entries
        self._entries: OrderedDict[bytes, Answer] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, visitor: str, question: Question, text: str) -> Answer | None:
        key = _key(visitor, question, text)
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, visitor: str, question: Question, text: str, answer: Answer) -> None:
        if len(text) > _MAX_TEXT_CHARS:
            return
        key = _key(visitor, question, text)
        with self._lock:
            self._entries[key] = answer
            while len(self._entries) > self._max_entries:
                self._entries.popitem(last=False)


def _key(visitor: str, question: Question, text: str) -> bytes:
    return hashlib.sha256(f"{visitor!r}\0{question.without_groups()!r}\0{text}".encode()).digest()
