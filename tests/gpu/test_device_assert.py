"""A real device-side assert. It ruins CUDA for its process, so this file is also the child."""

import json
import subprocess
import sys
from pathlib import Path

import torch

import seqgpt
from seqgpt.backends.bloom import Bloom

TEXTS, LABELS = ["I love it", "Never again"], ["positive", "negative"]


def test_after_a_device_side_assert_every_call_fails_whole_and_names_the_cause(random_folder):
    child = subprocess.run(
        [sys.executable, "-m", "tests.gpu.test_device_assert", random_folder],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    lines = [line for line in child.stdout.splitlines() if line.startswith("{")]
    assert (child.returncode, len(lines)) == (0, 1), child.stdout + child.stderr
    seen = json.loads(lines[0])
    assert seen["before"] == [True, True]
    assert seen["is_poisoned"], "the assert did not fire"
    for kind, message in (seen["during"], seen["after"]):
        assert kind == "BreakdownError"
        assert "CUDA error" in message


def outcome(model, texts):
    try:
        return [answer.answered for answer in model.classify(texts, LABELS)]
    except seqgpt.SeqGPTError as error:
        return [type(error).__name__, str(error)]


def is_poisoned():
    try:
        torch.ones(1, device="cuda").item()
    except RuntimeError:
        return True
    return False


def main(folder):
    usual = Bloom.forward

    def with_tokens_past_the_vocabulary(self, chunks, cache):
        chunks[0].tokens[0] = 2**30
        return usual(self, chunks, cache)

    with seqgpt.load(folder, device="cuda") as model:
        seen = {"before": outcome(model, TEXTS)}
        Bloom.forward = with_tokens_past_the_vocabulary
        seen["during"] = outcome(model, [f"{text}!" for text in TEXTS])
        Bloom.forward = usual
        seen["after"] = outcome(model, [f"{text}?" for text in TEXTS])
    print(json.dumps(seen | {"is_poisoned": is_poisoned()}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
