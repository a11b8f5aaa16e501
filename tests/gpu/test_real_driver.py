"""The GPU probe and the stray button's rule on a real driver."""

from contextlib import closing

import pytest
import torch

from seqgpt.backends.device import gpu_uuid
from seqgpt_webui.diagnostics.gpu_watch import GpuWatch
from tests.support.faults import GB, bystander

HOLD_A_GB = f"import torch; held = torch.ones({GB}, dtype=torch.uint8, device='cuda')"


def our_gpu(watch):
    uuid = gpu_uuid(torch.device("cuda", 0))
    return next(gpu for gpu in watch.read(wait_s=60).gpus if gpu.is_named(uuid))


@pytest.fixture
def watch():
    with closing(GpuWatch()) as opened:
        yield opened


def test_the_probe_finds_the_models_gpu_and_sees_memory_taken(watch):
    before = our_gpu(watch)
    assert before.name
    with bystander(HOLD_A_GB):
        assert our_gpu(watch).memory_used_bytes >= before.memory_used_bytes + GB


def test_clearing_an_orphan_frees_its_memory_and_spares_a_colleague(watch, tmp_path):
    pytest.importorskip("supervisor")
    from seqgpt_supervisor.home import MARKER, Home
    from seqgpt_webui.diagnostics.strays import Strays, Target

    strays = Strays(Home(tmp_path))
    with bystander(HOLD_A_GB, {MARKER: str(tmp_path)}) as orphan, bystander(HOLD_A_GB) as colleague:
        found = {stray.pid: stray for stray in strays.preview(watch.read(wait_s=60))}
        assert (found[orphan.pid].kind, found[colleague.pid].kind) == ("orphan", "other")
        before = our_gpu(watch).memory_used_bytes
        assert strays.end([Target(orphan.pid, found[orphan.pid].started_at)]).ended == [orphan.pid]
        orphan.wait()
        assert our_gpu(watch).memory_used_bytes <= before - GB
        assert colleague.poll() is None
