"""What the tuned backend needs of a network."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.token_tree import Chunk

_BEST_TOKENS = 8


class Network(ABC):
    """A decoder over tokens that are packed without padding."""

    device: torch.device
    dtype: torch.dtype
    precision: str
    depth: int
    # Of one token's keys and values in one layer.
    cache_width: int
    # [vocabulary, width]: the output layer.
    head: Tensor
    # Of a pass on a CPU. With SeqGPT two cores take as long for a token in a pass of 72 as in one
    # of 512, and a short pass keeps a click from waiting. The product takes 6 rows at a time.
    tokens_a_thread = 36

    @abstractmethod
    def forward(self, chunks: list[Chunk], cache: Tensor) -> Tensor:
        """Hidden states [asked, width]. `cache` is [depth, slots, cache width], and is updated."""

    def logits(self, hidden: Tensor, candidates: Tensor) -> Tensor:
        """[asked, candidates]. SeqGPT's output layer is 46% of its weights; few rows are needed."""
        return hidden.float() @ self.head[candidates].float().T

    def best_tokens(self, hidden: Tensor) -> Tensor:
        """[asked, few]: the best of the whole vocabulary, for `logits` to rank exactly."""
        return functional.linear(hidden.to(self.head.dtype), self.head).topk(_BEST_TOKENS).indices
