"""The check on whether any label fits: its weights, and how well it does.

python -m benchmarks.fit           # fits the weights to the model-labelled sentences
python -m benchmarks.fit FOLDER    # with offtopic, ag_news and sst2 as NAME.jsonl
"""

import json
import sys
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

import seqgpt
from benchmarks import dev_set
from benchmarks.questions import answers, share
from benchmarks.report import table
from seqgpt.codebook.questions import Choice
from seqgpt.tasks import fit

SIGNS = get_args(fit.Sign)
# The default cut finds this share of the sentences that fit no label.
FOUND = 0.9


def as_rows(texts_by_label):
    return [(text, label) for label, texts in texts_by_label.items() for text in texts]


def dev_questions():
    """Labels, and the rows that are asked with them. A row's own label may be missing."""
    for topics in (*dev_set.TOPICS, dev_set.BROAD_TOPICS):
        for gone in topics:
            yield [label for label in topics if label != gone], as_rows(topics)
    yield list(dev_set.REQUESTS), as_rows(dev_set.REQUESTS | {"": dev_set.OFF_TOPIC})
    for kinds in (dev_set.MOODS, dev_set.URGENCY):
        yield list(kinds), as_rows(kinds)


def fit_weights(model):
    signs, has_label = [], []
    for labels, rows in dev_questions():
        for row in rows:
            with patch.object(fit, "probability_of_fit", wraps=fit.probability_of_fit) as weighed:
                answers(model, Choice(tuple(labels), none="other"), [row])
            signs.append([weighed.call_args.args[0][name] for name in SIGNS])
            has_label.append(row[1] in labels)
    signs, has_label = np.array(signs), np.array(has_label)
    mean, scale = signs.mean(0), signs.std(0)
    regression = LogisticRegression(class_weight="balanced").fit((signs - mean) / scale, has_label)
    weights = regression.coef_[0] / scale
    cut = np.quantile(signs[~has_label] @ weights, FOUND)
    # Where the line between the two kinds' means crosses the cut.
    without, step = signs[~has_label].mean(0), signs[has_label].mean(0) - signs[~has_label].mean(0)
    borderline = without + step * (cut - without @ weights) / (step @ weights)
    kept = share(signs[has_label] @ weights >= cut)
    figures = zip(SIGNS, weights.round(2), borderline.round(2), strict=True)
    table(f"On {model.name}. Kept: {kept}", ("Sign", "Weight", "Borderline"), figures)


def validated(model, labels, rows):
    """For each row: whether its label is missing, whether the best label is right, and the fit."""
    question = Choice(tuple(labels), none="other", none_below=1)
    for (_, label), answer in zip(rows, answers(model, question, rows), strict=True):
        yield label not in labels, next(iter(answer.scores)) == label, 1 - answer.confidence


def by_cut(title, seen):
    figures = [
        (
            cut,
            share(gone) if (gone := [fit < cut for is_gone, _, fit in seen if is_gone]) else "",
            share(is_right and fit >= cut for is_gone, is_right, fit in seen if not is_gone),
        )
        for cut in (0, 0.02, 0.1, 0.2, Choice.none_below, 0.4, 0.5)
    ]
    table(title, ("Cut", "Found", "The rest right"), figures)


def measure(model, folder):
    def rows(name):
        lines = (folder / f"{name}.jsonl").read_text().splitlines()
        return [(row["text"], row["label"]) for row in map(json.loads, lines)]

    def labels(name):
        return json.loads((folder / f"{name}.labels.json").read_text())

    for name in ("offtopic", "sst2"):
        by_cut(f"{name}, on {model.name}", list(validated(model, labels(name), rows(name))))
    topics, seen = labels("ag_news"), []
    for turn, gone in enumerate(topics):
        others = [label for label in topics if label != gone]
        seen += validated(model, others, rows("ag_news")[turn :: len(topics)])
    by_cut(f"ag_news without one label, on {model.name}", seen)


if __name__ == "__main__":
    with seqgpt.load() as served:
        measure(served, Path(sys.argv[1])) if sys.argv[1:] else fit_weights(served)
