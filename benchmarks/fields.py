"""Learning to extract, and learning several labels, on rows that learning has not seen.

python -m benchmarks.fields sets FOLDER CACHE     # the served model's answers are kept in CACHE
python -m benchmarks.fields speed FOLDER          # learning, and a job with and without the model
"""

import asyncio
import json
import pickle
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.receipts import plain
from benchmarks.report import table
from seqgpt import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.engine.request import Request
from seqgpt.wording.messages import UNREADABLE_TEXT
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.jobs.unreadable import answers_despite_language
from seqgpt_webui.learning.answering import ProjectAnswering
from seqgpt_webui.learning.fields.document import Document
from seqgpt_webui.learning.learner import Learner, Texts
from seqgpt_webui.learning.lesson import scores_of, teach_fields
from seqgpt_webui.learning.picking import pick
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.learning.vectors import encode, encode_pooled, encode_words, unpacked
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.examples import Example
from seqgpt_webui.workspace.examples import add_examples
from tests.support.store import OWNER, new_project

TYPED = {
    "company": {"one": True},
    "date": {"type": "date", "one": True},
    "total": {"type": "money", "one": True},
}
# A sample has 200 rows, so "180" stands in for 200 and leaves 20 to test on in each of ten turns.
SIZES = {"snips": (30, 100, 180), "crossner_politics": (30, 100, 180), "cluener": (30, 100, 180)}
SHUFFLES = 4
# The 39 fields of snips take the model too long, so the learner has them alone.
MOST_FIELDS_ASKED = 20
NOT_ASKED = UNREADABLE_TEXT(model="", sample="")


def question_for(folder, name):
    names = json.loads((folder / f"{name}.labels.json").read_text())
    if name == "restaurants":
        return Choice(tuple(names), multi_label=True)
    return Values(TYPED if name == "receipts" else tuple(names))


def example_of(row, question):
    values = row.get("values") or {}
    for span in row.get("spans", ()):
        values.setdefault(span["field"], []).append(span["text"])
    return Example(row["text"], {question.name: AnswerData(row.get("labels", []), values)})


async def computed(answerer, question, texts):
    given = []
    for start in range(0, len(texts), 8):
        request = Request.of(question, texts[start : start + 8], origin="job")
        if len(getattr(question, "fields", ())) > MOST_FIELDS_ASKED:
            given += [{question.name: question.unanswered(NOT_ASKED)} for _ in request.texts]
        else:
            given += await answers_despite_language(answerer.ask, request)
    names = getattr(question, "labels", ())
    embed = encode_pooled if names else encode
    return {
        "of_model": [answers[question.name] for answers in given],
        "vectors": np.array([unpacked(v) for v in await embed(answerer.ask, [*texts, *names])]),
        "words": [] if names else await encode_words(answerer.ask, texts),
    }


class Set:
    def __init__(self, folder, name, cache):
        self.rows = [json.loads(line) for line in (folder / f"{name}.jsonl").open()]
        self.question = question_for(folder, name)
        self.examples = [example_of(row, self.question) for row in self.rows]
        if not (path := cache / f"{name}.pickle").exists():
            with open_answerer(Settings.read()) as answerer:
                texts = [row["text"] for row in self.rows]
                path.write_bytes(
                    pickle.dumps(asyncio.run(computed(answerer, self.question, texts)))
                )
        vars(self).update(pickle.loads(path.read_bytes()))

    def splits(self, size, turns=SHUFFLES):
        order = random.Random(size).sample(range(len(self.rows)), len(self.rows))
        turns = max(turns, len(order) // (len(order) - size))
        for turn in range(turns):
            turned = np.roll(order, turn * len(order) // turns).tolist()
            yield turned[:size], turned[size:]

    def answers(self, seen, unseen):
        """For each unseen row: the model's answer, a click's and a job's, and if that is alone."""
        keys = {at: self.examples[at].key for at in seen}
        extractor, _ = teach_fields(
            self.question,
            [self.examples[at] for at in seen],
            {key: self.words[at] for at, key in keys.items()},
            {key: self.of_model[at] for at, key in keys.items()},
        )
        for at in unseen:
            tagged = extractor.propose(
                self.question, Document(self.rows[at]["text"], self.words[at])
            )
            learned = (
                extractor.improve(self.question, tagged, self.of_model[at]) or self.of_model[at]
            )
            alone, certainty = extractor.alone(self.question, tagged)
            is_alone = certainty >= extractor.alone_from
            yield at, (self.of_model[at], learned, alone if is_alone else learned), is_alone

    def tested(self, size):
        return [found for split in self.splits(size) for found in self.answers(*split)]

    def span_f1(self, found, way):
        """Spans count only with their exact offsets."""
        given = {
            (n, s.field, s.start, s.end)
            for n, (_, answers, _) in enumerate(found)
            for s in answers[way].spans
        }
        due = {
            (n, s["field"], s["start"], s["end"])
            for n, (at, _, _) in enumerate(found)
            for s in self.rows[at]["spans"]
        }
        return 2 * len(given & due) / (len(given) + len(due))

    def is_right(self, at, answer, field):
        given, due = answer.values(field), self.rows[at]["values"][field]
        return {plain(field, value) for value in given} == {plain(field, value) for value in due}


def calibration_error(own, found):
    """Of the learned values' confidences, in ten bins."""
    pairs = {
        (n, span.field, span.text): (
            span.score,
            span.text in own.examples[at].answers["fields"].values.get(span.field, ()),
        )
        for n, (at, answers, _) in enumerate(found)
        for span in answers[1].spans
    }
    scores, is_right = np.array(list(pairs.values())).T
    return np.abs(np.bincount((scores * 9.999).astype(int), scores - is_right)).sum() / len(scores)


def spans(folder, cache):
    rows = []
    for name, sizes in SIZES.items():
        own = Set(folder, name, cache)
        for size in sizes:
            found = own.tested(size)
            figures = [f"{100 * own.span_f1(found, way):.1f}" for way in range(3)]
            alone = np.mean([is_alone for _, _, is_alone in found])
            rows.append(
                (name, size, *figures, f"{alone:.0%}", f"{calibration_error(own, found):.1%}")
            )
    heads = (
        "Examples",
        "Model",
        "Learned",
        "In a job",
        "Rows without the model",
        "Calibration error",
    )
    table("Span F1", ("Set", *heads), rows)


def receipts(folder, cache):
    own, rows = Set(folder, "receipts", cache), []

    def shares(found, way):
        right = [[own.is_right(at, answers[way], f) for f in TYPED] for at, answers, _ in found]
        return [f"{share:.0%}" for share in np.mean(right, 0)]

    for size in (10, 30, 60):
        found = [x for split in own.splits(size, 8) for x in own.answers(*split)]
        rows += [("Model", *shares(found, 0), "")] if not rows else []
        rows.append((f"{size} examples", *shares(found, 1), ""))
        rows.append(
            (f"{size}, in a job", *shares(found, 2), f"{np.mean([x[2] for x in found]):.0%}")
        )
    found = []
    for pool, unseen in own.splits(70, 8):
        confidences = np.array([Answers({"fields": own.of_model[at]}).confidence for at in pool])
        picked = pick(own.vectors[pool], confidences, np.zeros(len(pool), bool), 30)
        found += own.answers([pool[at] for at in picked], unseen)
    rows.append(("30, most useful first", *shares(found, 1), ""))
    table("Receipts that are exactly right", ("", *TYPED, "Rows without the model"), rows)


def several_labels(folder, cache):
    own, rows = Set(folder, "restaurants", cache), []
    labels, texts = own.question.labels, [row["text"] for row in own.rows]
    truth = np.array([[label in row["labels"] for label in labels] for row in own.rows])
    scores = np.array([scores_of(own.question, answer) for answer in own.of_model])
    names = Texts(labels, own.vectors[len(texts) :])

    def of(some):
        return Texts([texts[at] for at in some], own.vectors[some])

    for size in (30, 100):
        given, due = [], []
        for seen, unseen in own.splits(size, 10):
            learner = Learner.fit(of(seen), truth[seen], names, scores[seen], is_multi=True)
            learned = (
                learner.predict(of(unseen), scores[unseen]) if learner.helps else scores[unseen]
            )
            given.append([scores[unseen] >= 0.5, learned >= 0.5])
            due.append(truth[unseen])
        found, wanted = np.concatenate(given, 1), np.concatenate(due)
        f1s = (2 * (way & wanted).sum() / (way.sum() + wanted.sum()) for way in found)
        rows.append((size, *(f"{f1:.3f}" for f1 in f1s)))
    table("restaurants, F1 of the labels", ("Examples", "Model", "Learned"), rows)


async def speed(folder, answerer, name, seen, unseen):
    rows = [json.loads(line) for line in (folder / f"{name}.jsonl").open()]
    question = question_for(folder, name)
    texts = [row["text"] for row in rows[-unseen:]]
    request = Request.of(question, texts, origin="job", use_cache=False)
    with tempfile.TemporaryDirectory() as home:
        project = new_project(Path(home), Codebook((question,)), name)
        add_examples(OWNER, project, [example_of(row, question) for row in rows[:seen]])
        await Teacher(project, answerer).lesson()
        seconds = []
        answering = ProjectAnswering(
            teacher := Teacher(project, answerer), answerer.ask, may_skip=True
        )
        for doing in (teacher.lesson, lambda: answerer.ask(request), lambda: answering(request)):
            started_s = time.perf_counter()
            done = await doing()
            seconds.append(time.perf_counter() - started_s)
    alone = np.mean([not answers.model for answers in done])
    return (
        name,
        seen,
        f"{seconds[0]:.1f}",
        *(f"{unseen / s:.1f}" for s in seconds[1:]),
        f"{alone:.0%}",
    )


if __name__ == "__main__":
    what, data, *kept = sys.argv[1], *map(Path, sys.argv[2:])
    if what == "speed":
        with open_answerer(Settings.read()) as served:
            measured = [asyncio.run(speed(data, served, "receipts", 30, 20))]
        heads = (
            "Examples",
            "Learning, s",
            "The model's rows a second",
            "The job's",
            "Without the model",
        )
        table("Speed", ("Set", *heads), measured)
    else:
        for measure in (receipts, several_labels, spans):
            measure(data, *kept)
