"""The sentence encoder that helps the model. It is fetched and loaded on first use.

Its work is cut into parts, so it takes turns with the model's and stops when its caller leaves.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from seqgpt.codebook.answers import Answer, Embedding
from seqgpt.decoding.steps import Part
from seqgpt.errors import LoadError, UnreadableError, first_line
from seqgpt.tasks.plan import EMPTY_TEXTS, Plan
from seqgpt.tasks.word_vectors import WordVectors
from seqgpt.wording import messages

if TYPE_CHECKING:
    from seqgpt.backends.encoder import EncoderNetwork

logger = logging.getLogger(__name__)

Vector = NDArray[np.float32]
# By a text, and then by a name.
Cosines = dict[str, dict[str, float]]

# Between tries at loading it.
_FIRST_PAUSE_S = 1.0
_LONGEST_PAUSE_S = 30.0
# About as long as one of the model's passes.
_BATCH_TOKENS = 256


@dataclass(frozen=True)
class Likeness:
    """Of one text to a question's labels."""

    cosines: dict[str, float]
    # The labels' mean cosine with texts that say nothing.
    vagueness: float
    warnings: Sequence[str]


class _Vectors:
    """Of some texts. Short texts share a batch, and the first part to need one computes it."""

    def __init__(self, network: "EncoderNetwork", texts: Sequence[str]) -> None:
        self._network = network
        self._batches: list[list[str]] = []
        self._computed: dict[int, Vector] = {}
        # For each text, each window's batch, its place there, and its tokens.
        self.windows: dict[str, list[tuple[int, int, int]]] = {}
        room = 0
        for text in sorted(texts, key=len):
            for window, tokens in network.windows(text):
                if tokens > room:
                    self._batches.append([])
                    room = _BATCH_TOKENS
                place = (len(self._batches) - 1, len(self._batches[-1]), tokens)
                self.windows.setdefault(text, []).append(place)
                self._batches[-1].append(window)
                room -= tokens

    def parts(self, *texts: str) -> list[Part]:
        needed = {batch for text in texts for batch, _, _ in self.windows[text]}
        return [partial(self._compute, batch) for batch in sorted(needed - self._computed.keys())]

    def of(self, text: str) -> Vector:
        """Once its parts have run. Windows count by their tokens."""
        total: Vector = np.sum(
            [self._computed[b][n] * size for b, n, size in self.windows[text]], 0
        )
        return total / np.linalg.norm(total)

    def _compute(self, batch: int) -> None:
        if batch not in self._computed:
            self._computed[batch] = self._network.embed(self._batches[batch])


class Encoder:
    def __init__(self, name: str, fetch: Callable[[], Path] | None) -> None:
        """There is no `fetch` with `--encoder none`."""
        self.name = name
        self.state: Literal["unloaded", "loading", "ready", "failed"] = "unloaded"
        self.failure = ""
        self._fetch = fetch
        self._lock = threading.Lock()
        self._network: EncoderNetwork | None = None
        self._pause_s, self._retry_at_s = _FIRST_PAUSE_S, math.inf
        self._label_vectors = lru_cache(maxsize=64)(lambda names: _Vectors(self._loaded(), names))

    @property
    def is_wanted(self) -> bool:
        return self._fetch is not None

    @property
    def may_keep_waiting(self) -> bool:
        """Only the first try at loading it is waited for."""
        return self.is_wanted and self.state in ("unloaded", "loading")

    def knows(self, text: str) -> bool:
        return self._loaded().knows(text)

    def plan_embed(self, texts: Sequence[str]) -> Callable[[str], Plan]:
        vectors = _Vectors(self._loaded(), texts)
        return lambda text: Plan(
            vectors.parts(text),
            lambda _: Embedding(model=self.name, vector=vectors.of(text).tolist()),
            sum(tokens for _, _, tokens in vectors.windows[text]),
        )

    def plan_embed_words(self, texts: Sequence[str]) -> Callable[[str], Plan]:
        vectors = WordVectors(self._loaded(), texts)

        def plan(text: str) -> Plan:
            if not self.knows(text):
                raise UnreadableError(messages.ENCODER_CANNOT_READ(encoder=self.name))
            return Plan(
                vectors.parts(text),
                lambda _: Embedding(model=self.name, words=vectors.packed(text)),
                vectors.count_tokens(text),
            )

        return plan

    def plan_compare(
        self,
        texts: Sequence[str],
        labels: tuple[str, ...],
        then: Callable[[str, Likeness], Answer | Plan],
    ) -> Callable[[str], Plan]:
        compared = tuple(dict.fromkeys((*labels, *EMPTY_TEXTS)))
        vectors, names = _Vectors(self._loaded(), texts), self._label_vectors(compared)

        def merge(text: str, _: object) -> Answer | Plan:
            of_labels = np.array([names.of(label) for label in labels], float)
            cosines = dict(zip(labels, (of_labels @ vectors.of(text)).tolist(), strict=True))
            vagueness = float(np.mean([of_labels @ names.of(empty) for empty in EMPTY_TEXTS]))
            count = len(vectors.windows[text])
            warnings = [messages.READ_IN_PARTS(count=count)] if count > 1 else []
            return then(text, Likeness(cosines, vagueness, warnings))

        return lambda text: Plan(
            [*names.parts(*compared), *vectors.parts(text)],
            partial(merge, text),
            sum(tokens for _, _, tokens in vectors.windows[text]),
        )

    def plan_cosines(
        self, texts: Sequence[str], names: tuple[str, ...], then: Callable[[Cosines], Answer | Plan]
    ) -> Plan:
        """`then` gets those of each text with each name."""
        vectors, named = _Vectors(self._loaded(), texts), self._label_vectors(names)

        def merge(_: object) -> Answer | Plan:
            of_names = np.array([named.of(name) for name in names], float)
            rows = ((of_names @ vectors.of(text)).tolist() for text in texts)
            cosines = (dict(zip(names, row, strict=True)) for row in rows)
            return then(dict(zip(texts, cosines, strict=True)))

        tokens = sum(size for windows in vectors.windows.values() for _, _, size in windows)
        return Plan([*named.parts(*names), *vectors.parts(*texts)], merge, tokens)

    def _loaded(self) -> "EncoderNetwork":
        if self._network is not None:
            return self._network
        if self._fetch is None:
            raise LoadError(messages.ENCODER_OFF())
        with self._lock:
            if self.state == "unloaded":
                self.state = "loading"
                self._load(self._fetch)
            elif time.monotonic() >= self._retry_at_s:
                # In the background, since a hub that cannot be reached is slow to say so.
                self._retry_at_s = math.inf
                threading.Thread(target=self._load, args=[self._fetch], daemon=True).start()
        if self._network is None:
            raise LoadError(self.failure)
        return self._network

    def _load(self, fetch: Callable[[], Path]) -> None:
        try:
            folder = fetch()
            from seqgpt.backends.encoder import EncoderNetwork

            with ThreadPoolExecutor(1) as thread:  # one that ends, as the model's loader has
                network = thread.submit(EncoderNetwork, folder).result()
        except Exception as error:  # of the hub, or of a damaged file
            failure = messages.NO_ENCODER(cause=first_line(error))
            if failure != self.failure:
                logger.warning("%s", failure)
            self.failure, self.state = failure, "failed"
            self._retry_at_s = time.monotonic() + self._pause_s
            self._pause_s = min(2 * self._pause_s, _LONGEST_PAUSE_S)
        else:
            self.state = "ready"  # first, so that it is never in use while it counts as failed
            self._network = network
