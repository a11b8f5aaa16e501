"""A sentence encoder: texts in, vectors out."""

import math
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from torch.nn.functional import rms_norm

from seqgpt.backends.device import CPU, return_freed_memory
from seqgpt.backends.linear import choose_packer, pack_layers

# For the control tokens, and because a window may take more tokens alone than inside its text.
_SPARE_TOKENS = 4


class EncoderNetwork:
    """It runs on the CPU, where it is fast enough and takes no memory from the model's GPU."""

    def __init__(self, folder: Path) -> None:
        network: Any = SentenceTransformer(str(folder), device="cpu").float()
        self._network = network
        pack_layers(self._network, choose_packer(torch.float, CPU).pack)
        return_freed_memory()
        self._tokenizer = self._network.tokenizer
        self._tokenizer.split_special_tokens = True
        # Each call sets the tokenizer's truncation, which no other thread may see. The lock is
        # not held during a pass, or a job's passes would hold up the planning of a click.
        self._lock = threading.Lock()
        network.preprocess = partial(self._locked, network.preprocess)
        around = self._tokenizer("a", return_special_tokens_mask=True)
        opening = around.special_tokens_mask.index(0)
        closing = len(around.input_ids) - around.special_tokens_mask[::-1].index(0)
        self._control_tokens = around.input_ids[:opening], around.input_ids[closing:]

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
        return np.asarray(self._network.encode(windows, show_progress_bar=False))

    def token_windows(self, text: str) -> tuple[list[list[int]], list[tuple[int, int]]]:
        """The text's tokens in windows that the network can read, and where each token stands."""
        tokens, room = self._tokenize(text), self._network.max_seq_length - _SPARE_TOKENS
        ids = tokens.input_ids
        size = math.ceil(len(ids) / math.ceil(len(ids) / room)) if ids else 1  # none is a stub
        return [
            ids[first : first + size] for first in range(0, len(ids), size)
        ], tokens.offset_mapping

    def embed_tokens(self, windows: list[list[int]]) -> list[NDArray[np.float32]]:
        """Each is [tokens, 3 × width]. The layers below the last know more of the single word."""
        before, after = self._control_tokens
        padded = self._tokenizer.pad(
            {"input_ids": [[*before, *window, *after] for window in windows]},
            padding_side="right",
            return_tensors="pt",
        )
        with torch.inference_mode():
            layers = self._network[0].auto_model(**padded, output_hidden_states=True).hidden_states
            thirds = [layers[max(1, (len(layers) - 1) * third // 3)] for third in (1, 2, 3)]
            states = torch.cat([rms_norm(layer, layer.shape[-1:]) for layer in thirds], -1).numpy()
        return [
            row[len(before) : len(before) + len(w)] for row, w in zip(states, windows, strict=True)
        ]

    def knows(self, text: str) -> bool:
        """Whether most of the text is made of tokens that the encoder has."""
        tokens = self._tokenize(text[:1000]).input_ids
        return bool(tokens.count(self._tokenizer.unk_token_id) * 2 < len(tokens))

    def _tokenize(self, text: str) -> Any:
        with self._lock:
            return self._tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )

    def _locked(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        with self._lock:
            return function(*arguments, **options)
