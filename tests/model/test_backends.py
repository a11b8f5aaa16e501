"""Both backends against transformers, on random weights of every family that is tuned."""

import errno
import json
import os
from unittest import mock

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import seqgpt
from seqgpt.backends import linear
from seqgpt.backends.bloom import Bloom, load_bloom
from seqgpt.backends.bloom_weights import BloomWeights
from seqgpt.backends.fused import product, target
from seqgpt.backends.plain import PlainBackend
from seqgpt.backends.tuned import TunedBackend
from seqgpt.decoding.steps import Ask
from seqgpt.errors import LoadError
from seqgpt.loading.options import Options
from seqgpt.loading.ways import Ways
from seqgpt.system import cpu
from tests.support.families import FAMILIES, random_decoder
from tests.support.networks import random_bloom
from tests.support.oracle import Oracle, answer_all

CPU = torch.device("cpu")
ASKS = [Ask(tuple(range(10, 50)), answer, (5, 6, 7)) for answer in [(), (8,), (8, 9), (9,)]]


def tokens(min_size, max_size, kinds=3):
    """Few kinds of token, so that paths often share a beginning."""
    return st.lists(st.integers(10, 9 + kinds), min_size=min_size, max_size=max_size).map(tuple)


@st.composite
def rounds_of_one_context(draw):
    text = draw(tokens(1, 70, kinds=500))
    candidates = st.none() | tokens(1, 5, kinds=600).map(lambda some: tuple(set(some)))
    ask = st.builds(Ask, tokens(0, 2).map(lambda end: text + end), tokens(0, 4), candidates)
    return draw(st.lists(st.lists(ask, min_size=1, max_size=4), min_size=3, max_size=3))


def choose(folder):
    return Ways(folder, json.loads((folder / "config.json").read_text()), Options(device="cpu"))


def tuned(folder):
    placed, name = choose(folder).fastest(lambda backend: backend.name)
    assert name == "tuned"
    return placed.backend


def gap(backend, folder):
    context = backend.open()
    context.ask(ASKS)
    answer_all(backend, [context], 100)
    return Oracle(folder).largest_gap(ASKS, context.scores)


@pytest.fixture(scope="module")
def oracle(random_folder):
    return Oracle(random_folder)


@pytest.fixture(scope="module", params=["bloom", "bloom in torch", "plain", *FAMILIES])
def pair(request, random_folder, tmp_path_factory):
    folder = random_folder
    if request.param in FAMILIES:
        folder = random_decoder(tmp_path_factory.mktemp("decoder"), request.param)
    if request.param == "bloom in torch":  # as on a GPU
        weights = BloomWeights(folder, json.loads((folder / "config.json").read_text()))
        products = linear.Products(torch.float, "fp32", linear.pack_plain)
        return TunedBackend(Bloom(weights, products, CPU)), Oracle(folder)
    backend = PlainBackend(folder, CPU, packed=True) if request.param == "plain" else tuned(folder)
    return backend, Oracle(folder)


@pytest.mark.long
@settings(max_examples=25)
@given(st.lists(rounds_of_one_context(), min_size=1, max_size=3), st.sampled_from([5, 16, 200]))
def test_mixed_lengths_trees_and_cached_steps_equal_transformers(pair, scripts, size):
    backend, oracle = pair
    contexts = [backend.open() for _ in scripts]
    for asked in zip(*scripts, strict=True):
        for context, asks in zip(contexts, asked, strict=True):
            context.ask(asks)
        answer_all(backend, contexts, size)
        for context, asks in zip(contexts, asked, strict=True):
            assert oracle.largest_gap(asks, context.scores) < 1e-4
    for context in contexts:
        context.close()


def test_what_asks_share_is_computed_once_and_all_slots_come_back(random_folder):
    backend = tuned(random_folder)
    context = backend.open()
    context.ask(ASKS)
    assert context.pending_tokens == 40 + 3
    answer_all(backend, [context], 100)
    context.ask([Ask(ASKS[0].prompt, (8, 9, 4), (5,))])
    assert (context.pending_tokens, backend.slots.in_use) == (1, 43)
    context.close()
    assert backend.slots.in_use == 0


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_a_kept_opening_is_reused_and_outlives_its_users(random_folder, oracle, shared):
    backend = tuned(random_folder)
    backend.keep_opening((10, 11, 12))
    for _ in range(2):
        asks = [Ask((10, 11, 12)[:shared], answer, (5, 6)) for answer in [(), (40, 41)]]
        context = backend.open()
        context.ask(asks)
        assert context.pending_tokens == 3
        answer_all(backend, [context], 100)
        assert oracle.largest_gap(asks, context.scores) < 1e-4
        context.close()


def test_the_cache_grows_without_losing_what_it_holds(random_folder, oracle):
    backend = tuned(random_folder)
    first = backend.open()
    first.ask(ASKS)
    answer_all(backend, [first], 100)
    others = [backend.open() for _ in range(200)]
    for context in others:
        context.ask(ASKS)
    assert backend.slots.in_use > backend._cache.shape[1]
    later = [Ask(ASKS[0].prompt, (8, 9, 4), (5, 6))]
    first.ask(later)
    answer_all(backend, [first, others[-1]], 100)
    assert oracle.largest_gap(later, first.scores) < 1e-4


@pytest.mark.parametrize("dtype", [torch.float, torch.half, torch.bfloat16])
@pytest.mark.parametrize("family", ["bloom", "llama"])
def test_weights_of_any_type_are_not_rounded(tmp_path, family, dtype):
    if family == "bloom":
        random_bloom(tmp_path, heads=4, dtype=dtype)
    else:
        random_decoder(tmp_path, family, dtype)
    assert gap(tuned(tmp_path), tmp_path) < 1e-4


@pytest.mark.parametrize(
    ("family", "setting", "named"),
    [
        (
            "qwen2",
            {"use_sliding_window": True, "sliding_window": 8, "max_window_layers": 1},
            "sliding_window",
        ),
        (
            "llama",
            {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}},
            "rope_type=dynamic",
        ),
        ("mistral", {}, "mistral"),
        ("phimoe", {"num_local_experts": 4}, "phimoe"),
    ],
)
def test_what_is_not_proven_goes_to_the_plain_backend_and_says_so(tmp_path, family, setting, named):
    choice = choose(random_decoder(tmp_path, family, **setting))
    placed, largest_gap = choice.fastest(lambda backend: gap(backend, tmp_path))
    assert (placed.backend.name, named in choice.plain_reason) == ("plain", True)
    assert largest_gap < 1e-4


def test_safetensors_are_read_too(tmp_path):
    pickled = random_bloom(tmp_path) / "pytorch_model.bin"
    weights = torch.load(pickled)
    del weights["lm_head.weight"]
    save_file(weights, tmp_path / "model.safetensors")
    pickled.unlink()
    assert gap(tuned(tmp_path), tmp_path) < 1e-4


@pytest.fixture
def no_kernels(monkeypatch):
    """As on a CPU without AVX2."""
    monkeypatch.setattr(target, "KERNEL_FEATURES", frozenset({"what no CPU has"}))
    target.host.cache_clear()
    linear._cpu_products.cache_clear()


def test_torchs_own_operations_serve_where_our_kernels_cannot(random_folder, no_kernels, caplog):
    backend = tuned(random_folder)
    assert (backend.precision, "has no AVX2" in caplog.text) == ("fp32", True)
    assert gap(backend, random_folder) < 1e-4
    with pytest.raises(LoadError, match="int8 cannot run here: this CPU has no AVX2"):
        seqgpt.load(random_folder, device="cpu", precision="int8")


def test_a_layer_of_the_wrong_shape_is_refused_by_name(tmp_path):
    path = random_bloom(tmp_path) / "pytorch_model.bin"
    weights, name = torch.load(path), "transformer.h.1.mlp.dense_h_to_4h.weight"
    torch.save(weights | {name: weights[name].repeat(2, 1)}, path)
    with pytest.raises(LoadError, match=r"h\.1\.mlp\.dense_h_to_4h has the wrong shape"):
        seqgpt.load(tmp_path, device="cpu")


@pytest.mark.parametrize("error", [OSError(errno.ENOMEM, os.strerror(errno.ENOMEM)), MemoryError()])
def test_no_memory_for_the_packed_weights_is_called_that(random_folder, monkeypatch, error):
    tuned(random_folder)  # the trial product has had its memory
    monkeypatch.setattr(product, "in_huge_pages", mock.Mock(side_effect=error))
    with pytest.raises(LoadError, match="too little free memory"):
        tuned(random_folder)


def test_tied_weights_may_be_stored_under_either_name(tmp_path):
    path = random_decoder(tmp_path, "qwen2") / "model.safetensors"
    weights = {
        name.replace("model.embed_tokens", "lm_head"): t.clone()
        for name, t in load_file(path).items()
    }
    save_file(weights, path)
    assert gap(tuned(tmp_path), tmp_path) < 1e-4


@pytest.mark.parametrize(
    ("config", "options", "cause"),
    [
        ({}, {"backend": "plain"}, "--backend plain"),
        ({}, {"decoding": "reference"}, "--decoding reference"),
        ({"apply_residual_connection_post_layernorm": True}, {}, "post_layernorm"),
        ({"model_type": "gpt2"}, {}, "gpt2 models"),
    ],
)
def test_a_precision_that_the_plain_backend_lacks_is_refused_with_the_cause(
    tmp_path, config, options, cause
):
    with pytest.raises(LoadError, match=f"int8 needs the tuned backend.*{cause}"):
        Ways(tmp_path, {"model_type": "bloom"} | config, Options(precision="int8", **options))


def test_bf16_is_refused_on_a_cpu_that_would_emulate_it(random_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cpu, "_CPU_INFO", info := tmp_path / "cpuinfo")
    info.write_text("flags : avx2 avx512f")
    with pytest.raises(LoadError, match="would be slower"):
        seqgpt.load(random_folder, device="cpu", precision="bf16")


def test_bf16_goes_through_onednn_on_a_cpu_with_a_matrix_unit(random_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cpu, "_CPU_INFO", info := tmp_path / "cpuinfo")
    info.write_text("flags : avx2 avx512f amx_bf16")
    monkeypatch.setattr(linear, "_cpu_products", linear._cpu_products.__wrapped__)
    if not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("this CPU cannot even emulate it")
    config = json.loads((random_folder / "config.json").read_text())
    network = load_bloom(random_folder, config, CPU, "bf16")
    assert isinstance(network, Bloom)
    assert 1e-4 < gap(TunedBackend(network), random_folder) < 0.2
