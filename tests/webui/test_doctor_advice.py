"""`seqgpt doctor` names the precisions that this CPU can run, and no other."""

import re

import pytest

from seqgpt.system import cpu
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.doctor import _faster_mode


@pytest.mark.parametrize(
    ("flags", "modes"),
    [
        ("fp asimd bf16", []),
        ("avx f16c", []),
        ("avx2 fma f16c", ["int8"]),
        ("avx2 fma f16c avx512_vnni avx512_bf16", ["bf16", "int8"]),
    ],
)
def test_the_advice_follows_the_cpus_instructions(monkeypatch, flags, modes):
    monkeypatch.setattr(cpu, "_flags", lambda: set(flags.split()))
    advice = _faster_mode(Settings(precision="full"), {"backend": "tuned", "device": "cpu"})
    assert re.findall(r"--precision (\w+)", advice) == modes
    assert re.findall(r"--compare (\w+)", advice) == modes[:1]
