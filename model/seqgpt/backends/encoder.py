"""A sentence encoder: texts in, vectors out."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

# For the control tokens, and because a window may take more tokens alone than inside its text.
_SPARE_TOKENS = 4


class EncoderNetwork:
    """It runs on the CPU, where it is fast enough and takes no memory from the model's GPU.

    Its products are too small to gain from packing.
    """

    def __init__(self, folder: Path) -> None:
        self._network: Any = SentenceTransformer(str(folder), device="cpu").float()
        self._tokenizer = self._network.tokenizer
        self._tokenizer.split_special_tokens = True
        # Encoding sets the tokenizer's truncation, which no other thread may see.
        self._lock = threading.Lock()

    def windows(self, text: str) -> list[tuple[str, int]]:
        """Stretches of the text that the network can read whole, each with its tokens."""
        room, offsets = (
            self._network.max_seq_length - _SPARE_TOKENS,
            self._tokenize(text).offset_mapping,
        )
        stretches = [offsets[first : first + room] for first in range(0, len(offsets), room)]
        return [(text[own[0][0] : own[-1][1]], len(own)) for own in stretches] or [("", 1)]

    def embed(self, windows: list[str]) -> NDArray[np.float32]:
        """[windows, width]"""
        with self._lock:
            return np.asarray(self._network.encode(windows, show_progress_bar=False))

    def knows(self, text: str) -> bool:
        """Whether most of the text is made of tokens that the encoder has."""
        tokens = self._tokenize(text[:1000]).input_ids
        return bool(tokens.count(self._tokenizer.unk_token_id) * 2 < len(tokens))

    def _tokenize(self, text: str) -> Any:
        with self._lock:
            return self._tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
