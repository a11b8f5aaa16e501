"""transformers itself, one ask at a time, with no cache and no batch."""

import torch
from transformers import AutoModelForCausalLM


class Oracle:
    def __init__(self, folder):
        self.network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float).eval()

    def logits(self, tokens):
        with torch.inference_mode():
            return self.network(torch.tensor([tokens])).logits[0, -1]

    def largest_gap(self, asks, scores):
        gaps = []
        for ask, actual in zip(asks, scores, strict=True):
            expected = self.logits(ask.prompt + ask.answer)
            assert set(ask.candidates or [int(expected.argmax())]) <= set(actual)
            gaps += [abs(score - float(expected[token])) for token, score in actual.items()]
        return max(gaps)


def answer_all(backend, contexts, tokens_a_pass):
    while busy := [context for context in contexts if context.pending_tokens]:
        backend.run([(context, tokens_a_pass) for context in busy])
