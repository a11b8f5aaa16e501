"""Only processes that these tests start are ever signalled."""

import os

import pytest

from seqgpt_supervisor.home import MARKER, Home
from seqgpt_webui.diagnostics.gpu import Gpu, GpuProcess, GpuReport
from seqgpt_webui.diagnostics.strays import Cleared, Evidence, Strays, Target, sort_process
from tests.support.faults import bystander

FOREIGN_PID = 5_000_000  # above any pid that Linux gives


@pytest.fixture
def device(tmp_path):
    return tmp_path / "nvidia0"


@pytest.fixture
def strays(tmp_path, device):
    return Strays(Home(tmp_path), device_prefix=str(device))


def listing(*pids):
    return GpuReport("ok", [Gpu(0, processes=[GpuProcess(pid, 100) for pid in pids])])


def target(stray):
    return Target(stray.pid, stray.started_at)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"is_marked": True}, ("orphan", True)),
        ({"is_marked": True, "is_in_service": True}, ("live", False)),
        ({"is_marked": True, "is_ancestor": True}, ("orphan", False)),
        ({"is_marked": True, "is_same_user": False}, ("unidentifiable", False)),
        ({"holds_device": True}, ("other", True)),
        ({"holds_device": True, "name": "Xorg"}, ("other", False)),
        ({"holds_device": True, "name": "nvidia-cuda-mps"}, ("other", False)),
        ({"holds_device": None, "is_same_user": False}, ("other", False)),
        ({}, ("unidentifiable", False)),
    ],
)
def test_sorting(changes, expected):
    plain = Evidence("python", True, False, False, False, False)
    assert sort_process(Evidence(**vars(plain) | changes)) == expected


@pytest.mark.long
def test_preview_then_term_then_kill(strays, device, tmp_path):
    ignores_term = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    with (
        bystander(ignores_term, {MARKER: str(tmp_path)}) as orphan,
        bystander(f"held = open({str(device)!r}, 'w')") as colleague,
        bystander(env={MARKER: "/another/home"}) as innocent,
    ):
        found = strays.preview(listing(colleague.pid, innocent.pid, FOREIGN_PID))
        assert {stray.pid: (stray.kind, stray.may_end) for stray in found} == {
            orphan.pid: ("orphan", True),
            colleague.pid: ("other", True),
            innocent.pid: ("unidentifiable", False),
            FOREIGN_PID: ("unidentifiable", False),
        }
        cleared = strays.end([target(stray) for stray in found])
        assert cleared == Cleared([orphan.pid, colleague.pid], [], [innocent.pid, FOREIGN_PID])
        assert (orphan.wait(), colleague.wait(), innocent.poll()) == (-9, -15, None)


def test_a_reused_pid_is_not_signalled(strays, tmp_path):
    with bystander(env={MARKER: str(tmp_path)}) as orphan:
        (found,) = strays.preview(None)
        assert strays.end([Target(found.pid, found.started_at - 1)]).refused == [orphan.pid]
        assert orphan.poll() is None


def test_this_process_is_protected_even_with_the_device_open(strays, device):
    with device.open("w"):
        assert [(stray.pid, stray.may_end) for stray in strays.preview(None)] == [
            (os.getpid(), False)
        ]
