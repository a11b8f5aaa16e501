"""A lesson as bytes, which a job keeps so that it goes on with the same one after a restart.

The format is numpy's npz. `about` in it is JSON, and the other members are the learners' arrays.
"""

import io
import json

import numpy as np

from seqgpt.codebook.book import Codebook
from seqgpt_webui.learning.hints import Hints
from seqgpt_webui.learning.lesson import Lesson

_VERSION = 1
_OF_REGRESSION = ("centre", "names", "examples", "of_examples", "rarity", "of_grams")
_OF_LEARNER = ("mean_scores", "weights", "weights_alone")
_SETTINGS = ("is_multi", "helps", "alone_from")


def lesson_to_bytes(lesson: Lesson) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    learners = {}
    for number, (question, learner) in enumerate(lesson.learners.items()):
        regression = learner.regression
        arrays |= {f"{number} {name}": getattr(regression, name) for name in _OF_REGRESSION}
        arrays |= {f"{number} {name}": getattr(learner, name) for name in _OF_LEARNER}
        arrays[f"{number} unseen"] = np.array(list(regression.unseen.values()))
        learners[question] = {name: getattr(learner, name) for name in _SETTINGS}
        learners[question]["unseen"] = [key.hex() for key in regression.unseen]
    about = {
        "version": _VERSION,
        "encoder": lesson.encoder,
        "learners": learners,
        "hints": {
            question: {name: [h.kept, sorted(h.rejected)] for name, h in fields.items()}
            for question, fields in lesson.hints.items()
        },
        "hinting": [key.hex() for key in lesson.hinting],
    }
    file = io.BytesIO()
    arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def lesson_from_bytes(data: bytes, codebook: Codebook) -> Lesson:
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    about = json.loads(arrays["about"].tobytes())
    lesson = Lesson(codebook, about["encoder"], hinting=set(map(bytes.fromhex, about["hinting"])))
    for question, fields in about["hints"].items():
        lesson.hints[question] = {
            name: Hints(kept, frozenset(rejected)) for name, (kept, rejected) in fields.items()
        }
    for number, (question, settings) in enumerate(about["learners"].items()):
        from seqgpt_webui.learning.learner import Learner, Regression  # and with it scikit-learn

        keys = map(bytes.fromhex, settings.pop("unseen"))
        regression = Regression(
            **{name: arrays[f"{number} {name}"] for name in _OF_REGRESSION},
            unseen=dict(zip(keys, arrays[f"{number} unseen"], strict=True)),
        )
        of_learner = {name: arrays[f"{number} {name}"] for name in _OF_LEARNER}
        lesson.learners[question] = Learner(regression, **of_learner, **settings)
    return lesson
