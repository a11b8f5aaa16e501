"""How right the sentiments of labels are, on the served model.

python -m benchmarks.sentiment FOLDER [MODEL]    # with restaurants and chnsenticorp as NAME.jsonl
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

import seqgpt
from benchmarks.questions import share
from benchmarks.report import table
from seqgpt.codebook.answers import POLARITIES
from seqgpt.codebook.questions import Choice, Feeling


def sentiment_of(model, question, label, text):
    """Of a label that is given, not found."""
    feeling = Feeling.of(question, label)
    answer = model.analyze(text, seqgpt.Codebook((feeling,)))[feeling.name]
    return answer.sentiments.get(label)


def found_labels(model, question, rows):
    answers = model.analyze([row["text"] for row in rows], seqgpt.Codebook((question,)))
    pairs = [
        (row["sentiment"][label], sentiment)
        for row, answer in zip(rows, answers, strict=True)
        for label, sentiment in answer[question.name].sentiments.items()
        if label in row["sentiment"]
    ]
    due = Counter(known for known, _ in pairs)
    figures = [
        ("All", share(known == given.label for known, given in pairs)),
        *(
            (f"Known to be {polarity}", share(g.label == k for k, g in pairs if k == polarity))
            for polarity in POLARITIES
            if due[polarity]
        ),
        ("Always the commonest", share(known == max(due, key=due.get) for known, _ in pairs)),
        ("Have a quote", share(bool(given.quote) for _, given in pairs)),
    ]
    table(f"Sentiments of rightly found labels, on {model.name}", ("", "Right"), figures)


def opposite_opinions(model, question, rows):
    """Few rows praise one thing and blame another, so pairs of rows are joined."""
    lone = [
        (r["text"], *item) for r in rows for item in r["sentiment"].items() if not r["labels"][1:]
    ]
    chance, right, quoted = random.Random(1), [], []
    for blame in (row for row in lone if row[2] == "negative"):
        praise = chance.choice([row for row in lone if row[2] == "positive" and row[1] != blame[1]])
        both = chance.sample([blame, praise], 2)
        for sentence, label, known in both:
            given = sentiment_of(model, question, label, " ".join(text for text, _, _ in both))
            right.append(given.label == known)
            if given.quote:
                quoted.append(given.quote.text in sentence)
    figures = [("Sentiment", share(right)), ("Quote is from its own sentence", share(quoted))]
    table(f"Praise beside blame, with the labels given, on {model.name}", ("", "Right"), figures)


def chinese(model, rows):
    """Each review has one known sentiment, which is taken as that of the hotel."""
    feeling, meant = Feeling("酒店", ("酒店",)), {"正面": "positive", "负面": "negative"}
    answers = model.analyze([row["text"] for row in rows], seqgpt.Codebook((feeling,)))
    given = (answer[feeling.name].sentiments.get(feeling.about) for answer in answers)
    right = (bool(g) and g.label == meant[row["label"]] for g, row in zip(given, rows, strict=True))
    table(f"Chinese reviews, on {model.name}", ("Right",), [(share(right),)])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    restaurants, hotels = (
        list(map(json.loads, (folder / f"{name}.jsonl").open()))
        for name in ("restaurants", "chnsenticorp")
    )
    labels = tuple(json.loads((folder / "restaurants.labels.json").read_text()))
    aspects = Choice(labels, multi_label=True, sentiment=True)
    with seqgpt.load(*sys.argv[2:]) as served:
        chinese(served, hotels)
        found_labels(served, aspects, restaurants)
        opposite_opinions(served, aspects, restaurants)
