"""Definitions and yes or no on the served model, and what several questions cost.

python -m benchmarks.questions shared    # five questions against one, on the full-size network
python -m benchmarks.questions FOLDER    # with ag_news, sst2 and restaurants as NAME.jsonl
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

import seqgpt
from benchmarks.full_size import model_folder
from benchmarks.report import spread, table
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt_webui.evaluation.intervals import proportion
from seqgpt_webui.evaluation.metrics import span_report


def answers(model, question, rows):
    found = model.analyze([text for text, _ in rows], seqgpt.Codebook((question,)))
    return [own[question.name] for own in found]


def share(hits):
    hits = list(hits)
    return f"{proportion(sum(hits), len(hits))}, {len(hits)} rows"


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


def several_labels(model, folder):
    rows = [
        (r["text"], r["labels"]) for r in map(json.loads, (folder / "restaurants.jsonl").open())
    ]
    labels = json.loads((folder / "restaurants.labels.json").read_text())
    given = [answer.labels for answer in answers(model, Choice(tuple(labels), True), rows)]
    known = [due for _, due in rows]
    report = span_report(*([frozenset(row) for row in side] for side in (known, given)))
    empty = share(not said for due, said in zip(known, given, strict=True) if not due)
    header = ("F1", "Precision", "Recall", "Left empty, of rows with no label")
    row = (report.f1, report.precision, report.recall, empty)
    table(f"Several labels, on {model.name}", header, [row])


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
            measure(served, Path(sys.argv[1]))
            several_labels(served, Path(sys.argv[1]))
