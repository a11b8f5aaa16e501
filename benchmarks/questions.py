"""Definitions, yes or no and none on the served model, and what several questions cost.

python -m benchmarks.questions cut       # chooses `none_below` on the model-labelled sentences
python -m benchmarks.questions shared    # five questions against one, on the full-size network
python -m benchmarks.questions FOLDER    # with ag_news.jsonl and sst2.jsonl
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

import seqgpt
from benchmarks import dev_set
from benchmarks.full_size import model_folder
from benchmarks.report import spread, table
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt_webui.evaluation.intervals import proportion


def answers(model, question, rows):
    found = model.analyze([text for text, _ in rows], seqgpt.Codebook((question,)))
    return [own[question.name] for own in found]


def share(hits):
    hits = list(hits)
    return f"{proportion(sum(hits), len(hits))}, {len(hits)} rows"


def with_one_label_gone(model, groups, labels):
    """Rows are asked without one label. Gives: had it, is right, how well it fits."""
    for gone, rows in zip(labels, groups, strict=True):
        question = Choice(tuple(x for x in labels if x != gone), none="other", none_below=1)
        for (_, label), answer in zip(rows, answers(model, question, rows), strict=True):
            yield label == gone, next(iter(answer.scores)) == label, 1 - answer.confidence


def by_cut(model, seen):
    figures = [
        (
            cut,
            share(fit < cut for is_gone, _, fit in seen if is_gone),
            share(is_right and fit >= cut for is_gone, is_right, fit in seen if not is_gone),
        )
        for cut in (0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
    ]
    table(f"None, on {model.name}", ("Cut", "Found", "The rest right"), figures)


def choose_cut(model):
    for topics in (*dev_set.TOPICS, dev_set.BROAD_TOPICS):
        rows = [(text, label) for label, texts in topics.items() for text in texts]
        by_cut(model, list(with_one_label_gone(model, [rows] * len(topics), list(topics))))


def measure(model, folder):
    news, films = (
        [(row["text"], row["label"]) for row in map(json.loads, (folder / name).open())]
        for name in ("ag_news.jsonl", "sst2.jsonl")
    )
    labels = sorted({label for _, label in news})

    def right(question, rows, meant):
        given = answers(model, question, rows)
        return share(a.label == meant(label) for a, (_, label) in zip(given, rows, strict=True))

    codes = {f"K{n}": label for n, label in enumerate(labels)}
    liked, sport = YesNo(ask="Did the writer like the film?"), YesNo(ask="Is this about sport?")
    figures = [
        ("Plain labels", right(Choice(tuple(labels)), news[:60], str)),
        (
            "Codes with definitions",
            right(Choice(codes), news[:60], lambda x: f"K{labels.index(x)}"),
        ),
        (liked.ask, right(liked, films, lambda x: "yes" if x == "positive" else "no")),
        (sport.ask, right(sport, news, lambda x: "yes" if x == "Sports" else "no")),
    ]
    table(f"Questions, on {model.name}", ("", "Right"), figures)
    by_cut(model, list(with_one_label_gone(model, [news[n::4] for n in range(4)], labels)))


def shared():
    pairs = ("good bad", "sports business", "early late", "person city", "cheap dear")
    questions = [Choice(tuple(pair.split()), name=pair) for pair in pairs]
    books, times = (questions[:1], questions), ([], [])
    with seqgpt.load(model_folder()[0]) as model:
        for turn in range(5):
            for number, (book, taken) in enumerate(zip(books, times, strict=True)):
                text = f"{turn} {number} " + "the parcel went to Nairobi " * 18
                started_s = time.perf_counter()
                model.analyze(text, seqgpt.Codebook(tuple(book)))
                taken.append((time.perf_counter() - started_s) * 1000)
        tokens = len(model._engine._planner.reader.vocabulary.encode(text))
    row = (*map(spread, times), f"{median(times[1]) / median(times[0]):.2f}")
    table(f"A text of {tokens} tokens", ("One question, ms", "Five, ms", "Times"), [row])


if __name__ == "__main__":
    if sys.argv[1] == "shared":
        shared()
    else:
        with seqgpt.load(*sys.argv[2:]) as served:
            choose_cut(served) if sys.argv[1] == "cut" else measure(served, Path(sys.argv[1]))
