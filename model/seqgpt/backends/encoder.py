"""A sentence encoder: texts in, unit vectors out."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

_BATCH_WINDOWS = 16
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

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """[texts, width]. A long text is read in windows, which count by their tokens."""
        room = self._network.max_seq_length - _SPARE_TOKENS
        encoded = self._tokenizer(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        owners, windows, sizes = [], [], []
        for number, (text, offsets) in enumerate(zip(texts, encoded.offset_mapping, strict=True)):
            for first in range(0, max(1, len(offsets)), room):
                inside = offsets[first : first + room] or [(0, 0)]
                owners.append(number)
                windows.append(text[inside[0][0] : inside[-1][1]])
                sizes.append([len(inside)])
        vectors = self._network.encode(windows, batch_size=_BATCH_WINDOWS, show_progress_bar=False)
        sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
        np.add.at(sums, owners, vectors * sizes)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def knows(self, text: str) -> bool:
        """Whether most of the text is made of tokens that the encoder has."""
        tokens = self._tokenizer(text[:1000], add_special_tokens=False, verbose=False).input_ids
        return bool(tokens.count(self._tokenizer.unk_token_id) * 2 < len(tokens))
