"""An encoder that is wanted and cannot be loaded is a fault. `--encoder none` is a choice."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from seqgpt.codebook.questions import Choice, Embed
from seqgpt.engine.request import Request
from seqgpt.errors import LoadError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.tasks.likeness import Encoder
from seqgpt.wording import messages
from tests.support.service import wait_for

HELPED = [Choice(("rain", "music"), none="other"), Choice(("rain", "music"), sentiment=True)]


def engine_with(encoder, folder):
    return closing(load_engine(Options(str(folder), device="cpu", threads=1, encoder=encoder)))


def ask(engine, question, origin="click"):
    return (
        engine.submit(Request.of(question, "It rains", origin=origin)).result(60).reply.answers[0]
    )


def test_a_click_is_warned_and_a_job_refused_while_it_is_lost(tiny_folder, tmp_path):
    with engine_with(str(tmp_path / "gone"), tiny_folder) as engine:
        assert engine.encoder.state == "unloaded"
        for question in HELPED * 2:
            answer = ask(engine, question)
            assert any(map(messages.WITHOUT_ENCODER.matches, answer.warnings))
            assert not answer.cached
            with pytest.raises(LoadError, match="encoder is not available"):
                ask(engine, question, "job")
        with pytest.raises(LoadError, match="gone"):
            ask(engine, Embed())
        assert engine.encoder.state == "failed"
        assert "gone" in engine.encoder.detail
        assert not ask(engine, Choice(("rain", "music")), "job").warnings


def test_none_is_no_fault(tiny_folder):
    with engine_with("none", tiny_folder) as engine:
        assert not any(ask(engine, question, "job").warnings for question in HELPED)
        assert engine.encoder is None


def test_it_is_tried_again_after_a_pause_and_comes_back(tmp_path, monkeypatch):
    network, tries = SimpleNamespace(knows=lambda _: True), []
    monkeypatch.setattr("seqgpt.backends.encoder.EncoderNetwork", lambda _: network)

    def fetch():
        tries.append(None)
        if len(tries) == 1:
            raise OSError("The hub is down")
        return tmp_path

    def is_back():
        try:
            return encoder.knows("Hello")
        except LoadError:
            return False

    encoder = Encoder("e", fetch)
    assert not is_back()
    wait_for(is_back)
    assert (encoder.state, len(tries)) == ("ready", 2)
