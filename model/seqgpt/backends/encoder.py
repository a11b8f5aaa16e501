"""A sentence encoder: texts in, unit vectors out."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from seqgpt.backends.device import inference

_WINDOW_TOKENS = 128  # what the default encoder was trained on
_BATCH_WINDOWS = 16


class EncoderNetwork:
    """It runs on the CPU, where it is fast enough and takes no memory from the model's GPU.

    Its products are too small to gain from packing.
    """

    def __init__(self, folder: Path) -> None:
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        self._network: Any = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float
        ).eval()

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """[texts, width]: the mean over all of a text's tokens. A long text is read in windows."""
        tokenizer, room = self._tokenizer, _WINDOW_TOKENS - 2
        encoded = tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        windows = [
            (
                number,
                [tokenizer.cls_token_id, *tokens[start : start + room], tokenizer.sep_token_id],
            )
            for number, tokens in enumerate(encoded["input_ids"])
            for start in range(0, max(1, len(tokens)), room)
        ]
        windows.sort(key=lambda window: len(window[1]))
        with inference():
            sums = torch.zeros(len(texts), self._network.config.hidden_size)
            for start in range(0, len(windows), _BATCH_WINDOWS):
                owners, rows = zip(*windows[start : start + _BATCH_WINDOWS], strict=True)
                padded = torch.tensor([row + [-1] * (len(rows[-1]) - len(row)) for row in rows])
                mask = padded >= 0
                tokens = padded.where(mask, tokenizer.pad_token_id)
                hidden = self._network(
                    input_ids=tokens, attention_mask=mask.long()
                ).last_hidden_state
                sums.index_add_(0, torch.tensor(owners), (hidden * mask[..., None]).sum(1))
            vectors: NDArray[np.float32] = torch.nn.functional.normalize(sums).numpy()
        return vectors

    def knows(self, text: str) -> bool:
        """Whether most of the text is made of tokens that the encoder has."""
        tokens = self._tokenizer(text[:1000], add_special_tokens=False)["input_ids"]
        return bool(tokens.count(self._tokenizer.unk_token_id) * 2 < len(tokens))
