"""The sentence encoder that helps the model. It is fetched and loaded on first use."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seqgpt.errors import LoadError, first_line
from seqgpt.wording import messages

if TYPE_CHECKING:
    from seqgpt.backends.encoder import EncoderNetwork

logger = logging.getLogger(__name__)

# The scale at which sentence-transformers trains similarities as logits.
SIMILARITY_SCALE = 20.0
_RETRY_S = 60.0


class Encoder:
    def __init__(self, name: str, fetch: Callable[[], Path]) -> None:
        self.name = name
        self._fetch = fetch
        self._lock = threading.Lock()
        self._network: EncoderNetwork | None = None
        self._failure, self._retry_at_s = "", 0.0
        self._label_vectors = lru_cache(maxsize=64)(self.embed)

    @property
    def is_loaded(self) -> bool:
        return self._network is not None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock:
            return self._loaded().embed(list(texts))

    def knows(self, text: str) -> bool:
        with self._lock:
            return self._loaded().knows(text)

    def weigh(self, texts: Sequence[str], labels: tuple[str, ...]) -> list[dict[str, float]]:
        """For each text, a probability for each label from how alike their meanings are."""
        logits = SIMILARITY_SCALE * self.embed(texts) @ self._label_vectors(labels).T
        weights = np.exp(logits.astype(float))
        return [dict(zip(labels, (row / row.sum()).tolist(), strict=True)) for row in weights]

    def _loaded(self) -> "EncoderNetwork":
        if self._network is None:
            if time.monotonic() < self._retry_at_s:
                raise LoadError(self._failure)
            try:
                folder = self._fetch()
                from seqgpt.backends.encoder import EncoderNetwork

                self._network = EncoderNetwork(folder)
            except Exception as error:  # of the hub, or of a damaged file
                self._failure = messages.NO_ENCODER(cause=first_line(error))
                self._retry_at_s = time.monotonic() + _RETRY_S
                logger.warning("%s", self._failure)
                raise LoadError(self._failure) from error
        return self._network
