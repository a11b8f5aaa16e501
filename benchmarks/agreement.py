"""How often the faster precisions give the label that full precision does, on real weights."""

from unittest import mock

import seqgpt
from benchmarks import dev_set
from benchmarks.backends import MODELS
from benchmarks.report import table


def run(folder, is_real):
    name, given = folder if is_real else MODELS[0], {}
    topics = [label for own in dev_set.TOPICS for label in own]
    texts = [row["text"] for row in dev_set.rows()]
    texts += [text for own in dev_set.TOPICS for some in own.values() for text in some]
    # Emulated bf16 is slow, and rounds as the instructions do.
    with mock.patch("seqgpt.loading.ways.multiplies_bf16", return_value=True):
        for precision in ("full", "bf16", "int8"):
            with seqgpt.load(name, device="cpu", precision=precision) as model:
                answers = (
                    a for own in (topics[:5], topics[5:]) for a in model.classify(texts, own)
                )
                given[precision] = [answer.label for answer in answers]
    full = given.pop("full")
    rows = [
        (precision, f"{sum(a == b for a, b in zip(full, own, strict=True))} of {len(full)}")
        for precision, own in given.items()
    ]
    table(f"Against full precision, on {name}", ("Precision", "Same label"), rows)
