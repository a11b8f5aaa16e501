"""The encoder's vector for each word of some texts, from which fields are learnt."""

import base64
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seqgpt.decoding.steps import Part
from seqgpt.text.words import word_places

if TYPE_CHECKING:
    from seqgpt.backends.encoder import EncoderNetwork

# About as long as one of the model's passes.
_BATCH_TOKENS = 256
# A component is mostly between -4 and 4, and is sent as one byte.
_STEPS_A_UNIT = 32


class WordVectors:
    """Short texts share a batch, and the first part to need one computes it."""

    def __init__(self, network: "EncoderNetwork", texts: Sequence[str]) -> None:
        self._network = network
        self._batches: list[list[list[int]]] = []
        self._computed: dict[int, list[NDArray[np.float32]]] = {}
        # For each text: each window's batch and its place there, and where each token stands.
        self._windows: dict[str, list[tuple[int, int]]] = {}
        self._offsets: dict[str, list[tuple[int, int]]] = {}
        room = 0
        for text in sorted(set(texts), key=lambda text: (len(text), text)):
            windows, self._offsets[text] = network.token_windows(text)
            self._windows[text] = []
            for window in windows:
                if len(window) > room:
                    self._batches.append([])
                    room = _BATCH_TOKENS
                self._windows[text].append((len(self._batches) - 1, len(self._batches[-1])))
                self._batches[-1].append(window)
                room -= len(window)

    def count_tokens(self, text: str) -> int:
        return len(self._offsets[text])

    def parts(self, text: str) -> list[Part]:
        needed = {batch for batch, _ in self._windows[text]}
        return [partial(self._compute, batch) for batch in sorted(needed)]

    def packed(self, text: str) -> str:
        """Once its parts have run. A word's vector is the mean of the tokens that it touches."""
        tokens = np.vstack([self._computed[batch][at] for batch, at in self._windows[text]])
        starts, ends = np.array(self._offsets[text]).T
        word_starts, word_ends = np.array(word_places(text)).T
        firsts = np.searchsorted(ends, word_starts, side="right")
        afters = np.maximum(firsts, np.searchsorted(starts, word_ends))
        sums = np.vstack([np.zeros_like(tokens[:1]), tokens.cumsum(0)])
        means = (sums[afters] - sums[firsts]) / np.maximum(afters - firsts, 1)[:, None]
        steps = np.rint(means * _STEPS_A_UNIT).clip(-127, 127)
        return base64.b64encode(steps.astype(np.int8).tobytes()).decode()

    def _compute(self, batch: int) -> None:
        if batch not in self._computed:
            self._computed[batch] = self._network.embed_tokens(self._batches[batch])
