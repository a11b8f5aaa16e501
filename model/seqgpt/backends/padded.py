"""Run rows of different lengths, each with a cache of its own, through a transformers model."""

import inspect
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.cache_utils import DynamicCache, EncoderDecoderCache

from seqgpt.backends.base import common_length
from seqgpt.backends.checkpoint import load_pretrained
from seqgpt.backends.device import gpu_dtype, return_freed_memory
from seqgpt.backends.linear import choose_packer, pack_layers
from seqgpt.backends.widened import load_widened
from seqgpt.decoding.steps import Scores
from seqgpt.decoding.vocabulary import Tokens

# Every row of a batch gets a copy of its cache, so this bounds the memory of a batch.
_MAX_BATCH_TOKENS = 4096
# Rows whose lengths are further apart than this would waste too much on padding.
_LENGTH_STEP = 32


@dataclass(frozen=True)
class Memory:
    """What one row leaves behind. Caches are [layers, 2, heads, tokens, head width]."""

    tokens: Tokens
    cache: Tensor
    encoded: Tensor | None = None  # seq2seq: [prompt, width]
    cross_cache: Tensor | None = None


@dataclass(frozen=True)
class Row:
    prompt: Tokens
    tokens: Tokens  # everything that the decoder reads
    memory: Memory | None
    # Position in `tokens`, the candidates for the token after it, and where their scores go.
    wanted: list[tuple[int, Tokens | None, Scores]]

    @cached_property
    def reused(self) -> int:
        """How many tokens come from the memory. Those that are asked about must run again."""
        known = common_length(self.memory.tokens, self.tokens) if self.memory else 0
        return min(known, len(self.tokens) - 1, *(position for position, _, _ in self.wanted))


class PaddedModel:
    def __init__(self, folder: Path, device: torch.device, *, packed: bool, fp32: bool) -> None:
        config = transformers.AutoConfig.from_pretrained(folder)
        self._is_seq2seq = bool(config.is_encoder_decoder)
        self._has_relative_positions = hasattr(config, "relative_attention_num_buckets")
        kind: Any = transformers.AutoModelForCausalLM
        if self._is_seq2seq:
            kind = transformers.AutoModelForSeq2SeqLM
        # T5 overflows in fp16. Causal models keep the precision they were saved in.
        is_halved = device.type == "cuda" and not self._is_seq2seq and not fp32
        if fp32 and device.type == "cpu":
            network = load_widened(kind, folder)
        else:
            network = load_pretrained(kind, folder, "auto" if is_halved else torch.float)
        if network.dtype == torch.bfloat16 and gpu_dtype(network.dtype, device) == torch.float:
            network = network.float()
        if packed and device.type == "cpu":
            pack_layers(network, choose_packer(torch.float, device).pack)
            return_freed_memory()
        self.network = network.to(device)
        self._accepts = set(inspect.signature(network.forward).parameters)
        # transformers is renaming this argument one model at a time.
        self._cache_name = "cache" if "cache" in self._accepts else "past_key_values"

    def opening(self, prompt: Tokens) -> Tokens:
        """What the decoder reads before the answer."""
        return (
            (self.network.generation_config.decoder_start_token_id,) if self._is_seq2seq else prompt
        )

    def run(self, rows: list[Row], *, remember: bool = True) -> list[Memory]:
        """Fill in every row's scores, and return each row's memory if it is to be remembered."""
        alike = defaultdict(list)
        for number, row in enumerate(rows):
            fresh_step = (len(row.tokens) - row.reused) // _LENGTH_STEP
            prompt_step = -1 if row.memory else len(row.prompt) // _LENGTH_STEP
            # A seq2seq decoder takes no positions, so only relative ones allow a padded cache.
            reused = 0 if self._has_relative_positions else row.reused
            alike[(reused, prompt_step) if self._is_seq2seq else fresh_step].append(number)
        memories: dict[int, Memory] = {}
        for numbers in alike.values():
            longest = max(len(rows[n].prompt) + len(rows[n].tokens) for n in numbers)
            size = max(1, _MAX_BATCH_TOKENS // longest)
            for start in range(0, len(numbers), size):
                batch = numbers[start : start + size]
                left = self._run_batch([rows[n] for n in batch], remember=remember)
                memories.update(zip(batch, left, strict=False))
        return [memories[number] for number in sorted(memories)]

    def _run_batch(self, rows: list[Row], *, remember: bool) -> list[Memory]:
        past = max(row.reused for row in rows)
        fresh, fresh_mask = self._pad_tokens([row.tokens[row.reused :] for row in rows])
        cache = _stack(
            [row.memory.cache[..., : row.reused, :] if row.memory else None for row in rows],
            left=True,
        )
        columns = sorted({p - row.reused for row in rows for p, _, _ in row.wanted}) or [0]
        past_mask = self._pad_tokens([row.tokens[: row.reused] for row in rows])[1].flip(1)
        mask = torch.cat([past_mask, fresh_mask], 1)
        encoded = cross = None
        if self._is_seq2seq:
            logits, encoded, cross = self._decode(rows, fresh, mask, cache)
            logits = logits[:, columns]
        else:
            logits = self._continue(fresh, mask, cache, columns)

        for row, row_logits in zip(rows, logits.float().cpu(), strict=True):
            for position, candidates, scores in row.wanted:
                line = row_logits[columns.index(position - row.reused)]
                tokens = list(candidates) if candidates is not None else [int(line.argmax())]
                scores.update(zip(tokens, line[tokens].tolist(), strict=True))
        if not remember:
            return []

        caches = _unstack(cache)
        crosses = _unstack(cross) if cross is not None and not rows[0].memory else None
        memories = []
        for n, row in enumerate(rows):
            first, size = past - row.reused, len(row.prompt)
            own = caches[n, ..., first : first + len(row.tokens), :].clone()
            if crosses is not None and encoded is not None:
                source = encoded[n, :size].clone(), crosses[n, ..., :size, :].clone()
                memories.append(Memory(row.tokens, own, *source))
            elif row.memory:
                memories.append(Memory(row.tokens, own, row.memory.encoded, row.memory.cross_cache))
            else:
                memories.append(Memory(row.tokens, own))
        return memories

    def _continue(
        self, fresh: Tensor, mask: Tensor, cache: DynamicCache, columns: list[int]
    ) -> Tensor:
        extra: dict[str, Any] = {self._cache_name: cache}
        if "position_ids" in self._accepts:
            extra["position_ids"] = (mask.cumsum(1) - 1).clamp(min=0)[:, -fresh.shape[1] :]
        if "logits_to_keep" in self._accepts:
            extra["logits_to_keep"] = torch.tensor(columns, device=fresh.device)
        logits: Tensor = self.network(
            input_ids=fresh, attention_mask=mask, use_cache=True, **extra
        ).logits
        return logits if "logits_to_keep" in extra else logits[:, columns]

    def _decode(
        self, rows: list[Row], fresh: Tensor, fresh_mask: Tensor, cache: DynamicCache
    ) -> tuple[Tensor, Tensor, DynamicCache]:
        prompts, mask = self._pad_tokens([row.prompt for row in rows])
        known = [
            row.memory.encoded for row in rows if row.memory and row.memory.encoded is not None
        ]
        if known:
            encoded = torch.nn.utils.rnn.pad_sequence(known, batch_first=True)
        else:
            encoded = self.network.get_encoder()(input_ids=prompts, attention_mask=mask)[0]
        cross = _stack([row.memory.cross_cache if row.memory else None for row in rows], left=False)
        logits = self.network(
            encoder_outputs=(encoded,),
            attention_mask=mask,
            decoder_input_ids=fresh,
            decoder_attention_mask=fresh_mask,
            use_cache=True,
            **{self._cache_name: EncoderDecoderCache(cache, cross)},
        ).logits
        return logits, encoded, cross

    def _pad_tokens(self, rows: list[Tokens]) -> tuple[Tensor, Tensor]:
        """Tokens padded on the right, and a mask of the real ones."""
        width, device = max(map(len, rows)), self.network.device
        padded = [row + (-1,) * (width - len(row)) for row in rows]
        tokens = torch.tensor(padded, dtype=torch.long, device=device)
        return tokens.clamp(min=0), (tokens >= 0).long()


def _stack(caches: list[Tensor | None], *, left: bool) -> DynamicCache:
    stacked = DynamicCache()
    present = [cache for cache in caches if cache is not None and cache.shape[3]]
    if present:
        layers, _, heads, _, head_width = present[0].shape
        size = max(cache.shape[3] for cache in present)
        block = present[0].new_zeros(layers, 2, len(caches), heads, size, head_width)
        for n, cache in enumerate(caches):
            if cache is not None:
                first = size - cache.shape[3] if left else 0
                block[:, :, n, :, first : first + cache.shape[3]] = cache
        for number, (keys, values) in enumerate(block):
            stacked.update(keys, values, number)
    return stacked


def _unstack(cache: Any) -> Tensor:
    """[rows, layers, 2, heads, tokens, head width]"""
    tensors = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
    return torch.unflatten(torch.stack(tensors, dim=1), 1, (-1, 2))
