"""Where models come from. Each case runs in a process of its own, with an empty cache."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

import seqgpt
from seqgpt.options import DEFAULT_MODEL, FALLBACK_MODEL
from seqgpt.sources import fetch
from tests.support.hub import mirror


@pytest.fixture
def load(tmp_path):
    def run(hub, arguments=""):
        code = f"import seqgpt; m = seqgpt.load({arguments}); print(m.name, m.fallback)"
        env = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        env.pop("HF_HUB_OFFLINE", None)
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)

    return run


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
            assert f"Could not download {DEFAULT_MODEL} (403" in load(hub, arguments).stderr


def test_an_interrupted_download_is_finished_by_the_next_start(load, tiny_folder):
    with mirror({DEFAULT_MODEL: tiny_folder}) as hub:
        hub.is_cutting = True
        assert "Could not download" in load(hub).stderr
        hub.is_cutting = False
        assert load(hub).stdout == f"{DEFAULT_MODEL} False\n"


def test_a_download_reports_its_progress(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    (folder / "pytorch_model.bin").write_bytes(bytes(3_000_000))
    code = "from seqgpt.sources import fetch; fetch('some/model', 'huggingface', print)"
    with mirror({"some/model": folder}) as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert "Downloading some/model: 3 of 3 MB" in printed


def test_modelscope_is_asked_under_its_own_name(tiny_folder, monkeypatch):
    asked = []

    def snapshot_download(name, local_files_only=False):
        asked.append((name, local_files_only))
        if local_files_only:
            raise ValueError("not cached")
        return str(tiny_folder)

    monkeypatch.setitem(
        sys.modules, "modelscope", SimpleNamespace(snapshot_download=snapshot_download)
    )
    assert fetch(DEFAULT_MODEL, "modelscope", print) == tiny_folder
    assert asked == [("iic/nlp_seqgpt-560m", True), ("iic/nlp_seqgpt-560m", False)]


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
