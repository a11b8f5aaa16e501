"""How often the faster precisions give the label that full precision does, on real weights."""

from contextlib import ExitStack
from unittest import mock

import seqgpt
from benchmarks import dev_set
from benchmarks.backends import MODELS
from benchmarks.report import table
from seqgpt.backends.fused import arithmetic
from seqgpt.backends.fused.target import host
from seqgpt.system.cpu import multiplies_bf16
from tests.support.instructions import emulated

SURE = 0.7


def _pretend_bf16(stack):
    """The same arithmetic, far slower, for a CPU that lacks the instruction."""
    bf16 = arithmetic.Bf16(host())
    stack.enter_context(mock.patch("seqgpt.loading.ways.multiplies_bf16", return_value=True))
    stack.enter_context(mock.patch.object(arithmetic, "choose_arithmetic", return_value=bf16))
    stack.enter_context(emulated())


def run(folder, is_real):
    name, given = folder if is_real else MODELS[0], {}
    texts = [row["text"] for row in dev_set.rows()]
    texts += [text for own in dev_set.TOPICS for some in own.values() for text in some]
    for precision in ("full", "bf16", "int8"):
        with ExitStack() as stack:
            if precision == "bf16" and not multiplies_bf16():
                _pretend_bf16(stack)
            model = stack.enter_context(seqgpt.load(name, device="cpu", precision=precision))
            given[precision] = [a for own in dev_set.TOPICS for a in model.classify(texts, [*own])]

    def same(answers, least):
        pairs = zip(given["full"], answers, strict=True)
        hits = [full.label == own.label for full, own in pairs if full.confidence >= least]
        return f"{sum(hits)} of {len(hits)}"

    table(
        f"Against full precision, on {name}",
        ("Precision", "Same label", f"Where full is {SURE:.0%} sure"),
        [(p, same(given[p], 0), same(given[p], SURE)) for p in ("bf16", "int8")],
    )
