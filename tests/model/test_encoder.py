"""An encoder is pooled as its own folder says."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from seqgpt.backends.encoder import EncoderNetwork
from seqgpt.loading.options import DEFAULT_ENCODER
from seqgpt.loading.sources import fetch

pytestmark = pytest.mark.outside


def test_pooling_follows_the_folder_and_a_long_text_is_read_to_its_end(tmp_path):
    folder = fetch(DEFAULT_ENCODER, "huggingface", print)
    by_first_token = shutil.copytree(
        folder, tmp_path / "cls", copy_function=lambda a, b: Path(b).symlink_to(a)
    )
    (pooling := by_first_token / "1_Pooling" / "config.json").unlink()
    pooling.write_text(json.dumps({"word_embedding_dimension": 384, "pooling_mode": "cls"}))
    texts = ["I lost my card.", "股市今天大涨"]
    network = EncoderNetwork(by_first_token)
    expected = SentenceTransformer(str(by_first_token)).encode(texts, normalize_embeddings=True)
    assert np.allclose(network.embed(texts), expected, atol=1e-5)

    network = EncoderNetwork(folder)
    assert not np.allclose(network.embed(texts), expected, atol=0.01)
    long, weather, football = network.embed(
        ["It rained. " * 50 + "They won the football match. " * 200, "rain", "football"]
    )
    assert long @ football > long @ weather
