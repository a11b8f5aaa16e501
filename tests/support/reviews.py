"""A job of made-up reviews with made-up answers, whose figures follow from a row's number."""

from seqgpt import Classification, Codebook, Extraction
from seqgpt.codebook.answers import Sentiment, Span
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.results import next_texts, store_answers

LABELS = {"pizza": "food", "salad": "food", "waiter": "", "price": ""}


def reviews_codebook(*, groups=False):
    labels = {label: {"group": group if groups else ""} for label, group in LABELS.items()}
    about = {"name": "about", "labels": labels, "multi_label": True, "sentiment": True}
    questions = [
        about | {"kind": "choice"},
        {"name": "again", "kind": "yes_no", "ask": "Would they come again?"},
        {"name": "facts", "kind": "values", "fields": ["city"]},
    ]
    return Codebook.from_data({"questions": questions})


def felt_in(number):
    """Half like the pizza and a quarter the salad. A fifth dislike the waiter."""
    felt = {"pizza": "positive"} if number % 2 == 0 else {}
    if number % 4 == 0:
        felt["salad"] = "positive"
    if number % 5 == 0:
        felt["waiter"] = "negative"
    return felt


def reviews_table(count):
    """Those who dislike the waiter give 1 or 2 stars, and the others 4 or 5."""
    lines = ["order_id,day,shop,stars,text"]
    for number in range(count):
        stars = (1 if number % 5 == 0 else 4) + number // 20 % 2
        day, shop = f"2026-{1 + 4 * number // count:02}-15", ("North", "South", "East")[number % 3]
        said = " and ".join(f"the {label} was {felt}" for label, felt in felt_in(number).items())
        lines.append(f"{number},{day},{shop},{stars} stars,{number} came by and {said or 'left'}")
    return "\n".join(lines)


def answer_reviews(job):
    while texts := next_texts(job, 1_000):
        store_answers(job, list(map(_answers, texts)), "some/model", "some/model")
    return job


def _answers(text):
    number = int(text.split()[0])
    felt, again = felt_in(number), "no" if number % 5 == 0 else "yes"
    about = Classification(
        model="some/model",
        label=next(iter(felt), None),
        labels=list(felt),
        scores={label: 0.9 if label in felt else 0.1 for label in LABELS},
        sentiments={label: Sentiment(polarity, 0.9) for label, polarity in felt.items()},
    )
    cities = [Span("city", "Oslo", 0, 1, 0.9)] if number % 10 == 0 else []
    returning = Classification(model="some/model", label=again, labels=[again], scores={again: 0.9})
    facts = Extraction(model="some/model", spans=cities)
    return Answers({"about": about, "again": returning, "facts": facts})
