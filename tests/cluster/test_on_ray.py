"""Runs each of `scenarios.py` in a network namespace of its own."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.cluster import scenarios
from tests.support import namespace

SCENARIOS = [
    pytest.param(name, marks=getattr(scenario, "pytestmark", ()))
    for name, scenario in vars(scenarios).items()
    if name.startswith("test_")
]


@pytest.mark.usefixtures("tiny_folder")
@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.outside
def test_scenario(name):
    if not find_spec("ray"):
        pytest.skip("the extra `cluster` is not installed")
    if reason := namespace.why_impossible():
        pytest.skip(f"no network namespace can be made: {reason}")
    command = namespace.isolated(
        sys.executable, "-m", "pytest", "-q", f"{scenarios.__file__}::{name}"
    )
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 passed" in done.stdout
