"""launch.sh, with stand-ins for the driver and for the installers."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = {
    "nvidia-smi": 'case $1 in *driver*) printf "$DRIVER";; *) printf "$CAPABILITY";; esac',
    ".venv/bin/python": 'echo "$*"; [[ $* != *${REFUSED:-nothing}* ]]',
    ".venv/bin/uv": 'echo "uv $*"; [[ $* != *${REFUSED:-nothing}* ]]',
    ".venv/bin/pip": "",
    ".venv/bin/seqgpt": 'echo "seqgpt $*"',
}


@pytest.fixture
def launch(tmp_path):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("launch.sh", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name, script in SCRIPTS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def run(*words, present=None, **variables):
        if present:
            (tmp_path / f".venv/lib/python3/site-packages/torch-{present}.dist-info").mkdir(
                parents=True
            )
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"} | variables
        (log := tmp_path / ".venv/install.log").write_text("")
        done = subprocess.run(
            [tmp_path / "launch.sh", *words], env=env, capture_output=True, text=True
        )
        done.log = log.read_text()
        return done

    return run


@pytest.mark.parametrize(
    ("driver", "capability", "build", "why"),
    [
        ("", "", "+cpu", "No NVIDIA GPU"),
        ("470.82.01", "Field is not valid", "+cpu", "older than 525"),
        ("525.60.13", "7.5", "+cu126", "Driver 525"),
        ("535.183.01", "8.6", "+cu126", "Driver 535, compute capability 8.6"),
        ("580.65.06", "7.0", "+cu126", "capability 7.0"),
        ("580.65.06\n580.65.06", "9.0\n6.1", "+cu126", "capability 6.1"),
        ("580.65.06", "7.5", None, "CUDA 13"),
        ("590.44", "12.0", None, "CUDA 13"),
        ("575.51.03", "12.0", "+cu129", "CUDA 12.9"),
        ("570.86.10\n570.86.10", "10.0\n8.6", "+cu129", "CUDA 12.9"),
        ("570.86.10", "9.0", "+cu126", "CUDA 12.6"),
        ("535.183.01", "[N/A]", "+cu126", "capability unknown"),
        ("535.183.01", "3.7", "+cpu", "no build of torch runs"),
    ],
)
def test_torch_suits_the_driver_and_the_oldest_card(launch, driver, capability, build, why):
    done = launch(DRIVER=driver, CAPABILITY=capability)
    assert [b for b in ("+cpu", "+cu126", "+cu129") if b in done.log] == [build] * bool(build)
    assert why in done.stderr.splitlines()[0]
    assert (done.stdout, len(done.stderr.splitlines())) == ("seqgpt up\n", 2)


@pytest.mark.parametrize(
    ("driver", "present", "change"),
    [
        ("535.1", "2.13.0", "+cu126"),
        ("580.1", "2.13.0+cpu", "torch==="),
        ("535.1", "2.13.0+cu126", None),
        ("", "2.13.0", None),
    ],
)
def test_an_installed_torch_is_replaced_only_if_it_cannot_use_the_gpu(
    launch, driver, present, change
):
    log = launch(present=present, DRIVER=driver, CAPABILITY="8.6").log
    assert change in log if change else "torch==" not in log and "--yes torch" not in log


@pytest.mark.parametrize(("present", "is_kept"), [("2.13.0+cu129", True), ("2.13.0+cu126", False)])
def test_blackwell_on_an_older_driver_keeps_only_its_own_build(launch, present, is_kept):
    assert (
        "+cu129" not in launch(present=present, DRIVER="575.1", CAPABILITY="12.0").log
    ) == is_kept


def test_a_build_that_cannot_be_had_is_said_and_the_start_goes_on(launch):
    done = launch(DRIVER="535.1", CAPABILITY="8.6", REFUSED="cu126")
    assert ("TORCH_INDEX" in done.stderr, "+cpu" in done.log, done.returncode) == (True, True, 0)


def test_pip_stands_in_for_uv_and_a_failure_shows_the_log(launch):
    failed = launch(REFUSED="--editable")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "-m pip install --constraint" in failed.stderr
    assert launch(REFUSED="--python").stdout == "seqgpt up\n"


@pytest.mark.parametrize(
    ("words", "variables", "is_installed"),
    [
        (["--source", "modelscope"], {}, True),
        (["classify", "--source=modelscope"], {}, True),
        ([], {"SEQGPT_SOURCE": "modelscope"}, True),
        (["--model", "modelscope"], {}, False),
    ],
)
def test_modelscope_is_installed_when_it_is_asked_for(launch, words, variables, is_installed):
    assert (".[modelscope]" in launch(*words, **variables).log) == is_installed
