"""How often int8 answers as full precision does, on trained weights."""

import random

import seqgpt
from benchmarks.report import table
from tests.support import examples, networks


def run(folder, is_real):
    folder = folder if is_real else networks.tiny_seqgpt()
    rng = random.Random(5)
    asked = {
        "classify": [examples.classification(rng)[:2] for _ in range(500)],
        "extract": [examples.extraction(rng)[:2] for _ in range(500)],
    }
    results = []
    for precision in ("full", "int8"):
        with seqgpt.load(folder, device="cpu", precision=precision) as model:
            results.append({k: [getattr(model, k)(*pair) for pair in v] for k, v in asked.items()})

    def answer(result):
        return (
            result.label
            if result.kind == "classify"
            else [(s.field, s.start, s.end) for s in result.spans]
        )

    rows = []
    for kind in asked:
        same = [answer(a) == answer(b) for a, b in zip(*(r[kind] for r in results), strict=True)]
        rows.append((kind, f"{sum(same)} of {len(same)}"))
    table(f"int8 against full precision, on {folder.name}", ("Task", "Same answer"), rows)
