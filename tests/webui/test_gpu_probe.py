"""The real pynvml on a stand-in library."""

import os
from contextlib import closing

import pytest

from seqgpt_webui.diagnostics.gpu_watch import GpuWatch
from tests.support.faults import GB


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
