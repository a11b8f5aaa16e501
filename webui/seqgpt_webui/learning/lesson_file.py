"""A lesson as bytes, which a job keeps so that it goes on with the same one after a restart.

The format is numpy's npz. `about` in it is JSON, and the other members are arrays.
"""

import io
import json

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt_webui.learning.lesson import Lesson

_VERSION = 2
_OF_REGRESSION = ("centre", "spread", "names", "examples", "of_examples", "rarity", "of_grams")
_OF_LEARNER = ("mean_scores", "weights", "weights_alone")
_SETTINGS = ("is_multi", "helps", "alone_from")
_OF_BASIS = ("centre", "components", "features")
_OF_EXTRACTOR = ("tagger", "weights", "weights_alone")
_EXTRACTOR_SETTINGS = ("absent", "answered_by", "single", "leading", "right_to_lack", "alone_from")


def lesson_to_bytes(lesson: Lesson) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    learners, extractors = {}, {}
    for number, (question, learner) in enumerate(lesson.learners.items()):
        regression = learner.regression
        arrays |= {f"{number} {name}": getattr(regression, name) for name in _OF_REGRESSION}
        arrays |= {f"{number} {name}": getattr(learner, name) for name in _OF_LEARNER}
        arrays[f"{number} unseen"] = np.array(list(regression.unseen.values()))
        learners[question] = {name: getattr(learner, name) for name in _SETTINGS}
        learners[question]["unseen"] = [key.hex() for key in regression.unseen]
    for number, (question, extractor) in enumerate(lesson.extractors.items()):
        arrays |= {f"fields {number} {name}": getattr(extractor.basis, name) for name in _OF_BASIS}
        arrays |= {f"fields {number} {name}": getattr(extractor, name) for name in _OF_EXTRACTOR}
        extractors[question] = {name: getattr(extractor, name) for name in _EXTRACTOR_SETTINGS}
    about = {
        "version": _VERSION,
        "encoder": lesson.encoder,
        "learners": learners,
        "extractors": extractors,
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
    lesson = Lesson(codebook, about["encoder"])
    for number, (question, settings) in enumerate(about["learners"].items()):
        from seqgpt_webui.learning.learner import Learner, Regression  # and with it scikit-learn

        keys = map(bytes.fromhex, settings.pop("unseen"))
        regression = Regression(
            is_linear=settings["is_multi"],
            **{name: arrays[f"{number} {name}"] for name in _OF_REGRESSION},
            unseen=dict(zip(keys, arrays[f"{number} unseen"], strict=True)),
        )
        of_learner = {name: arrays[f"{number} {name}"] for name in _OF_LEARNER}
        lesson.learners[question] = Learner(regression, **of_learner, **settings)
    for number, (question, settings) in enumerate(about["extractors"].items()):
        from seqgpt_webui.learning.fields.extractor import Extractor
        from seqgpt_webui.learning.fields.tagger import Basis

        basis = Basis(**{name: arrays[f"fields {number} {name}"] for name in _OF_BASIS})
        of_extractor = {name: arrays[f"fields {number} {name}"] for name in _OF_EXTRACTOR}
        lesson.extractors[question] = Extractor(basis, **of_extractor, **settings)
    return lesson
