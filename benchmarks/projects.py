"""Learning, choosing rows, leaving the model out, and the speed of themes.

python -m benchmarks.projects sets FOLDER CACHE    # with the served model's scores, kept in CACHE
python -m benchmarks.projects speed                # the full-size network, and made-up texts
"""

import asyncio
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from benchmarks import dev_set
from benchmarks.full_size import model_folder
from benchmarks.report import table
from seqgpt import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt.engine.request import Request
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.findings.themes import ThemeSample
from seqgpt_webui.jobs.runner import answer_texts
from seqgpt_webui.learning.answering import ProjectAnswering
from seqgpt_webui.learning.learner import Learner, Texts
from seqgpt_webui.learning.lesson import MAX_TESTED, scores_of
from seqgpt_webui.learning.picking import pick
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.learning.vectors import encode, unpacked
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.examples import Example
from seqgpt_webui.workspace.examples import add_examples
from tests.support.store import OWNER, new_project

SETS = ("thucnews", "chnsenticorp", "banking77", "ag_news", "sst2")
PICKED = 40


def read(folder, name):
    rows = [json.loads(line) for line in (folder / f"{name}.jsonl").open()]
    labels = json.loads((folder / f"{name}.labels.json").read_text())
    return [row["text"] for row in rows], labels, np.array([labels.index(r["label"]) for r in rows])


async def computed(answerer, texts, labels):
    async def vectors(own):
        return np.array(list(map(unpacked, await encode(answerer.ask, own))))

    found = await answer_texts(answerer, Codebook((question := Choice(tuple(labels)),)), texts)
    scores = np.array([scores_of(question, own["label"]) for own in found])
    return {"vectors": await vectors(texts), "names": await vectors(labels), "scores": scores}


class Set:
    def __init__(self, folder, name, cache):
        self.texts, self.labels, self.truth = read(folder, name)
        if not (path := cache / f"{name}.npz").exists():
            with open_answerer(Settings.read()) as answerer:
                np.savez(path, **asyncio.run(computed(answerer, self.texts, self.labels)))
        vars(self).update(np.load(path))

    def of(self, rows):
        return Texts([self.texts[n] for n in rows], self.vectors[rows])

    def taught(self, seen, unseen):
        """The unseen rows' scores as a click gets them, and which a job gets without the model."""
        truth = np.eye(len(self.labels), dtype=bool)[self.truth[seen]]
        names, scores = Texts(self.labels, self.names), self.scores[unseen]
        learner = Learner.fit(self.of(seen), truth, names, self.scores[seen], is_multi=False)
        alone = learner.predict(self.of(unseen), None)
        given = learner.predict(self.of(unseen), scores) if learner.helps else scores
        return given, alone, learner.confidence(alone) >= learner.alone_from

    def right(self, scores, rows):
        return (scores.argmax(1) == self.truth[rows]).mean()

    def regressed(self, seen, unseen):
        grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), sublinear_tf=True)
        features = hstack(
            [self.vectors, grams.fit(self.of(seen).texts).transform(self.texts)]
        ).tocsr()
        fitted = LogisticRegression(C=20).fit(features[seen], self.truth[seen])
        return fitted.score(features[unseen], self.truth[unseen])

    def folds(self, count, repeats):
        for seed in range(repeats):
            yield from StratifiedKFold(count, shuffle=True, random_state=seed).split(
                self.truth, self.truth
            )

    def picked(self, pool, order):
        """As in a review, where the confidences are the model's until Learn is clicked."""
        confidences, count = self.scores[pool].max(1), max(PICKED, len(self.labels))
        if order == "teaching":
            return pool[pick(self.vectors[pool], confidences, np.zeros(len(pool), bool), count)]
        keys = confidences if order == "doubtful" else np.random.default_rng(pool).random(len(pool))
        return pool[np.argsort(keys)[:count]]


def sets(folder, cache):
    learning, picking = [], []
    for name in SETS:
        own, figures = Set(folder, name, cache), []
        for seen, unseen in own.folds(4, 3):
            given, alone, skipped = own.taught(seen, unseen)
            in_a_job = np.where(skipped[:, None], alone, given)
            accuracies = [own.right(s, unseen) for s in (own.scores[unseen], given, in_a_job)]
            figures.append([*accuracies, skipped.mean(), own.regressed(seen, unseen)])
        learning.append((name, *(f"{share:.1%}" for share in np.mean(figures, 0))))
        orders = [
            [
                own.right(own.taught(own.picked(pool, o), rest)[0], rest)
                for pool, rest in own.folds(4, 5)
            ]
            for o in ("doubtful", "random", "teaching")
        ]
        picking.append((name, *(f"{share:.1%}" for share in np.mean(orders, 1))))
    heads = ("Model", "Learned", "In a job", "Model left out", "Logistic regression")
    table("Learning from three quarters of a set, on the rest", ("Set", *heads), learning)
    table(f"Learning from {PICKED} rows", ("Set", "Least sure", "Random", "Picked"), picking)


async def speed(answerer):
    rng, topics = random.Random(0), dev_set.TOPICS[1]

    def made_up(count):
        drawn = [rng.choice(list(topics)) for _ in range(count)]
        return {f"{rng.choice(topics[x])} Order {rng.randrange(10**6)}.": x for x in drawn}

    async def seconds(doing):
        started_s = time.perf_counter()
        await doing
        return time.perf_counter() - started_s

    async def suggest():
        await (await ThemeSample.of(answerer.ask, list(made_up(3000)))).divided(None)

    book = Codebook((Choice(tuple(topics)),))
    examples = [Example(text, {"label": AnswerData([x])}) for text, x in made_up(100).items()]
    with tempfile.TemporaryDirectory() as folder:
        project = new_project(Path(folder), book)
        add_examples(OWNER, project, examples)
        teacher = Teacher(project, answerer)
        await teacher.lesson()
        ways = (answerer.ask, ProjectAnswering(teacher, answerer.ask, may_skip=True))
        rates = [
            n / await seconds(way(Request.of(book, list(made_up(n)), origin="job")))
            for way, n in zip(ways, (100, 500), strict=True)
        ]
    texts, draw = list(made_up(5000)), np.random.default_rng(0)
    known, names = (Texts(own, draw.normal(size=(len(own), 384))) for own in (texts, texts[:77]))
    truth, scores = (
        np.eye(77, dtype=bool)[draw.integers(77, size=len(texts))],
        draw.dirichlet([1] * 77, MAX_TESTED),
    )
    fitting = await seconds(
        asyncio.to_thread(Learner.fit, known, truth, names, scores, is_multi=False)
    )
    rows = [
        ("Rows a second, by the model and in a project", f"{rates[0]:.1f} and {rates[1]:.1f}"),
        ("Learning from 5,000 encoded examples of 77 labels, s", f"{fitting:.1f}"),
        ("Themes of 3,000 rows, s", f"{await seconds(suggest()):.0f}"),
    ]
    table("Speed", ("", ""), rows)


if __name__ == "__main__":
    what, *paths = sys.argv[1], *map(Path, sys.argv[2:])
    if what == "sets":
        sets(*paths)
    else:
        with open_answerer(Settings.read(model=str(model_folder()[0]))) as served:
            asyncio.run(speed(served))
