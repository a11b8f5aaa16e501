"""How a task talks to a remote engine. Its parts yield `Call`s where local ones yield `Ask`s."""

from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

# What a part yields and is sent depends on its backend, so helpers such as `together` serve both.
Calls = Generator[list[Any], list[Any], T]


@dataclass(frozen=True)
class Call:
    prompt: str
    max_tokens: int
    # Whether it is one of our questions, whose answer is parsed and scored, or free writing.
    is_question: bool = False
    # What a server with structured output is held to: a JSON schema, or else whole answers.
    schema: Mapping[str, Any] | None = None
    answers: tuple[str, ...] = ()


class Token(NamedTuple):
    """One that the model wrote."""

    # Its offset in the bytes of the completion's text.
    start: int
    data: bytes
    # None where the server's figure is not that of `data`.
    probability: float | None
    # The likeliest tokens in its place, with their probabilities.
    likeliest: Mapping[bytes, float]

    @property
    def end(self) -> int:
        return self.start + len(self.data)


@dataclass(frozen=True)
class Completion:
    text: str
    is_cut: bool = False
    # Empty without log-probabilities.
    tokens: Sequence[Token] = ()
    # Whether the model reasoned first. That is no part of `text`.
    has_reasoned: bool = False


def complete(call: Call) -> Calls[Completion]:
    """The server's failure is raised here, inside the part that has to bear it."""
    sent: list[Future[Completion]] = yield [call]
    return sent[0].result()
