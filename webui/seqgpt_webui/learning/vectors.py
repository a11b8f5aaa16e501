"""Texts as the sentence encoder sees them, packed small enough to keep."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Embed
from seqgpt.engine.request import Reply, Request
from seqgpt.text.tidy import Tidy
from seqgpt_webui.evaluation.intervals import Floats

EMBED = Codebook((Embed(),))
EMBED_WORDS = Codebook((Embed(of_words=True),))
ENCODED_AT_ONCE = 128
# A word's vector is over a kilobyte, so few are asked for at a time.
WORDS_CHARS_AT_ONCE = 20_000
# The encoder's time goes with the length, and the opening of a text says enough.
_ENCODED_CHARS = 1_000

Send = Callable[[Request], Awaitable[Reply]]


def packed(numbers: ArrayLike) -> bytes:
    return np.array(numbers, "<f2").tobytes()


def unpacked(data: bytes) -> Floats:
    return np.frombuffer(data, "<f2").astype(np.float32)


async def encode(send: Send, texts: Sequence[str]) -> list[bytes]:
    """Packed vectors. That of a blank text is empty."""
    openings = [text.strip()[:_ENCODED_CHARS] for text in texts]
    vectors = []
    for request in Request.split(EMBED, openings, origin="job", use_cache=False):
        vectors += [packed(answer.vector) for answer in (await send(request)).answers]
    return vectors


async def encode_words(send: Send, texts: Sequence[str]) -> list[bytes]:
    """For a `Document`. Empty for a text that the encoder cannot read."""
    tidied = await asyncio.to_thread(lambda: [Tidy(text).text for text in texts])
    vectors = []
    for request in Request.split(EMBED_WORDS, tidied, origin="job", use_cache=False):
        vectors += [base64.b64decode(answer.words) for answer in (await send(request)).answers]
    return vectors


async def encode_pooled(send: Send, texts: Sequence[str]) -> list[bytes]:
    """Packed vectors: the mean of each text's words, beside their extremes."""
    openings = [text.strip()[:_ENCODED_CHARS] for text in texts]
    pooled: list[bytes] = []
    for lot in in_small_lots(openings):
        # A text that the encoder cannot read stands for no word, as a full stop does.
        *found, no_word = await encode_words(send, [*openings[lot], "."])
        for encoded in found:
            words = (
                np.frombuffer(encoded or no_word, np.int8).reshape(-1, len(no_word)).astype("f4")
            )
            pooled.append(packed(np.concatenate([words.mean(0), words.max(0) + words.min(0)])))
    return pooled


def in_small_lots(texts: Sequence[str]) -> Iterator[slice]:
    """Of texts whose words are to be encoded."""
    start = chars = 0
    for at, text in enumerate(texts, 1):
        chars += len(text)
        if chars >= WORDS_CHARS_AT_ONCE or at - start == ENCODED_AT_ONCE or at == len(texts):
            yield slice(start, at)
            start, chars = at, 0
