"""The model to measure: the real SeqGPT if it is cached, else a random network of its shape."""

import json
import random
import re

import torch
from tokenizers import Tokenizer
from transformers import BloomForCausalLM

from benchmarks.workload import cases
from seqgpt.loading.options import DEFAULT_MODEL
from seqgpt.loading.sources import cached
from tests.support import networks

VOCABULARY = 250_880


def model_folder():
    """The folder, and whether its weights are the real ones."""
    if real := cached(DEFAULT_MODEL):
        return real, True
    folder = networks.CACHE / "random-560m"
    if not folder.exists():
        torch.manual_seed(0)
        tokenizer = _tokenizer()
        shape = {"vocab_size": VOCABULARY, "hidden_size": 1024, "n_layer": 24, "n_head": 16}
        network = BloomForCausalLM(networks.config(tokenizer, **shape))
        networks.save(network, tokenizer, folder.with_name("unfinished-560m")).rename(folder)
    return folder, False


def _tokenizer():
    """A token is an English word or up to two Chinese characters. Random merges fill the rest."""
    samples = [case for kind in ("classify", "extract") for case in cases(kind, 400)]
    corpus = "输入: 分类: 抽取: 输出: ".join(
        f"{c.text} {c.answer} {'，'.join(c.names)}" for c in samples
    )
    words = re.findall(r" ?[A-Za-z]+|[\u4e00-\u9fff]{1,2}|.", corpus)
    data = json.loads(networks.train_tokenizer(words, 4000).to_str())

    vocabulary, rng = data["model"]["vocab"], random.Random(0)
    entries = list(vocabulary)[4:]
    while len(vocabulary) < VOCABULARY - 1:
        left, right = rng.choice(entries), rng.choice(entries[:2000])
        if len(left + right) <= 24 and left + right not in vocabulary:
            vocabulary[left + right] = len(vocabulary)
            data["model"]["merges"].append([left, right])
            entries.append(left + right)
    tokenizer = Tokenizer.from_str(json.dumps(data))
    tokenizer.add_special_tokens(["[GEN]"])
    return tokenizer
