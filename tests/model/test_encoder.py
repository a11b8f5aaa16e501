"""An encoder is pooled as its own folder says."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from seqgpt.backends.encoder import EncoderNetwork
from seqgpt.codebook.questions import Choice, Embed
from seqgpt.engine.request import Request
from seqgpt.loading.options import DEFAULT_ENCODER
from seqgpt.loading.sources import fetch
from tests.support.service import wait_for

pytestmark = pytest.mark.outside


def test_pooling_follows_the_folder(tmp_path):
    folder = fetch(DEFAULT_ENCODER, "huggingface", print)
    by_first_token = shutil.copytree(
        folder, tmp_path / "cls", copy_function=lambda a, b: Path(b).symlink_to(a)
    )
    (pooling := by_first_token / "1_Pooling" / "config.json").unlink()
    pooling.write_text(json.dumps({"word_embedding_dimension": 384, "pooling_mode": "cls"}))
    texts = ["I lost my card.", "股市今天大涨"]
    expected = SentenceTransformer(str(by_first_token)).encode(texts)
    assert np.allclose(EncoderNetwork(by_first_token).embed(texts), expected, atol=1e-5)
    assert not np.allclose(EncoderNetwork(folder).embed(texts), expected, atol=0.01)


def test_a_text_is_planned_during_a_pass_and_is_not_cut_by_its_truncation():
    encoder, text = EncoderNetwork(fetch(DEFAULT_ENCODER, "huggingface", print)), "word " * 1000
    expected, seen = encoder.windows(text), []
    with ThreadPoolExecutor(1) as planner:
        encoder._network[0].auto_model.encoder.register_forward_pre_hook(
            lambda *_: seen.append(planner.submit(encoder.windows, text).result(20))
        )
        encoder.embed(["Hello"])
        encoder.embed_tokens([[5, 6]])
    assert seen == [expected, expected]
    assert sum(tokens for _, tokens in expected) >= 1000


def test_the_encoder_votes_among_several_labels_with_none_and_reads_a_text_once(tiny, monkeypatch):
    read, embed = [], EncoderNetwork.embed
    monkeypatch.setattr(EncoderNetwork, "embed", lambda n, w: read.extend(w) or embed(n, w))
    labels = ("weather", "medicine", "music", "parking", "taxes", "gardening")

    def scores(text, **settings):
        request = Request.of(Choice(labels, **settings), text, use_cache=False)
        return tiny._engine.submit(request).result(120).reply.answers[0].scores

    texts = {"It will rain all week": "weather", "She plays the violin": "music"}
    for text, label in texts.items():
        voted, alone = scores(text, none="other"), scores(text)
        gains = {name: voted[name] / alone[name] for name in labels}
        assert gains[label] > 10 * sorted(gains.values())[-2]
        assert read.count(text) == 1
        assert scores(text, none="other", shortlist=False) == pytest.approx(alone)
        assert scores(text, none="other", ask="Which?") == pytest.approx(scores(text, ask="Which?"))


def test_the_encoder_takes_turns_and_stops_with_its_caller(tiny, monkeypatch):
    engine, batches, embed = tiny._engine, [], EncoderNetwork.embed
    is_under_way, may_go_on = threading.Event(), threading.Event()

    def watched(network, windows):
        batches.append(windows)
        is_under_way.set()
        may_go_on.wait(60)
        return embed(network, windows)

    monkeypatch.setattr(EncoderNetwork, "embed", watched)
    long = engine.submit(Request.of(Embed(), "今天股市大涨，成交量创下新高。" * 2000))
    assert is_under_way.wait(120)
    click = engine.submit(Request.of(Choice(("positive", "negative")), "Great service!"))
    click.add_done_callback(lambda _: long.cancel())
    wait_for(engine._planned.qsize)
    may_go_on.set()
    assert click.result(60).reply.answers[0].answered
    wait_for(lambda: not engine.load().running)
    assert len(batches) == 1
