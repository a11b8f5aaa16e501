"""How often the faster precisions give the label that full precision does, on real weights."""

from contextlib import ExitStack
from unittest import mock

import seqgpt
from benchmarks import dev_set
from benchmarks.backends import MODELS
from benchmarks.report import table
from seqgpt.backends.linear import pack_plain
from seqgpt.system.cpu import multiplies_bf16

SURE = 0.7


def _rounded_to_bf16(weight, bias):
    """The same roundings, for a CPU that lacks the instructions."""
    product = pack_plain(weight.bfloat16(), None if bias is None else bias.bfloat16())
    return lambda x: product(x.bfloat16().float()).bfloat16().float()


def run(folder, is_real):
    name, given = folder if is_real else MODELS[0], {}
    texts = [row["text"] for row in dev_set.rows()]
    texts += [text for own in dev_set.TOPICS for some in own.values() for text in some]
    with ExitStack() as stack:
        if not multiplies_bf16():
            stack.enter_context(
                mock.patch("seqgpt.loading.ways.multiplies_bf16", return_value=True)
            )
            stack.enter_context(mock.patch("seqgpt.backends.linear.pack_in_bf16", _rounded_to_bf16))
        for precision in ("full", "bf16", "int8"):
            with seqgpt.load(name, device="cpu", precision=precision) as model:
                given[precision] = [
                    a for own in dev_set.TOPICS for a in model.classify(texts, [*own])
                ]

    def same(answers, least):
        pairs = zip(given["full"], answers, strict=True)
        hits = [full.label == own.label for full, own in pairs if full.confidence >= least]
        return f"{sum(hits)} of {len(hits)}"

    table(
        f"Against full precision, on {name}",
        ("Precision", "Same label", f"Where full is {SURE:.0%} sure"),
        [(p, same(given[p], 0), same(given[p], SURE)) for p in ("bf16", "int8")],
    )
