"""Our engine beside the makers' recipe and CTranslate2, each in a process of its own, in turns."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from statistics import median

import torch

from benchmarks import contenders
from benchmarks.report import peak_memory_gb, spread, table
from benchmarks.workload import cases
from seqgpt.loading.loader import load_format
from tests.support.networks import CACHE

_contender = None


def run(folder, is_real, rows):
    specs = {"ours": (contenders.Ours,), "recipe": (contenders.Recipe,)}
    if not torch.cuda.is_available():
        specs |= {"ours int8": (contenders.Ours, "int8"), "products alone": (contenders.Products,)}
        if find_spec("ctranslate2"):
            converted = _convert(folder)
            for kind in ("float32", "int8"):
                specs[f"CTranslate2 {kind}"] = (contenders.CTranslate2, converted, kind)
    singles = [name for name in specs if name != "products alone"]
    bulk = [name for name in specs if name in ("ours", "products alone", "CTranslate2 float32")]
    distinct = {case.text: case for case in cases("classify", 2 * rows, fillers=(0, 3), seed=1)}
    mixed = list(distinct.values())[:rows]  # a repeated text would cost our engine nothing
    if torch.cuda.is_available():
        bulk.append("recipe")

    with ExitStack() as stack:
        pools = {}
        for name, (kind, *extra) in specs.items():
            pools[name] = stack.enter_context(
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            )
            pools[name].submit(_load, kind, folder, not is_real, *extra).result()
        sizer = contenders.Contender(load_format(folder), False)
        for title, names, batches in (
            ("Classify, 4 labels", singles, [[case] for case in cases("classify", 16)]),
            ("Extract, 4 fields", singles, [[case] for case in cases("extract", 8)]),
            (f"{rows} rows of mixed length", bulk, [mixed[: rows // 2], mixed[rows // 2 :]]),
        ):
            _compare(title, {name: pools[name] for name in names}, batches, sizer)
        peaks = [
            (name, f"{pool.submit(peak_memory_gb).result():.2f}") for name, pool in pools.items()
        ]
        table("Peak memory", ("Engine", "GB"), peaks)


def _compare(title, pools, batches, sizer):
    times = {name: [] for name in pools}
    for batch in batches:
        for name, pool in pools.items():
            time.sleep(0.2)  # the last engine's threads spin for a moment
            times[name].append(pool.submit(_time_ms, batch).result() / len(batch))
    everything = [case for batch in batches for case in batch]
    prompt, answer = (median(len(f(c)) for c in everything) for f in (sizer.prompt, sizer.known))
    table(
        f"{title}: median {prompt:g} prompt and {answer:g} answer tokens",
        ("Engine", "ms a text: median (least to most)", "Times ours"),
        [
            (name, spread(ms), f"{median(ms) / median(times['ours']):.2f}")
            for name, ms in times.items()
        ],
    )


def _load(kind, *arguments):
    global _contender
    _contender = kind(*arguments)
    _contender.answer(cases("classify", 1, seed=9))


def _time_ms(batch):
    started_s = time.perf_counter()
    answers = _contender.answer(batch)
    elapsed_ms = (time.perf_counter() - started_s) * 1000
    if _contender.replays and answers and answers != [case.answer for case in batch]:
        raise RuntimeError(f"{type(_contender).__name__} did not replay the answers: {answers[:2]}")
    return elapsed_ms


def _convert(folder):
    from ctranslate2.converters import TransformersConverter

    converted = CACHE / f"ct2-{folder.name}"
    if not (converted / "model.bin").exists():
        TransformersConverter(str(folder)).convert(
            str(converted), quantization="float16", force=True
        )
    return converted
