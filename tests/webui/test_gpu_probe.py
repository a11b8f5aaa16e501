"""The real pynvml on a stand-in library."""

import os
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from seqgpt_webui.diagnostics.facts import Facts
from seqgpt_webui.diagnostics.gpu_rules import gpu_driver, gpu_memory, holdings
from seqgpt_webui.diagnostics.gpu_watch import GpuWatch
from seqgpt_webui.diagnostics.strays import doubt
from tests.support.faults import GB
from tests.webui.test_verdict import sample

HOST_PID = 5_000_000  # above any pid that Linux gives here


@pytest.fixture
def read(nvml, monkeypatch):
    def read_with(**figures):
        nvml.set(**figures)
        for name, value in nvml.env.items():
            monkeypatch.setenv(name, value)
        with closing(GpuWatch()) as watch:
            return watch.read(wait_s=30)

    return read_with


def test_figures(read):
    report = read(
        busy=37, celsius=61, milliwatts=70_500, throttle=4, pid0=os.getpid(), bytes0=GB, unlisted=GB
    )
    (gpu,) = report.gpus
    assert (gpu.name, gpu.busy_share, gpu.temperature_c, gpu.power_w) == (
        "Fake GPU",
        0.37,
        61,
        70.5,
    )
    assert gpu.throttled_by == ["power"]
    assert gpu.memory_split({os.getpid()}) == {"ours": GB, "others": 0, "unaccounted": GB}


def test_a_name_that_is_no_text_as_under_wsl_costs_only_the_name(read):
    (gpu,) = read(garbled_name=1, busy=37).gpus
    assert (gpu.name, gpu.busy_share) == (None, 0.37)


def test_a_missing_reading_is_never_zero(read):
    (gpu,) = read(pid0=os.getpid(), unlisted=GB).gpus
    assert (gpu.busy_share, gpu.temperature_c, gpu.power_w, gpu.power_limit_w) == (None,) * 4
    assert gpu.memory_split({os.getpid()}) == {"ours": None, "others": None, "unaccounted": GB}


@pytest.mark.parametrize(
    ("figures", "state"),
    [
        ({"count": 0}, "no_gpu"),
        ({"init_error": 9}, "no_driver"),
        ({"init_error": 4}, "no_permission"),
        ({"init_error": 18}, "mismatch"),
        ({"crash": 1}, "failed"),
    ],
)
def test_states(read, figures, state):
    assert read(**figures).state == state


def test_a_lost_gpu_keeps_its_row(read):
    assert [gpu.is_lost for gpu in read(handle_error=15, count=2).gpus] == [True, True]


def facts_of(report, uuid, held_bytes):
    """As the sampler makes them, for a worker with the pid 7."""
    taken = sample(1000, model={"gpu_uuid": uuid}, load={"gpu_bytes": held_bytes})
    host = replace(taken.host, ours=[SimpleNamespace(pid=7)])
    return Facts([replace(taken, host=host, gpu=report.with_holdings(holdings(taken.worker)))])


@pytest.mark.parametrize(
    ("figures", "ours_others_unaccounted"),
    [
        ({"pid0": HOST_PID, "bytes0": 5 * GB}, (5 * GB, 0, 0)),
        (
            {"pid0": HOST_PID, "bytes0": 9 * GB, "pid1": HOST_PID + 1, "bytes1": 5 * GB},
            (5 * GB, 9 * GB, 0),
        ),
        ({"unlisted": 5 * GB}, (4 * GB, 0, GB)),
        ({"pid0": HOST_PID, "bytes0": 9 * GB}, (None, None, 0)),
    ],
)
def test_in_a_container_our_memory_is_not_somebody_elses(read, figures, ours_others_unaccounted):
    (gpu,) = facts_of(read(**figures), "GPU-fake", 4 * GB).now.gpu.gpus
    assert tuple(gpu.memory_split({7}).values()) == ours_others_unaccounted


def test_in_a_container_a_gpu_that_we_fill_is_not_blamed_on_strays(read):
    facts = facts_of(read(pid0=HOST_PID, bytes0=15 * GB), "GPU-fake", 14 * GB)
    assert "--batch-tokens" in gpu_memory(facts).action


def test_under_mig_each_instance_is_read_and_nothing_is_a_fault(read):
    report = read(mig=1, busy=50, celsius=61, total=10 * GB, pid0=HOST_PID, bytes0=int(9.5 * GB))
    assert [(g.label, g.busy_share, g.temperature_c, g.memory_share) for g in report.gpus] == [
        ("0/0", None, 61, 0),
        ("0/2", None, 61, 0.95),
    ]
    on_idle, on_used = (facts_of(report, uuid, None) for uuid in ("GPU-idle", "GPU-used"))
    assert (gpu_driver(on_idle), gpu_memory(on_idle), doubt(report)) == (None, None, "")
    assert "GPU 0/2 has 9.5 GB of 10.0 GB" in gpu_memory(on_used).evidence
