"""The self-test, with kernels that are broken on purpose."""

import shutil
from contextlib import closing

import pytest
import torch

from seqgpt.backends import bloom_weights, device
from seqgpt.backends.bloom_weights import alibi_slopes
from seqgpt.backends.network import Network
from seqgpt.errors import LoadError
from seqgpt.loading import self_test, ways
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.model import Model


@pytest.fixture
def start(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def started(folder=tiny_folder, always_compare=False, **options):
        options = Options(str(folder), device="cpu", **options)
        with closing(load_engine(options, always_compare=always_compare)) as engine:
            return engine.info, Model(engine).extract("Ship it to Oslo", "city").values("city")

    return started


@pytest.fixture
def comparisons(monkeypatch):
    made, safest = [], ways.Ways.safest
    monkeypatch.setattr(ways.Ways, "safest", lambda *a, **k: made.append(1) or safest(*a, **k))
    return made


def no_kernel(*_):
    raise RuntimeError("no kernel image is available")


@pytest.mark.parametrize(
    ("owner", "name", "broken", "cause"),
    [
        (bloom_weights, "alibi_slopes", lambda n: alibi_slopes(n) * torch.nan, "was not finite"),
        (bloom_weights, "alibi_slopes", lambda n: alibi_slopes(n) * 1.25, "off those of plain"),
        (Network, "logits", no_kernel, "no kernel image"),
    ],
)
def test_a_broken_kernel_leads_to_the_safer_path_and_right_answers(
    start, monkeypatch, caplog, owner, name, broken, cause
):
    start()  # an earlier agreement must not vouch for other scores
    monkeypatch.setattr(owner, name, broken)
    model, cities = start()
    assert (model.self_test.outcome, model.backend, cities) == ("failed", "plain", ["Oslo"])
    assert cause in model.self_test.detail
    assert model.self_test.detail in caplog.text


@pytest.mark.parametrize("precision", ["full", "int8"])
def test_a_model_that_rightly_answers_otherwise_stays_tuned_and_is_compared_once(
    start, comparisons, precision
):
    for _ in range(2):
        model, _ = start(precision=precision)
        assert (model.self_test.outcome, model.backend, len(comparisons)) == ("passed", "tuned", 1)
        assert "fine-tuned" in model.self_test.detail


def test_the_published_answer_needs_no_comparison_but_for_the_doctor(
    start, comparisons, monkeypatch, tiny
):
    fields = list(self_test.PUBLISHED_VALUES)
    own = tiny.extract(self_test.PUBLISHED_TEXT, fields)
    monkeypatch.setattr(self_test, "PUBLISHED_VALUES", {f: own.values(f) for f in fields})
    assert ("makers published" in start()[0].self_test.detail, comparisons) == (True, [])
    assert ("agree" in start(always_compare=True)[0].self_test.detail, comparisons) == (True, [1])


def test_without_memory_to_compare_the_outcome_is_unknown(start, monkeypatch):
    monkeypatch.setattr(ways.Ways, "has_room_for_safest", lambda _: False)
    model, _ = start()
    assert (model.self_test.outcome, model.backend) == ("unknown", "tuned")
    assert model.warnings == [model.self_test.detail]


def test_weights_that_give_no_numbers_anywhere_do_not_load(start, tiny_folder, tmp_path):
    path = shutil.copytree(tiny_folder, tmp_path / "model") / "pytorch_model.bin"
    weights = torch.load(path)
    weights["transformer.ln_f.bias"][0] = torch.inf
    torch.save(weights, path)
    with pytest.raises(LoadError, match="even on plain transformers"):
        start(path.parent)


def test_a_gpu_with_no_room_for_the_first_pass_gives_way_to_the_cpu(start, monkeypatch):
    create = ways.Ways._create

    def full(_):
        with device.inference():
            raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate")

    def create_here(self, place):
        backend = create(self, device.CPU)
        backend.run = backend.run if place == device.CPU else full
        return backend

    monkeypatch.setattr(ways, "choose_device", lambda *_: (torch.device("cuda", 0), ""))
    monkeypatch.setattr(ways.Ways, "_create", create_here)
    model, cities = start()
    assert (model.device, model.backend, cities) == ("cpu", "tuned", ["Oslo"])
    assert "too little free memory" in model.cpu_reason


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU would run the kernel")
def test_a_gpu_that_torch_counts_but_cannot_use_is_not_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: no_kernel(None))
    place, reason = device.choose_device("auto", 0.9)
    assert (place, "cannot run on this GPU (no kernel image" in reason) == (device.CPU, True)
    with pytest.raises(LoadError, match="--device cuda cannot be used"):
        device.choose_device("cuda", 0.9)


def test_a_bloom_without_its_control_token_says_so(start, tiny_folder, tmp_path):
    for path in shutil.copytree(tiny_folder, tmp_path / "model").glob("*.json"):
        path.write_text(path.read_text().replace("[GEN]", "[OTHER]"))
    assert "no [GEN] token" in start(tmp_path / "model")[0].warnings[0]
    assert start()[0].warnings == []


def test_all_that_changes_an_answer_is_in_the_identity(start):
    changes = [{}, {"context_tokens": 128}, {"encoder": "none"}, {"translator": "t5"}]
    assert len({start(**change)[0].identity for change in changes}) == len(changes)
    assert start(max_queue=3)[0].identity == start()[0].identity
