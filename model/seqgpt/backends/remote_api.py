"""OpenAI's two completion routes, as plain data: the body of a call, and what a reply holds."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from seqgpt.decoding.calls import Call, Completion, Token

Json = dict[str, Any]
Constraint = Callable[[Call], Json]

# What the routes raise on a reply of another shape.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)
_REASONING = re.compile(r"\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


def _json_schema(call: Call) -> Json:
    named = {"name": "answer", "strict": True, "schema": call.schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _grammar(call: Call) -> Json:
    literals = (json.dumps(answer, ensure_ascii=False) for answer in call.answers)
    return {"grammar": f"root ::= {' | '.join(literals)}"}


CHAT_CONSTRAINTS: Sequence[Constraint] = (_json_schema,)
# A plain completion has no standard way. These are vLLM's, an older vLLM's, and llama.cpp's.
COMPLETION_CONSTRAINTS: Sequence[Constraint] = (
    lambda call: {"structured_outputs": {"choice": call.answers}},
    lambda call: {"guided_choice": call.answers},
    _grammar,
)


@dataclass(frozen=True)
class Api:
    """How one model on one server is called."""

    model: str
    # Otherwise the prompt goes as it is, with no chat template around it.
    is_chat: bool = True
    # None without structured output.
    constraint: Constraint | None = None
    # How many alternatives it lists for a token. 0 without log-probabilities.
    top_logprobs: int = 0
    # Keys that stop a model from reasoning first, or else the room that it needs for that.
    extras: Mapping[str, Any] = field(default_factory=dict)
    reasoning_tokens: int = 0

    @property
    def path(self) -> str:
        return "chat/completions" if self.is_chat else "completions"

    def body(self, call: Call) -> Json:
        body: Json = {"model": self.model, "temperature": 0, "stream": False, **self.extras}
        body["max_tokens"] = call.max_tokens + (self.reasoning_tokens if call.is_question else 0)
        if self.is_chat:
            body["messages"] = [{"role": "user", "content": call.prompt}]
        else:
            body["prompt"] = call.prompt
        if self.top_logprobs and call.is_question:
            of_chat = {"logprobs": True, "top_logprobs": self.top_logprobs}
            body |= of_chat if self.is_chat else {"logprobs": self.top_logprobs}
        if self.constraint and (call.schema or call.answers):
            body |= self.constraint(call)
        return body

    def completion(self, choice: Json) -> Completion:
        is_cut = choice["finish_reason"] == "length"
        message = choice["message"] if self.is_chat else {"content": choice["text"]}
        text = message["content"]
        if text is None and (is_cut or message.get("refusal")):  # a model may be reasoning still
            text = ""
        if reasoning := _REASONING.match(text):
            text = text[reasoning.end() :]
        text = text.encode(errors="replace").decode()
        tokens: list[Token] = []
        if self.top_logprobs:
            with suppress(*MALFORMED):  # the answer stands without them
                tokens = _placed(list(_tokens(choice["logprobs"])), text.encode())
        has_reasoned = reasoning or message.get("reasoning_content") or message.get("reasoning")
        return Completion(text, is_cut, tokens, bool(has_reasoned))


def _tokens(logprobs: Json) -> Iterator[Token]:
    """A chat's have one shape and a plain completion's another, but llama.cpp uses the first."""
    if entries := logprobs.get("content"):
        for entry in entries:
            listed = [(_data(top), top["logprob"]) for top in entry.get("top_logprobs") or ()]
            yield _token(_data(entry), entry["logprob"], listed)
        return
    columns = (logprobs[key] for key in ("tokens", "token_logprobs", "top_logprobs"))
    for text, logprob, top in zip(*columns, strict=True):
        yield _token(text.encode(), logprob, [(x.encode(), p) for x, p in (top or {}).items()])


def _data(entry: Json) -> bytes:
    return bytes(entry["bytes"]) if entry.get("bytes") else str(entry["token"]).encode()


def _token(data: bytes, logprob: float, listed: Sequence[tuple[bytes, float]]) -> Token:
    likeliest: dict[bytes, float] = {}
    for other, of_other in listed:
        likeliest[other] = likeliest.get(other, 0.0) + _probability(of_other)
    # llama.cpp joins the tokens of one character, and gives it the figures of the last alone.
    is_joined = bool(listed) and _is_inside_character(listed[0][0]) != _is_inside_character(data)
    return Token(0, data, None if is_joined else _probability(logprob), likeliest)


def _probability(logprob: float | None) -> float:
    """JSON has no minus infinity, so that comes as null."""
    if logprob is not None and not logprob < 1e-3:
        raise ValueError("no log-probability")
    return 0.0 if logprob is None else min(1.0, math.exp(logprob))


def _is_inside_character(data: bytes) -> bool:
    return b"\x80" <= data[:1] < b"\xc0"


def _placed(tokens: Sequence[Token], text: bytes) -> list[Token]:
    """With their offsets. Reasoning may come before the text. Raises if they do not spell it."""
    placed: list[Token] = []
    start = -b"".join(token.data for token in tokens).rindex(text)
    for token in tokens:
        # vLLM leaves a part of a character empty, and gives the whole to its last token.
        is_whole = not (placed and not placed[-1].data and 0 <= start < len(text))
        probability = token.probability if is_whole else None
        placed.append(token._replace(start=start, probability=probability))
        start += len(token.data)
    return placed
