"""Texts as the sentence encoder sees them, packed small enough to keep."""

from collections.abc import Awaitable, Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Embed
from seqgpt.engine.request import Reply, Request
from seqgpt_webui.evaluation.intervals import Floats

EMBED = Codebook((Embed(),))
ENCODED_AT_ONCE = 128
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
