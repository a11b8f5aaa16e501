"""What `--backend auto` gains over `--backend plain`, on real weights and real tokenizers."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from statistics import median

from benchmarks.report import spread, table
from benchmarks.workload import cases
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import FALLBACK_MODEL, Options
from seqgpt.model import Model

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", FALLBACK_MODEL)

_model = None


def run():
    for name in MODELS:
        with ExitStack() as stack:
            pools = []
            for backend in ("auto", "plain"):
                pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
                pools.append(stack.enter_context(pool))
                pool.submit(_load, name, backend).result()
            rows = [_compare(pools, "classify", 24), _compare(pools, "extract", 6)]
        header = ("Task", "auto, ms", "plain, ms", "Times", "Same answer", "Largest gap in a score")
        table(f"Backends on {name}", header, rows)


def _load(name, backend):
    global _model
    _model = Model(load_engine(Options(name, backend=backend, cache_entries=0)))


def _answer(case):
    started_s = time.perf_counter()
    result = getattr(_model, case.kind)(case.text, case.names)
    elapsed_ms = (time.perf_counter() - started_s) * 1000
    if case.kind == "classify":
        return elapsed_ms, result.scores
    return elapsed_ms, {(span.field, span.start, span.end): span.score for span in result.spans}


def _compare(pools, kind, count):
    times, answers = ([], []), ([], [])
    for case in cases(kind, 2 * count)[1::2]:  # the English ones
        for pool, taken, given in zip(pools, times, answers, strict=True):
            time.sleep(0.2)  # the other engine's threads spin for a moment
            elapsed_ms, answer = pool.submit(_answer, case).result()
            taken.append(elapsed_ms)
            given.append(answer)
    same = [
        (ours, plain) for ours, plain in zip(*answers, strict=True) if list(ours) == list(plain)
    ]
    gap = max((abs(ours[key] - plain[key]) for ours, plain in same for key in ours), default=0)
    ratio = median(times[1]) / median(times[0])
    return kind, *map(spread, times), f"{ratio:.2f}", f"{len(same)} of {count}", f"{gap:.0e}"
