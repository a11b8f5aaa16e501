"""A lesson as bytes, which a job keeps so that it goes on with the same one after a restart.

The format is numpy's npz. `about` in it is JSON, and the other members are arrays.
"""

import io
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt_webui.learning.lesson import Lesson

if TYPE_CHECKING:
    from seqgpt_webui.learning.learner import Learner

_VERSION = 2
_OF_REGRESSION = ("centre", "spread", "names", "examples", "of_examples", "rarity", "of_grams")
_OF_LEARNER = ("mean_scores", "weights", "weights_alone")
_SETTINGS = ("is_multi", "helps", "alone_from")
_OF_BASIS = ("centre", "components", "features")
_OF_EXTRACTOR = ("tagger", "weights", "weights_alone")
_EXTRACTOR_SETTINGS = ("absent", "answered_by", "single", "leading", "right_to_lack", "alone_from")


def lesson_to_bytes(lesson: Lesson) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    learners = _put_learners(arrays, "", lesson.learners)
    of_sentiments = _put_learners(arrays, "sentiments ", lesson.of_sentiments)
    extractors = {}
    for number, (question, extractor) in enumerate(lesson.extractors.items()):
        arrays |= {f"fields {number} {name}": getattr(extractor.basis, name) for name in _OF_BASIS}
        arrays |= {f"fields {number} {name}": getattr(extractor, name) for name in _OF_EXTRACTOR}
        extractors[question] = {name: getattr(extractor, name) for name in _EXTRACTOR_SETTINGS}
    about = {
        "version": _VERSION,
        "encoder": lesson.encoder,
        "learners": learners,
        "extractors": extractors,
        "sentiments": of_sentiments,
    }
    file = io.BytesIO()
    arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def lesson_from_bytes(data: bytes, codebook: Codebook) -> Lesson | None:
    """None for one of another version, which is then learnt again from the examples."""
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    about = json.loads(arrays["about"].tobytes())
    if about["version"] != _VERSION:
        return None
    lesson = Lesson(
        codebook,
        about["encoder"],
        _get_learners(arrays, "", about["learners"]),
        of_sentiments=_get_learners(arrays, "sentiments ", about.get("sentiments", {})),
    )
    for number, (question, settings) in enumerate(about["extractors"].items()):
        from seqgpt_webui.learning.fields.extractor import Extractor
        from seqgpt_webui.learning.fields.tagger import Basis

        basis = Basis(**{name: arrays[f"fields {number} {name}"] for name in _OF_BASIS})
        of_extractor = {name: arrays[f"fields {number} {name}"] for name in _OF_EXTRACTOR}
        lesson.extractors[question] = Extractor(basis, **of_extractor, **settings)
    return lesson


def _put_learners(
    arrays: dict[str, np.ndarray], prefix: str, learners: Mapping[str, "Learner"]
) -> dict[str, dict[str, Any]]:
    """Adds their arrays, and returns the rest."""
    about = {}
    for number, (question, learner) in enumerate(learners.items()):
        regression, member = learner.regression, f"{prefix}{number}"
        arrays |= {f"{member} {name}": getattr(regression, name) for name in _OF_REGRESSION}
        arrays |= {f"{member} {name}": getattr(learner, name) for name in _OF_LEARNER}
        arrays[f"{member} unseen"] = np.array(list(regression.unseen.values()))
        about[question] = {name: getattr(learner, name) for name in _SETTINGS}
        about[question]["unseen"] = [key.hex() for key in regression.unseen]
    return about


def _get_learners(
    arrays: Mapping[str, np.ndarray], prefix: str, about: Mapping[str, dict[str, Any]]
) -> dict[str, "Learner"]:
    learners = {}
    for number, (question, settings) in enumerate(about.items()):
        from seqgpt_webui.learning.learner import Learner, Regression  # and with it scikit-learn

        keys, member = map(bytes.fromhex, settings.pop("unseen")), f"{prefix}{number}"
        regression = Regression(
            is_linear=settings["is_multi"],
            **{name: arrays[f"{member} {name}"] for name in _OF_REGRESSION},
            unseen=dict(zip(keys, arrays[f"{member} unseen"], strict=True)),
        )
        of_learner: dict[str, Any] = {name: arrays[f"{member} {name}"] for name in _OF_LEARNER}
        learners[question] = Learner(regression, **of_learner, **settings)
    return learners
