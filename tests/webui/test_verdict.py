"""Rules whose faults cannot be brought about without a GPU, a quota or swap."""

from dataclasses import replace

import pytest

from seqgpt.engine.request import Timing
from seqgpt.engine.status import Baseline, Load, ModelInfo
from seqgpt.serving.protocol import Record, Status
from seqgpt.wording import messages
from seqgpt_supervisor.rpc import WORKER, Program
from seqgpt_webui.diagnostics.facts import Facts, Running, Sample
from seqgpt_webui.diagnostics.gpu import Gpu, GpuReport
from seqgpt_webui.diagnostics.host import Cpu, Host, Memory
from seqgpt_webui.diagnostics.latency import Percentiles
from seqgpt_webui.diagnostics.verdict import diagnose

NOW = 1000.0
MODEL = ModelInfo("m", "tuned", "cuda:0", "fp16", "fast", 2, 1024, True, gpu_uuid="GPU-a")


def sample(at, *, cpu=None, memory=None, load=None, gpu=None, model=None, state="ok"):
    host = Host(
        replace(Cpu(2, None, 0.1, 0.05, 0.05, None), **cpu or {}),
        replace(Memory(False, 100, 40, 10, 0, 0.0, 0), **memory or {}),
        [],
    )
    worker = Status(
        "ready",
        pid=7,
        model=replace(MODEL, **model or {}),
        load=replace(Load(0, 0, 0, 0.0, 72, 0, 0, 0, 0), **load or {}),
        baseline=Baseline(50, 200),
    )
    card = replace(Gpu(0, "Card", "GPU-a", False, 0.5, 10, 100), **gpu or {})
    report = GpuReport(state, [card] if state == "ok" else [])
    return Sample(at, host, worker, {WORKER: Program(WORKER, "RUNNING", 7, 0)}, report, 1.0)


def causes(records=(), trips=(), **changes):
    samples = [sample(NOW - 30), *(sample(NOW - ago, **changes) for ago in (4, 2, 0))]
    return [finding.cause for finding in diagnose(Facts(samples, records, round_trips=trips))]


def took(queue, generate, chars=50, **more):
    timing = Timing(queue, 0, generate, 0, queue + generate)
    return [Record("id", NOW - 1, "classify", "click", 1, chars, "ok", timing, **more)]


ON_CPU = {"gpu_uuid": None, "device": "cpu"}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["healthy"]),
        ({"state": "no_permission"}, ["healthy"]),
        ({"gpu": {"busy_share": 1.0}, "load": {"waiting": 3}}, ["gpu_saturated"]),
        ({"gpu": {"busy_share": 1.0, "throttled_by": ["heat"]}}, ["gpu_saturated"]),
        ({"gpu": {"busy_share": 1.0}, "load": {"waiting": 1, "jobs": 2}}, ["healthy"]),
        ({"gpu": {"busy_share": None, "memory_used_bytes": None}}, ["healthy"]),
        ({"gpu": {"is_lost": True}}, ["gpu_driver"]),
        ({"load": {"out_of_memory": 2}}, ["gpu_memory"]),
        ({"load": {"out_of_memory": 2}, "model": ON_CPU, "state": "no_gpu"}, ["memory_pressure"]),
        (
            {
                "gpu": {"memory_used_bytes": 99},
                "model": ON_CPU | {"cpu_reason": messages.GPU_FULL()},
            },
            ["gpu_memory", "gpu_unused"],
        ),
        (
            {
                "gpu": {"memory_used_bytes": 99},
                "model": ON_CPU | {"cpu_reason": messages.CPU_CHOSEN()},
            },
            ["healthy"],
        ),
        ({"cpu": {"throttled_share": 0.9}}, ["cpu_bound"]),
        (
            {"cpu": {"busy_share": 1.0, "our_share": 0.98}, "gpu": {"busy_share": 0.05}},
            ["cpu_bound"],
        ),
        ({"cpu": {"busy_share": 1.0, "our_share": 0.98}, "model": ON_CPU}, ["healthy"]),
        ({"memory": {"swapped_bytes_per_s": 5e7}}, ["memory_pressure"]),
        ({"memory": {"oom_kills": 1}}, ["memory_pressure"]),
        ({"load": {"running": 1, "stalled_s": 16}}, ["worker_hung"]),
        ({"records": took(0, 6000, hit_token_limit=True)}, ["long_inputs"]),
        ({"records": took(0, 6000), "model": ON_CPU}, ["cpu_bound"]),
        ({"records": [replace(took(0, 1)[0], outcome="internal_error")] * 3}, ["service_down"]),
        ({"records": took(8000, 200)}, ["queue_backlog"]),
        ({"records": took(250, 200), "load": {"jobs": 2}}, ["healthy"]),
        ({"trips": [(NOW - 2, 900), (NOW - 1, 900)]}, ["network"]),
        ({"trips": [(NOW - 2, 900), (NOW - 1, 900)], "records": took(0, 900)}, ["healthy"]),
    ],
)
def test_causes(changes, expected):
    assert causes(**changes) == expected


def test_a_slow_answer_of_a_remote_engine_is_not_put_down_to_this_machine():
    assert causes(took(0, 60_000), model={**ON_CPU, "backend": "remote"}) == ["path_slow"]


def test_one_sample_raises_no_alarm():
    spike = sample(NOW, cpu={"busy_share": 1.0, "others_share": 1.0})
    assert diagnose(Facts([sample(NOW - 4), sample(NOW - 2), spike]))[0].cause == "healthy"


def test_percentiles():
    assert Percentiles.of(range(100, 0, -1)) == Percentiles(50, 90, 99)
    assert Percentiles.of([]) == Percentiles(None, None, None)


def test_a_file_job_that_slows_clicks_is_named_and_one_that_does_not_is_left_alone():
    job = Running("A file job", "abc", 50, model_share=0.8, job="1234", rows=9, rows_done=1)
    samples = [sample(NOW - ago, load={"jobs": 1}) for ago in (4, 2, 0)]
    (slow,), (fine,) = (diagnose(Facts(samples, took(ms, 200), work=[job])) for ms in (200, 20))
    assert ("job 1234" in slow.evidence, "Pause" in slow.action, fine.cause) == (
        True,
        True,
        "healthy",
    )
