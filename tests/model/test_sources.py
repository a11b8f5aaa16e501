"""Where models come from. Each case runs in a process of its own, with an empty cache."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

import seqgpt
from seqgpt.loading.options import DEFAULT_MODEL, FALLBACK_MODEL
from seqgpt.loading.sources import NO_CLOUD_LOOKUP, fetch
from tests.support.hub import mirror

pytestmark = pytest.mark.outside


@pytest.fixture
def run(tmp_path):
    def python(hub, code):
        env = os.environ | {
            "HF_ENDPOINT": hub.url,
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HOME": str(tmp_path),
            "MODELSCOPE_CACHE": str(tmp_path / "modelscope"),
            "MODELSCOPE_ENDPOINT": hub.url,
        }
        for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_XET"):
            env.pop(name, None)
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)

    return python


@pytest.fixture
def load(run):
    return lambda hub, arguments="": run(
        hub, f"import seqgpt; m = seqgpt.load({arguments}); print(m.name, m.fallback)"
    )


def test_the_default_comes_from_a_mirror_and_then_needs_no_network(load, tiny_folder):
    with mirror({DEFAULT_MODEL: tiny_folder}) as hub:
        assert load(hub).stdout == f"{DEFAULT_MODEL} False\n"
        hub.requests.clear()
        assert load(hub).stdout == f"{DEFAULT_MODEL} False\n"
        assert hub.requests == []


def test_only_an_unnamed_model_falls_back(load, tiny_folder):
    with mirror({FALLBACK_MODEL: tiny_folder}) as hub:
        fallen = load(hub)
        assert fallen.stdout == f"{FALLBACK_MODEL} True\n"
        assert "SeqGPT-560M is not available" in fallen.stderr
        for arguments in (repr(DEFAULT_MODEL), "fallback=False"):
            said = load(hub, arguments).stderr
            assert f"Could not download {DEFAULT_MODEL} (403" in said
            assert "./launch.sh --source modelscope" in said


def test_with_a_mirror_nothing_goes_through_xet(run, tiny_folder):
    code = (
        "from huggingface_hub.utils._runtime import is_xet_available as xet; before = xet()\n"
        f"from seqgpt.loading.sources import fetch; fetch({DEFAULT_MODEL!r}, 'huggingface', str)\n"
        "print(before, xet())"
    )
    with mirror({DEFAULT_MODEL: tiny_folder}) as hub:
        assert run(hub, code).stdout == "True False\n"


def test_an_interrupted_download_is_finished_by_the_next_start(load, tiny_folder):
    with mirror({DEFAULT_MODEL: tiny_folder}) as hub:
        hub.is_cutting = True
        assert "Could not download" in load(hub).stderr
        hub.is_cutting = False
        assert load(hub).stdout == f"{DEFAULT_MODEL} False\n"


@pytest.mark.parametrize(
    ("source", "name_there"),
    [("huggingface", DEFAULT_MODEL), ("modelscope", "iic/nlp_seqgpt-560m")],
)
def test_a_download_reports_its_progress_and_is_kept(
    run, tiny_folder, tmp_path, source, name_there
):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    (folder / "pytorch_model.bin").write_bytes(bytes(3_000_000))
    (folder / "optimizer.pt").write_bytes(bytes(2_000_000))
    code = f"from seqgpt.loading.sources import fetch; fetch({DEFAULT_MODEL!r}, {source!r}, print)"
    with mirror({name_there: folder}) as hub:
        assert run(hub, code).stdout.endswith(f"Downloading {DEFAULT_MODEL}: 3 of 3 MB\n")
        hub.requests.clear()
        assert (run(hub, code).returncode, hub.requests) == (0, [])


def test_modelscope_is_told_not_to_look_for_a_clouds_network(monkeypatch, tiny_folder):
    """With a stand-in, so that no such request is made even when this fails."""
    seen = []

    def snapshot_download(*_, **__):
        seen.append([os.environ[name] for name in NO_CLOUD_LOOKUP])
        return tiny_folder

    monkeypatch.setitem(
        sys.modules, "modelscope", SimpleNamespace(snapshot_download=snapshot_download)
    )
    for name in NO_CLOUD_LOOKUP:
        monkeypatch.setenv(name, "true")
    fetch(DEFAULT_MODEL, "modelscope", str)
    assert seen == [["false", "false"]]


def test_modelscope_still_knows_that_switch_by_our_name():
    from modelscope_hub.constants import ENV_INTRA_CLOUD_ACCELERATION

    assert ENV_INTRA_CLOUD_ACCELERATION in NO_CLOUD_LOOKUP


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "pytorch_model.bin"])
def test_a_missing_or_damaged_file_is_one_sentence(tiny_folder, tmp_path, name):
    path = shutil.copytree(tiny_folder, tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(seqgpt.LoadError, match="Could not load the model"):
        seqgpt.load(path.parent)
    path.unlink()
    with pytest.raises(seqgpt.LoadError, match=f"it has no .*{name}"):
        seqgpt.load(path.parent)


def test_importing_the_library_is_light():
    code = "import sys, seqgpt; print({'torch', 'transformers', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
