"""BLOOM networks saved as SeqGPT is: fp16 `pytorch_model.bin`, byte-level BPE, and `[GEN]`.

`python -m tests.support.networks` trains the tiny model again, after a change to `examples`.
"""

import random
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import BloomConfig, BloomForCausalLM, PreTrainedTokenizerFast

from tests.support import examples
from tests.support.examples import TINY_MODEL

CACHE = Path(__file__).parents[2] / ".cache"
EOS, PAD = 2, 3
STEPS = 1500


def train_tokenizer(texts, size):
    """Splits as BLOOM's does: at spaces and sentence marks only, so `人物:` can be one token."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r" ?[^\s.,!?…。，、]+"), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=["<unk>", "<s>", "</s>", "<pad>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([text.replace("[GEN]", "") for text in texts], trainer)
    return tokenizer


def save(network, tokenizer, folder, dtype=torch.half):
    network.config.architectures = ["BloomForCausalLM"]
    network.config.save_pretrained(folder)
    torch.save(network.to(dtype).state_dict(), folder / "pytorch_model.bin")
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        unk_token="<unk>",
        bos_token="<s>",
        eos_token="</s>",
        pad_token="<pad>",
    ).save_pretrained(folder)
    return folder


def example_tokenizer():
    rng = random.Random(0)
    tokenizer = train_tokenizer([part for _ in range(2000) for part in examples.example(rng)], 720)
    tokenizer.add_special_tokens(["[GEN]"])
    return tokenizer


def config(tokenizer, **shape):
    shape = {"vocab_size": tokenizer.get_vocab_size()} | shape
    return BloomConfig(bos_token_id=1, eos_token_id=EOS, pad_token_id=PAD, **shape)


def random_bloom(folder, heads=6, dtype=torch.half):
    """Every weight is random, biases and norms too, so that a forgotten one shows."""
    torch.manual_seed(0)
    tokenizer = example_tokenizer()
    network = BloomForCausalLM(config(tokenizer, hidden_size=16 * heads, n_layer=3, n_head=heads))
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return save(network, tokenizer, folder, dtype)


def _train(tokenizer):
    torch.manual_seed(0)
    rng = random.Random(1)
    shape = {"hidden_size": 96, "n_layer": 3, "n_head": 8, "initializer_range": 0.05}
    network = BloomForCausalLM(config(tokenizer, **shape))
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 3e-3, total_steps=STEPS, pct_start=0.1, cycle_momentum=False
    )
    for _ in range(STEPS):
        pairs = [[tokenizer.encode(part).ids for part in examples.example(rng)] for _ in range(32)]
        pairs.sort(key=lambda pair: len(pair[0] + pair[1]))
        for similar in (pairs[:26], pairs[26:]):  # the few long ones would pad all the others
            _loss(network, similar).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return network


def _loss(network, pairs):
    def padded(rows, fill):
        width = max(map(len, rows))
        return torch.tensor([row + [fill] * (width - len(row)) for row in rows])

    tokens = padded([prompt + answer for prompt, answer in pairs], PAD)
    targets = padded([[-1] * (len(prompt) - 1) + [*answer, EOS] for prompt, answer in pairs], -1)
    hidden = network.transformer(tokens, use_cache=False).last_hidden_state[targets >= 0]
    logits = network.lm_head(hidden)
    return torch.nn.functional.cross_entropy(logits, targets[targets >= 0], reduction="sum") / 200


if __name__ == "__main__":
    save(_train(example_tokenizer()), example_tokenizer(), TINY_MODEL)
