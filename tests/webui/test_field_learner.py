"""Learning fields, with made-up word vectors and a made-up model."""

import itertools
import zlib

import numpy as np
import pytest

from seqgpt import Codebook, Extraction
from seqgpt.codebook.answers import RecordList
from seqgpt.codebook.questions import Records, Values
from seqgpt.text.spans import spans_of
from seqgpt.text.words import word_places
from seqgpt.wording.messages import UNREADABLE_TEXT
from seqgpt_webui.learning.fields.document import Document
from seqgpt_webui.learning.fields.known import fields_answered
from seqgpt_webui.learning.fields.lattice import BEGINS, ENDS, INSIDE, Lattice, steps_of
from seqgpt_webui.learning.fields.records import as_records
from seqgpt_webui.learning.lesson import Lesson, teach_fields
from seqgpt_webui.learning.lesson_file import lesson_from_bytes, lesson_to_bytes
from seqgpt_webui.store.answer_data import AnswerData, as_data
from seqgpt_webui.store.examples import Example, Signature
from tests.support.invoices import INVOICE_FIELDS, invoice, order

INVOICES = Values(INVOICE_FIELDS)
UNREADABLE = UNREADABLE_TEXT(model="", sample="")


def vectors_of(text):
    seeds = (zlib.crc32(word.encode()) for word in Document(text).written)
    return b"".join(np.random.default_rng(seed).bytes(16) for seed in seeds)


def said(text, **values):
    return Extraction(spans=spans_of(text, values))


def taught(question, known, model=said):
    examples = [Example(text, {question.name: data}) for text, data in known]
    vectors = {example.key: vectors_of(example.text) for example in examples}
    return teach_fields(question, examples, vectors, {e.key: model(e.text) for e in examples})


def invoices(count):
    return [(text, AnswerData(values=values)) for text, values in map(invoice, range(count))]


def answer(question, extractor, text, of_model):
    tagged = extractor.propose(question, Document(text, vectors_of(text)))
    return extractor.improve(question, tagged, of_model)


@pytest.fixture(scope="module")
def learnt():
    return taught(INVOICES, invoices(24), lambda text: said(text, total=["200.00"]))


def markings(start, length):
    """Every list of (field, first, last) for two fields."""
    if start == length:
        yield []
        return
    yield from markings(start + 1, length)
    for field, last in itertools.product(range(2), range(start, length)):
        yield from ([(field, start, last), *rest] for rest in markings(last + 1, length))


def test_the_lattice_sums_every_marking():
    scores = np.random.default_rng(0).normal(size=(7, 3, 2))
    weights = {
        tuple(marks): np.exp(
            sum(
                scores[a, BEGINS, f] + scores[a : b + 1, INSIDE, f].sum() + scores[b, ENDS, f]
                for f, a, b in marks
            )
        )
        for marks in markings(0, 5)
    }
    total, alone = sum(weights.values()), Lattice(scores[:5], steps_of(np.array([5])))
    assert alone.log_total == pytest.approx(np.log(total))
    found = {(field, first, last): chance for field, first, last, chance in alone.values(1e-12)}
    assert len(found) == 30
    for mark, chance in found.items():
        assert chance == pytest.approx(
            sum(w for marks, w in weights.items() if mark in marks) / total
        )
    together = Lattice(np.vstack([scores[5:], scores[:5]]), steps_of(np.array([2, 5])))
    assert together.probabilities[2:] == pytest.approx(alone.probabilities)


def test_words_keep_figures_whole_and_part_chinese():
    text = "Paid RM 1,250.50 (net) 给杭州"
    words = [text[start:end] for start, end in word_places(text)]
    assert words == ["Paid", "RM", "1,250.50", "(", "net", ")", "给", "杭", "州"]


def test_one_invoices_total_is_not_offered_for_the_next(learnt):
    extractor, gain = learnt
    earlier = invoice(3)[1]["total"][0]
    text = f"Oak Books Ltd\nInvoice 90\nmugs {earlier}\nrugs 1.10\nTotal  -$77.70\nCash 200.00"
    found = answer(INVOICES, extractor, text, said(text, total=["200.00"]))
    shop, total = found.spans
    assert (shop.text, total.text, total.value) == ("Oak Books Ltd", "-$77.70", -77.7)
    assert (text[total.start : total.end], found.source) == (total.text, "learned")
    assert (gain.before, gain.helped) == (0, True)
    assert gain.after > 0.9
    assert [count for count, _ in gain.curve] == [6, 12, 24]


def test_a_job_keeps_the_same_extractor_and_may_leave_the_model_out(learnt):
    book, (extractor, gain) = Codebook((INVOICES,)), learnt
    kept = lesson_from_bytes(lesson_to_bytes(Lesson(book, extractors={"fields": extractor})), book)
    text, values = invoice(100)
    tagged = kept.extractors["fields"].propose(INVOICES, Document(text, vectors_of(text)))
    found, certainty = kept.extractors["fields"].alone(INVOICES, tagged)
    assert (found, certainty) == extractor.alone(INVOICES, tagged)
    assert as_data(found).values == values
    assert gain.without_model > 0.8

    prose = "Nothing was bought, and nobody paid."
    tagged = extractor.propose(INVOICES, Document(prose, vectors_of(prose)))
    assert extractor.alone(INVOICES, tagged)[1] < extractor.alone_from


def test_a_field_that_the_model_gets_right_is_never_made_worse():
    """Nothing in the text tells the lucky word, so only the model can know it."""
    question, rng, known = (
        Values({"lucky": {}, "total": {"type": "money"}}),
        np.random.default_rng(0),
        {},
    )
    for number in range(48):
        words = ["".join(rng.choice(list("bcdfghk"), 6)) for _ in range(8)]
        text, values = invoice(number)
        known[f"{text}\n{' '.join(words)}"] = {
            "lucky": [str(rng.choice(words))],
            "total": values["total"],
        }
    seen = [(text, AnswerData(values=values)) for text, values in known.items()][:28]
    extractor, gain = taught(question, seen, lambda text: said(text, lucky=known[text]["lucky"]))
    assert [(field.before, field.after > 0.9) for field in gain.fields] == [(1, True), (0, True)]
    assert gain.without_model == 0
    for text, values in list(known.items())[28:]:
        found = answer(question, extractor, text, said(text, lucky=values["lucky"]))
        assert found.values("lucky") == values["lucky"]


def test_a_perfect_model_is_left_alone():
    right = dict(map(invoice, range(12)))
    extractor, gain = taught(INVOICES, invoices(12), lambda text: said(text, **right[text]))
    assert (gain.before, gain.helped, gain.without_model) == (1, False, 0)
    text, values = invoice(50)
    assert answer(INVOICES, extractor, text, said(text, **values)) is None


def test_an_example_is_judged_by_a_tagger_that_has_not_seen_it():
    rng, known = np.random.default_rng(0), []
    for _ in range(20):
        words = ["".join(rng.choice(list("bcdfghk"), 6)) for _ in range(10)]
        known.append((" ".join(words * 2), AnswerData(values={"a": [str(rng.choice(words))]})))
    extractor, gain = taught(question := Values(("a",)), known)
    unanswered = question.unanswered(UNREADABLE)
    found = [answer(question, extractor, text, unanswered).values("a") for text, _ in known]
    assert np.mean([x == data.values["a"] for x, (_, data) in zip(found, known, strict=True)]) < 0.5
    assert gain.after < 0.5


def test_a_value_is_found_in_any_spelling_and_one_that_is_not_there_is_reported():
    known = invoices(12)
    known[0][1].values["total"] = [f"{float(known[0][1].values['total'][0]):.3f}0"]
    known[1][1].values["shop"] = ["Somebody Else"]
    known[2][1].values["shop"] = [known[2][1].values["shop"][0].upper()]
    _, gain = taught(INVOICES, known)
    assert [(value.field, value.value) for value in gain.unfound] == [("shop", "Somebody Else")]


def test_records_are_learnt_field_by_field_and_put_together():
    question = Records({"goods": {}, "count": {"type": "number"}})
    known = [(text, AnswerData(records=records)) for text, records in map(order, range(20))]
    extractor, gain = taught(question, known, lambda _: RecordList())
    text, records = order(77)
    assert as_data(answer(question, extractor, text, RecordList())).records == records
    assert (gain.helped, extractor.leading) == (True, ["count"])


def test_examples_from_before_a_field_was_added_say_nothing_of_it():
    def example(job="", **values):
        signatures = {"fields": Signature("", "", None, job)}
        return Example("x", {"fields": AnswerData(values=values)}, signatures=signatures)

    question, old, new = Values(("a", "b")), example(a=["x"]), example(a=["x"], b=[])
    assert fields_answered(question, [old] * 10 + [new] * 5) == [{"a"}] * 10 + [{"a", "b"}] * 5
    rare = [old] * 10 + [new] + [old] * 5  # as a spreadsheet gives a field that few texts have
    assert fields_answered(question, rare) == [{"a", "b"}] * 16
    reviewed = [example("job", a=[], b=["x"]), example("job", a=[])]
    assert fields_answered(question, reviewed) == [{"a", "b"}, {"a"}]


def test_the_model_keeps_a_field_in_a_tie_and_an_unfamiliar_text_goes_to_it():
    right = dict(map(invoice, range(24)))
    known = [*invoices(24), ("A note, with nothing to pay", AnswerData())]
    extractor, gain = taught(
        INVOICES, known, lambda t: said(t, total=right.get(t, {}).get("total", []))
    )
    assert [field.answered_by == "model" for field in gain.fields] == [False, True]
    text = "Elm Books Ltd\nInvoice 7\nrugs 40.00\nYou owe us 45.20"
    assert answer(INVOICES, extractor, text, said(text, total=["45.20"])).values("total") == [
        "45.20"
    ]
    tagged = extractor.propose(INVOICES, Document("Hello there", vectors_of("Hello there")))
    assert extractor.alone(INVOICES, tagged)[1] < extractor.alone_from <= 1


def test_a_missing_value_lowers_the_confidence_and_a_failure_stays_one(learnt):
    text = "Elm Books Ltd\nInvoice\nThank you\nCome again\nSoon"
    found = answer(INVOICES, learnt[0], text, said(text))
    assert (found.values("total"), found.confidence < 0.1) == ([], True)
    assert answer(INVOICES, learnt[0], text, INVOICES.unanswered("It broke down")) is None


def test_a_field_whose_values_are_never_found_stays_the_models():
    known = invoices(24)
    for _, data in known:
        data.values["shop"] = ["Somebody Else"]
    extractor, gain = taught(INVOICES, known, lambda t: said(t, shop=[t.splitlines()[0]]))
    assert (extractor.answered_by["shop"], gain.without_model) == ("model", 0)


def test_to_find_nothing_is_unsure_where_values_are_mostly_missed():
    rng, known = np.random.default_rng(0), []
    for number in range(20):
        words = ["".join(rng.choice(list("bcdfghk"), 6)) for _ in range(10)]
        values = {"a": [str(rng.choice(words))] if number % 3 else []}
        known.append((" ".join(words), AnswerData(values=values)))
    question = Values(("a",))
    extractor, _ = taught(question, known, lambda _: question.unanswered(UNREADABLE))
    found = answer(question, extractor, "some other words", question.unanswered(UNREADABLE))
    assert found.confidence < 0.5


def test_a_field_that_always_had_one_value_gets_one():
    extractor, _ = taught(question := Values({"total": {"type": "money"}}), invoices(16))
    text = "Elm Books Ltd\nrugs 1.10\nTotal 7.00\nAmount due 7.42\nCash 200.00"
    assert len(answer(question, extractor, text, said(text)).spans) == 1


def test_copies_are_not_tested_on_each_other():
    rng, known = np.random.default_rng(0), []
    for _ in range(8):
        words = ["".join(rng.choice(list("bcdfghk"), 6)) for _ in range(10)]
        data = AnswerData(values={"a": [str(rng.choice(words))]})
        known += [(" ".join(words) + "!" * copy, data) for copy in range(4)]
    assert taught(Values(("a",)), known)[1].curve[-1][1] < 0.5


def test_a_first_value_that_comes_again_is_a_record_only_if_it_says_more():
    text = "3 chairs and 5 lamps and 7 chairs, and those lamps"
    spans = spans_of(text, {"goods": ["chairs", "lamps"], "count": ["3", "5", "7"]})
    found = as_data(as_records(Records(("goods", "count")), spans, ["count"])).records
    assert [(r["count"], r["goods"]) for r in found] == [
        ("3", "chairs"),
        ("5", "lamps"),
        ("7", "chairs"),
    ]


@pytest.mark.parametrize("values", [{}, {"a": ["nowhere"]}, {"a": ["x"]}])
def test_examples_that_teach_nothing_do_no_harm(values):
    known = [("x" + "!" * number, AnswerData(values=values)) for number in range(10)]
    extractor, gain = taught(question := Values(("a",)), known)
    assert 0 <= gain.after <= 1
    assert answer(question, extractor, "x", question.unanswered(UNREADABLE)).answered
