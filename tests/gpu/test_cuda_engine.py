import json
import random
from contextlib import closing

import pytest
import torch

import seqgpt
from seqgpt.backends.bloom import load_bloom
from seqgpt.backends.tuned import TunedBackend
from seqgpt.decoding.steps import Ask
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from tests.support import examples
from tests.support.families import FAMILIES, random_decoder
from tests.support.oracle import Oracle, answer_all

FP16_ROUNDING = 0.05


@pytest.mark.parametrize("tokens_a_pass", [7, 4096])
def test_trees_and_cached_steps_equal_transformers(random_folder, tokens_a_pass):
    config = json.loads((random_folder / "config.json").read_text())
    backend = TunedBackend(load_bloom(random_folder, config, torch.device("cuda")))
    oracle, rng = Oracle(random_folder), random.Random(0)
    prompts = [tuple(rng.choices(range(10, 600), k=size)) for size in (1, 13, 64, 900)]
    contexts = [backend.open() for _ in prompts]
    for answers in ([(), (11,), (12, 13)], [(12, 13, 14)], [(11, 15), (11, 16)]):
        asked = [[Ask(prompt, answer, (20, 21, 22)) for answer in answers] for prompt in prompts]
        for context, asks in zip(contexts, asked, strict=True):
            context.ask(asks)
        answer_all(backend, contexts, tokens_a_pass)
        for context, asks in zip(contexts, asked, strict=True):
            assert oracle.largest_gap(asks, context.scores) < FP16_ROUNDING


def test_the_gpu_answers_as_the_cpu_does(tiny, tiny_folder):
    rng = random.Random(0)
    with seqgpt.load(tiny_folder, device="cuda") as on_gpu:
        for _ in range(30):
            text, fields, _ = examples.extraction(rng)
            found = [model.extract(text, fields) for model in (tiny, on_gpu)]
            assert all(found[0].values(field) == found[1].values(field) for field in fields)
            text, labels, _ = examples.classification(rng)
            assert on_gpu.classify(text, labels).label == tiny.classify(text, labels).label


@pytest.mark.parametrize("family", ["bloom", *FAMILIES])
def test_every_family_passes_the_self_test_on_the_gpu(tiny_folder, tmp_path, family):
    folder = tiny_folder if family == "bloom" else random_decoder(tmp_path, family)
    with closing(load_engine(Options(str(folder), device="cuda"), always_compare=True)) as engine:
        assert (engine.info.self_test.outcome, engine.info.backend) == ("passed", "tuned")
