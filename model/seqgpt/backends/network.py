"""What the tuned backend needs of a network, and the parts that its networks share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

_BEST_TOKENS = 8


@dataclass(frozen=True)
class Attention:
    """Neighbouring rows of a pass that share one attention call."""

    rows: slice
    key_slots: Tensor  # [keys]
    bias: Tensor  # [1, heads or 1, rows, keys]: -inf where a key is not visible


@dataclass(frozen=True)
class Batch:
    tokens: Tensor  # [tokens]
    positions: Tensor  # [tokens]: how deep each is in its tree
    slots: Tensor  # [tokens]: where their keys and values go
    attention: list[Attention]
    asked: Tensor  # [asked]: the rows whose hidden states are wanted
    asked_attention: list[Attention]  # the same as `attention`, for those rows alone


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
    def forward(self, batch: Batch, cache: Tensor) -> Tensor:
        """Hidden states [asked, width]. `cache` is [depth, slots, cache width], and is updated."""

    @abstractmethod
    def bias(self, distances: Tensor) -> Tensor:
        """An `Attention.bias`, from how far back each key is, or -1 where it is no ancestor."""

    def logits(self, hidden: Tensor, candidates: Tensor) -> Tensor:
        """[asked, candidates]. SeqGPT's output layer is 46% of its weights; few rows are needed."""
        return hidden.float() @ self.head[candidates].float().T

    def best_tokens(self, hidden: Tensor) -> Tensor:
        """[asked, few]: the best of the whole vocabulary, for `logits` to rank exactly."""
        return functional.linear(hidden.to(self.head.dtype), self.head).topk(_BEST_TOKENS).indices


def attend(queries: Tensor, cache: Tensor, attention: list[Attention]) -> Tensor:
    """[rows, heads, head width] in and out. `cache` is one layer's, with keys before values."""
    _, heads, head_width = queries.shape
    key_heads = cache.shape[1] // (2 * head_width)
    outputs = []
    for group in attention:
        cached = cache.index_select(0, group.key_slots).view(1, -1, 2, key_heads, head_width)
        key, value = cached.permute(2, 0, 3, 1, 4)  # each [1, key heads, keys, head width]
        query = queries[None, group.rows].transpose(1, 2)
        if key.is_cuda and key_heads != heads:  # no fused kernel there shares heads under a mask
            key, value = (own.repeat_interleave(heads // key_heads, 1) for own in (key, value))
        mixed = functional.scaled_dot_product_attention(
            query, key, value, group.bias, enable_gqa=key.shape[1] != heads
        )
        outputs.append(mixed[0].transpose(0, 1))
    return torch.cat(outputs) if len(outputs) > 1 else outputs[0]
