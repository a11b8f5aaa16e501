"""Our engine beside the makers' recipe and its peers, each in a process of its own, in turns."""

import time
from contextlib import ExitStack
from importlib.util import find_spec
from operator import truediv
from statistics import median

import torch

from benchmarks import contenders, exported
from benchmarks.report import new_process, peak_memory_gb, spread, table
from benchmarks.workload import cases
from seqgpt.loading.loader import load_format
from seqgpt.system.cpu import multiplies_bf16
from tests.support.networks import CACHE

_contender = None


def run(folder, is_real, rows):
    """Full precision and the reduced ones are compared apart, since all would need 30 GB."""
    full = {"ours": (contenders.Ours,), "recipe": (contenders.Recipe,)}
    if torch.cuda.is_available():
        return _run_together(full, folder, is_real, rows)
    reduced = {"ours bf16": (contenders.Ours, "bf16")} if multiplies_bf16() else {}
    reduced |= {"ours int8": (contenders.Ours, "int8"), "ours": full["ours"]}
    peers = exported.contenders(folder)
    if find_spec("ctranslate2"):
        for name, kind in (("f32", "float32"), ("int8", "int8")):
            peers[f"CTranslate2 {name}"] = (contenders.CTranslate2, _convert(folder), kind)
    for name, spec in peers.items():
        (full if name.endswith("f32") else reduced)[name] = spec
    _run_together(full, folder, is_real, rows)
    return _run_together(reduced, folder, is_real, rows)


def _run_together(specs, folder, is_real, rows):
    bulk = [name for name in specs if name != "recipe" or torch.cuda.is_available()]
    distinct = {case.text: case for case in cases("classify", 2 * rows, fillers=(0, 3), seed=1)}
    mixed = list(distinct.values())[:rows]  # a repeated text would cost our engine nothing
    with ExitStack() as stack:
        pools = {}
        for name, (kind, *extra) in specs.items():
            with new_process() as first:  # a first start converts or self-tests, at a higher peak
                first.submit(_load, kind, folder, not is_real, *extra).result()
            pools[name] = stack.enter_context(new_process())
            pools[name].submit(_load, kind, folder, not is_real, *extra).result()
        sizer = contenders.Contender(load_format(folder), False)
        for title, names, batches in (
            ("Classify, 4 labels", specs, [[case] for case in cases("classify", 32)]),
            ("Extract, 4 fields", specs, [[case] for case in cases("extract", 6)]),
            ("Extract, 3 of them absent", specs, [[c] for c in cases("extract", 4, absent=3)]),
            (f"{rows} rows of mixed length", bulk, [mixed]),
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

    def ratio(name):
        """A peer against ours in its precision, and ours against full. Drift cancels by text."""
        same_precision = f"ours {name.split()[-1]}"
        is_peer = name != same_precision and same_precision in times
        return median(map(truediv, times[name], times[same_precision if is_peer else "ours"]))

    table(
        f"{title}: median {prompt:g} prompt and {answer:g} answer tokens",
        ("Engine", "ms a text: median (least to most)", "Times ours"),
        [(name, spread(ms), f"{ratio(name):.2f}") for name, ms in times.items()],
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
