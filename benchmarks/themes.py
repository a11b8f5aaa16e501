"""Suggested themes against the known classes of the sets.

python -m benchmarks.themes agreement FOLDER        # with the encoder alone
python -m benchmarks.themes back FOLDER [SET ...]   # runs each set's suggested question
"""

import asyncio
import json
import random
import sys
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.report import table
from seqgpt import Codebook
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.findings.passages import unit
from seqgpt_webui.findings.themes import ThemeSample, as_read
from seqgpt_webui.jobs.runner import answer_texts
from seqgpt_webui.learning.vectors import encode, unpacked

SETS = ("ag_news", "thucnews", "banking77", "restaurants")
# The number of themes swings with the rows, so a figure is the mean over several draws.
DRAWS, DRAWN = 4, 0.8
ROWS_SORTED = 120


def classes_of(folder, name):
    rows = map(json.loads, (folder / f"{name}.jsonl").open())
    return {as_read(row["text"]): str(row.get("label") or sorted(row["labels"])) for row in rows}


def agreement_of(sample, classes):
    """By each text's main theme. Those with none count as one more theme."""
    main = [[*sample.themes_of[text], -1][0] for text in sample.texts]
    return nmi([classes[text] for text in sample.texts], main)


async def agreement(answerer, folder):
    rows = []
    for name in SETS:
        classes, figures = classes_of(folder, name), []
        texts, count = sorted(classes), len(set(classes.values()))
        draws = [random.Random(n).sample(texts, int(DRAWN * len(texts))) for n in range(DRAWS)]
        vectors = dict(zip(texts, map(unpacked, await encode(answerer.ask, texts)), strict=True))
        for drawn in (texts, *draws):
            sample = await ThemeSample.of(answerer.ask, drawn)
            told, own = await sample.divided(count), await sample.divided(None)
            points = np.array([vectors[text] for text in drawn])
            plain = KMeans(count, n_init=10, random_state=0).fit(unit(points - points.mean(0)))
            known = [classes[text] for text in drawn]
            ours = (agreement_of(told, classes), agreement_of(own, classes), len(own.themes))
            figures.append((nmi(known, plain.labels_), *ours))
        print(name, np.round(figures, 3).tolist(), file=sys.stderr)
        plain, told, own, found = np.mean(figures, 0)
        rows.append((name, f"{plain:.2f}", f"{told:.2f}", f"{own:.2f} ({found:.0f})"))
    table("Themes: NMI", ("Set", "k-means, told the number", "Ours, told the number", "Ours"), rows)


async def sorted_back(answerer, folder, *names):
    rows = []
    for name in names or SETS:
        sample = await ThemeSample.of(answerer.ask, list(classes_of(folder, name)))
        sample = await sample.divided(None)
        print(name, [(t.group, t.definition) for t in sample.themes], file=sys.stderr)
        question = sample.question()
        texts = random.Random(0).sample(
            list(filter(sample.themes_of.get, sample.texts)), ROWS_SORTED
        )
        answers = await answer_texts(answerer, Codebook((question,)), texts)
        given = [answer[question.name].labels for answer in answers]
        due = [
            (sample.themes[at].name, labels)
            for text, labels in zip(texts, given, strict=True)
            for at in sample.themes_of[text]
        ]
        broad = {label: question.group_of.get(label, label) for label in question.outcomes}
        shares = (
            np.mean([theme in labels for theme, labels in due]),
            np.mean([broad[theme] in map(broad.get, labels) for theme, labels in due]),
            np.mean([labels == [question.none] for labels in given]),
        )
        each = f"{np.mean(list(map(len, given))):.1f}"
        rows.append((name, len(sample.themes), *(f"{share:.0%}" for share in shares), each))
        print(rows[-1], file=sys.stderr)
    heads = ("Set", "Themes", "Sorted back", "Into its broad theme", "Called other", "Labels a row")
    table(f"Suggested labels, with {answerer.model.name}", heads, rows)


if __name__ == "__main__":
    what, folder, *sets = sys.argv[1:]
    measure = {"agreement": agreement, "back": sorted_back}[what]
    with open_answerer(Settings.read()) as served:
        asyncio.run(measure(served, Path(folder), *sets))
