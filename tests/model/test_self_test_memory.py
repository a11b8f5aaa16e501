"""The self-test compares with transformers' own scores, and never holds the weights twice."""

import weakref
from contextlib import closing

import pytest
import torch
import transformers

from seqgpt.backends import widened
from seqgpt.backends.device import CPU
from seqgpt.backends.plain import PlainBackend
from seqgpt.decoding.steps import Ask
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.loading.ways import Ways
from tests.support.oracle import Oracle, answer_all

ASKS = [Ask(tuple(range(10, 50)), answer, (5, 6, 7)) for answer in [(), (8,), (8, 9), (9,)]]
SHAPE = {"vocab_size": 60, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


def saved(folder, family, dtype, kind=transformers.AutoModelForCausalLM, **settings):
    torch.manual_seed(0)
    network = kind.from_config(transformers.AutoConfig.for_model(family, **SHAPE | settings))
    for parameter in network.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    network.to(dtype).save_pretrained(folder)
    return network


def gap(folder):
    backend = PlainBackend(folder, CPU, fp32=True)
    context = backend.open()
    context.ask(ASKS)
    answer_all(backend, [context], 100)
    assert backend.is_exact
    return Oracle(folder).largest_gap(ASKS, context.scores)


@pytest.fixture(autouse=True)
def _uneven_slices(monkeypatch):
    monkeypatch.setattr(widened, "_SLICE_WEIGHTS", 1400)


@pytest.mark.parametrize(
    ("family", "dtype", "settings"),
    [
        ("bloom", torch.half, {}),
        ("llama", torch.bfloat16, {"intermediate_size": 48}),
        # Its products are no linear layers, and its positions are a table.
        ("gpt2", torch.half, {}),
        # Its own code multiplies with the weights of two linear layers.
        ("bloom", torch.half, {"slow_but_exact": True, "pretraining_tp": 2}),
    ],
)
def test_widened_weights_give_the_scores_of_fp32(tmp_path, family, dtype, settings):
    saved(tmp_path, family, dtype, **settings)
    assert gap(tmp_path) < 1e-4


def test_a_seq2seq_model_that_asks_its_weights_for_their_type(tmp_path):
    kind, tokens = transformers.AutoModelForSeq2SeqLM, torch.tensor([[5, 6, 7]])
    saved(tmp_path, "t5", torch.half, kind, d_kv=8, d_ff=48, num_decoder_layers=2)
    networks = widened.load_widened(kind, tmp_path), kind.from_pretrained(tmp_path, dtype="float32")
    found, due = (network(tokens, decoder_input_ids=tokens).logits for network in networks)
    assert torch.allclose(found, due, atol=1e-4)


def test_weights_of_several_types_are_not_rounded_to_one(tmp_path):
    network = saved(tmp_path, "bloom", torch.bfloat16)
    narrow_bytes = widened.widened_bytes(tmp_path)
    network.transformer.ln_f.float().weight.data += 0.003
    network.save_pretrained(tmp_path)
    assert gap(tmp_path) < 1e-4
    assert widened.widened_bytes(tmp_path) == 2 * narrow_bytes


def test_only_norms_and_biases_are_kept_in_fp32(tmp_path):
    saved(tmp_path, "bloom", torch.half)
    network = widened.load_widened(transformers.AutoModelForCausalLM, tmp_path)
    matrices = [weight for weight in network.parameters() if weight.dim() == 2]
    assert {weight.untyped_storage().nbytes() for weight in matrices} == {4}


def test_each_backend_has_gone_before_the_next_is_loaded(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    alive, counts = weakref.WeakSet(), []
    create, safest = Ways._create, Ways.safest

    def watched_create(self, device):
        counts.append(len(alive))
        alive.add(backend := create(self, device))
        return backend

    def watched_safest(self):
        counts.append(len(alive))
        alive.add((placed := safest(self)).backend)
        return placed

    monkeypatch.setattr(Ways, "_create", watched_create)
    monkeypatch.setattr(Ways, "safest", watched_safest)
    with closing(load_engine(Options(str(tiny_folder), device="cpu"))) as engine:
        assert (engine.info.self_test.outcome, counts) == ("passed", [0, 0, 0])
