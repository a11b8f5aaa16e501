"""The interface between the scheduler and a model. It names no tensor."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, NamedTuple, Protocol, TypeVar

from seqgpt.decoding.steps import Ask, Scores
from seqgpt.decoding.vocabulary import Tokens


class OutOfMemoryError(Exception):
    """A pass did not fit. Nothing was lost: its asks can be run again in smaller passes."""


class Context(Protocol):
    """One task's cache. Whatever its asks share with its previous ones is not computed again."""

    @property
    def pending_tokens(self) -> int:
        """Tokens that must still go through the model before `scores` is complete."""

    @property
    def held_tokens(self) -> int:
        """Tokens whose keys and values this context keeps in memory."""

    @property
    def scores(self) -> list[Scores]:
        """One entry for each of the current asks."""

    def ask(self, asks: list[Ask]) -> None:
        """Replace the current asks."""

    def close(self) -> None:
        """Give the memory back."""


C = TypeVar("C", bound=Context)


class Capacity(NamedTuple):
    """How much work suits a backend on its device."""

    batch_tokens: int
    max_running: int
    held_tokens: int


class Backend(ABC, Generic[C]):
    name: str
    precision: str
    # Whether it computes in fp32.
    is_exact = True
    capacity: Capacity
    # Says why it cannot answer just now; empty while it can.
    outage = ""
    # When a long search last took a step, on the monotonic clock.
    stepped_s = 0.0

    @abstractmethod
    def open(self) -> C:
        """An empty context."""

    @abstractmethod
    def run(self, work: list[tuple[C, int]]) -> None:
        """One pass, which advances each context by about the given number of tokens."""

    def keep_opening(self, tokens: Tokens) -> None:
        """Most prompts will begin with these tokens, so they may be computed once and for all."""

    def gpu_bytes(self) -> int | None:
        """What this process holds on a GPU. Any thread may ask."""
        return None

    def stage(self, name: str) -> AbstractContextManager[None]:
        """A named range for profilers."""
        return nullcontext()

    def close(self) -> None:
        """Stop whatever runs in the background."""


def common_length(first: Tokens, second: Tokens) -> int:
    """How many leading tokens two sequences share. Slices compare far faster than a Python loop."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
