"""Llama-family decoders: transformers' own layers, with our attention and our products."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from seqgpt.backends.batch import Batch, attend, make_batch
from seqgpt.backends.checkpoint import load_pretrained, read_tensors
from seqgpt.backends.device import return_freed_memory
from seqgpt.backends.linear import choose_packer, pack_layers, pack_together
from seqgpt.backends.network import Network
from seqgpt.backends.token_tree import Chunk

# The other kinds change with the longest text of a pass, so one text would affect its neighbours.
_FIXED_ROTATIONS = ("default", "linear", "llama3", "yarn")
_SEQGPT_WEIGHTS = 300e6  # of its layers
_ATTENTION = "seqgpt_token_tree"


def unproven_setting(folder: Path) -> str | None:
    """The entry of a family member's configuration that this network would get wrong."""
    config: Any = transformers.AutoConfig.from_pretrained(folder)
    rotation = config.rope_parameters
    # Hunyuan calls its rotation dynamic, but with an alpha it is fixed.
    has_alpha = config.model_type == "hunyuan_v1_dense" and rotation.get("alpha")
    fixed = (*_FIXED_ROTATIONS, "dynamic") if has_alpha else _FIXED_ROTATIONS
    if rotation["rope_type"] not in fixed:
        return f"rope_type={rotation['rope_type']}"
    if set(getattr(config, "layer_types", None) or ()) - {"full_attention"}:
        return "sliding_window"
    return "quantization_config" if getattr(config, "quantization_config", None) else None


class Llama(Network):
    def __init__(self, folder: Path, device: torch.device, precision: str = "full") -> None:
        stored = max(read_tensors(folder, "").values(), key=Tensor.numel).dtype
        self.device = device
        products = choose_packer(stored, device, precision)
        self.dtype, self.precision, pack = products.dtype, products.precision, products.pack
        network = load_pretrained(
            transformers.AutoModelForCausalLM, folder, stored, attn_implementation=_ATTENTION
        )
        table_dtype = self.dtype if device.type == "cuda" else stored
        embeddings, head = network.model.embed_tokens.weight, network.lm_head.weight
        self._embeddings = self.head = embeddings.to(device, table_dtype, copy=True)
        if head is not embeddings:
            self.head = head.to(device, table_dtype, copy=True)

        self._body = network.model
        attention = self._body.layers[0].self_attn
        self.depth, self.cache_width = len(self._body.layers), 2 * attention.k_proj.out_features
        del self._body.embed_tokens, network, embeddings, head
        # These layers cost a fixed time a pass, which a small network has to spread wider.
        weights = sum(weight.numel() for weight in self._body.parameters())
        self.tokens_a_thread *= min(3, max(1, round(_SEQGPT_WEIGHTS / weights)))
        for layer in self._body.layers:
            attention = layer.self_attn
            pack_together([attention.q_proj, attention.k_proj, attention.v_proj], pack)
            pack_together([layer.mlp.gate_proj, layer.mlp.up_proj], pack)
        pack_layers(self._body, pack)
        for norm in self._body.parameters():  # not the buffers: rotations stay in fp32
            norm.data = norm.data.to(self.dtype, copy=True)
        self._body.to(device)
        return_freed_memory()

    def forward(self, chunks: list[Chunk], cache: Tensor) -> Tensor:
        batch = make_batch(chunks, self.device, self._bias)
        hidden: Tensor = self._body(
            inputs_embeds=self._embeddings[batch.tokens].to(self.dtype)[None],
            position_ids=batch.positions[None],
            use_cache=False,
            tree_pass=(batch, cache),
        ).last_hidden_state
        return hidden[0, batch.asked]

    def _bias(self, distances: Tensor) -> Tensor:
        return torch.where(distances < 0, -torch.inf, 0.0)[None, None].to(self.dtype)


def _attention(
    layer: Any,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    *_: object,
    tree_pass: tuple[Batch, Tensor],
    **__: object,
) -> tuple[Tensor, None]:
    """transformers gives [1, heads, tokens, head width], and takes the tokens before the heads."""
    batch, cache = tree_pass[0], tree_pass[1][layer.layer_idx]
    cache.index_copy_(0, batch.slots, torch.cat([keys[0], values[0]]).transpose(0, 1).flatten(1))
    return attend(queries[0].transpose(0, 1), cache, batch.attention)[None], None


transformers.AttentionInterface.register(_ATTENTION, _attention)
