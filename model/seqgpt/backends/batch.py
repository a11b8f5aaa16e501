"""A pass's token trees as tensors, for the networks that attend through torch."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.device import index_tensor
from seqgpt.backends.token_tree import Chunk

# One attention call for several requests does masked, wasted work, but saves launches on a GPU.
_SHARED_ATTENTION_KEYS = {"cpu": 64, "cuda": 1024}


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


def make_batch(
    chunks: list[Chunk], device: torch.device, bias_of: Callable[[Tensor], Tensor]
) -> Batch:
    """`bias_of` is given how far back each key is, or -1 where it is no ancestor."""
    attention, asked_attention = [], []
    asked: list[int] = []
    first_row = 0
    for group in _attention_groups(chunks, _SHARED_ATTENTION_KEYS[device.type]):
        key_slots = index_tensor([slot for chunk in group for slot in chunk.key_slots], device)
        bias = bias_of(torch.from_numpy(_distances(group)).to(device, non_blocking=True))
        starts = accumulate((len(chunk.tokens) for chunk in group), initial=0)
        rows = [at + ask[0] for chunk, at in zip(group, starts, strict=False) for ask in chunk.asks]
        attention.append(Attention(slice(first_row, first_row + bias.shape[2]), key_slots, bias))
        if rows:
            among_asked = slice(len(asked), len(asked) + len(rows))
            asked_bias = bias[:, :, index_tensor(rows, device)]
            asked_attention.append(Attention(among_asked, key_slots, asked_bias))
        asked += [first_row + row for row in rows]
        first_row += bias.shape[2]
    return Batch(
        tokens=index_tensor([token for chunk in chunks for token in chunk.tokens], device),
        positions=index_tensor([depth for chunk in chunks for depth in chunk.positions], device),
        slots=index_tensor([slot for chunk in chunks for slot in chunk.new_slots], device),
        attention=attention,
        asked=index_tensor(asked, device),
        asked_attention=asked_attention,
    )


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


def _attention_groups(chunks: list[Chunk], keys_a_group: int) -> list[list[Chunk]]:
    groups: list[list[Chunk]] = []
    room = 0
    for chunk in chunks:
        if len(chunk.key_slots) > room:
            groups.append([])
            room = keys_a_group
        groups[-1].append(chunk)
        room -= len(chunk.key_slots)
    return groups


def _distances(group: list[Chunk]) -> NDArray[np.int32]:
    distances = np.full(np.sum([chunk.distances.shape for chunk in group], axis=0), -1, np.int32)
    row = key = 0
    for chunk in group:
        rows, keys = chunk.distances.shape
        distances[row : row + rows, key : key + keys] = chunk.distances
        row, key = row + rows, key + keys
    return distances
