"""What a server's log-probabilities say about one stretch of an answer. None is unknown."""

import math
from collections.abc import Mapping

from seqgpt.decoding.calls import Completion, Token

# What may stand before an option in its first token, and what may follow it.
_OPENERS = b" \t\n\"'`*:"
_CLOSERS = (*(bytes([mark]) for mark in b"\t\n\"'`*.,;}<"), "，".encode(), "。".encode())


def probability_of(completion: Completion, start: int, end: int) -> float | None:
    """Of the tokens that spell `text[start:end]`."""
    first, last = _in_bytes(completion, start), _in_bytes(completion, end)
    tokens = [token for token in completion.tokens if token.end > first and token.start < last]
    known = [token.probability for token in tokens if token.probability is not None]
    return math.prod(known) if tokens and len(known) == len(tokens) else None


def shares_at(
    completion: Completion, start: int, chosen: str, spellings: Mapping[str, str]
) -> dict[str, float] | None:
    """Each option's probability, given that one of them begins at `start`, where `chosen` does.

    A server scores only the path that the model took. So at each token the alternatives go to
    the options that they would have led to, and the rest goes on. `spellings` gives the option
    that each way of writing stands for.
    """
    first = _in_bytes(completion, start)
    owners = {spelling.encode(): option for spelling, option in spellings.items()}
    shares = dict.fromkeys(spellings.values(), 0.0)
    left, reach, written = set(shares), 1.0, b""
    for token in completion.tokens:
        if len(left) == 1:
            break
        if token.end <= first and token.start < first:
            continue
        own = token.data[max(0, first - token.start) :]
        still_open = _options(written, own, owners)
        if not token.probability or chosen not in still_open:
            return None
        lost = _alternatives(token, written, owners)
        unlisted = left - still_open - lost.keys()
        most = _most_for_unlisted(token, len(unlisted))
        if most >= token.probability:  # a schema forced it, and its rivals are out of sight
            return None
        lost |= dict.fromkeys(unlisted, most)
        reach /= token.probability + sum(lost.values())
        for option, probability in lost.items():
            shares[option] += reach * probability
        left, reach, written = still_open, reach * token.probability, written + own
    if not written:
        return None
    shares[chosen] += reach
    return shares


def _alternatives(token: Token, written: bytes, owners: Mapping[bytes, str]) -> dict[str, float]:
    """By option. One token that could begin several is shared evenly."""
    found: dict[str, float] = {}
    for data, probability in token.likeliest.items():
        if data != token.data:
            options = _options(written, data if written else data.lstrip(_OPENERS), owners)
            for option in options:
                found[option] = found.get(option, 0.0) + probability / len(options)
    return found


def _options(written: bytes, more: bytes, owners: Mapping[bytes, str]) -> set[str]:
    """Those that an answer can still be. A token without bytes is the end of the answer."""
    if not more:
        return {owners[written]} if written in owners else set()
    longer = written + more
    return {option for spelling, option in owners.items() if spelling.startswith(longer)} or {
        option
        for spelling, option in owners.items()
        if longer.startswith(spelling) and longer[len(spelling) :].startswith(_CLOSERS)
    }


def _most_for_unlisted(token: Token, count: int) -> float:
    """Options that no listed token begins are given all that they could have, to be safe."""
    listed = {**token.likeliest, token.data: token.probability or 0.0}
    rest = max(0.0, 1 - sum(listed.values()))
    return min(rest / count, *token.likeliest.values(), 1.0) if count else 0.0


def _in_bytes(completion: Completion, offset: int) -> int:
    return len(completion.text[:offset].encode())
