"""What a person's answer may be, and when it may take another's place. Every door goes by this."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from seqgpt.codebook.answers import POLARITIES, Polarity
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt.codebook.sentiments import renamed_polarities
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.evaluation.known import split_cell
from seqgpt_webui.store.answer_data import Answerable, AnswerData
from seqgpt_webui.store.examples import Example, Examples, Signature
from seqgpt_webui.store.labels import Labels
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.visitors import Visitor

# What giving an example did to the answers that its text had.
Effect = Literal["new", "replaced", "same"]


@dataclass(frozen=True)
class CellEdit:
    """What one box of a table now holds: a choice's labels, one field's values, or the sentiment
    of the label that `field` names."""

    question: str
    field: str
    typed: str

    def applied(self, question: Answerable, before: AnswerData) -> AnswerData:
        """The question's whole answer."""
        if not isinstance(question, Choice):
            kept = {name: v for name, v in before.values.items() if name in question.fields}
            return AnswerData(values=kept | {self.field: split_cell(self.typed)})
        if self.field:
            return AnswerData(before.labels, sentiments={self.field: polarity_meant(self.typed)})
        if self.typed in question.outcomes or (self.typed and not question.multi_label):
            return AnswerData(labels=[self.typed])
        return AnswerData(labels=split_cell(self.typed))


def question_named(questions: Collection[Answerable], name: str) -> Answerable:
    for question in questions:
        if question.name == name:
            return question
    raise InvalidInputError(messages.NO_SUCH_QUESTION(name=name[:80]))


def polarity_meant(typed: str) -> Polarity:
    """Whatever its case."""
    for polarity in POLARITIES:
        if polarity == typed.strip().casefold():
            return polarity
    raise InvalidInputError(messages.NO_SUCH_SENTIMENT(name=typed[:80]))


def validated(question: Answerable, data: AnswerData, labels: Labels | None = None) -> AnswerData:
    """Tidied, or refused with its cause. With `labels`, a label's former name will do."""
    if labels:
        name_of = partial(labels.current_name, question.name)
        sentiments = renamed_polarities(data.sentiments, name_of)
        data = replace(data, labels=list(map(name_of, data.labels)), sentiments=sentiments)
    data = tidied(data)
    if problem := fault(question, data):
        raise InvalidInputError(problem)
    return data


def tidied(data: AnswerData) -> AnswerData:
    def distinct(values: dict[str, list[str]]) -> dict[str, list[str]]:
        return {
            name: list(dict.fromkeys(filter(None, map(_tidy, v)))) for name, v in values.items()
        }

    records = (
        {name: _tidy(v) for name, v in record.items() if _tidy(v)} for record in data.records
    )
    return AnswerData(
        list(dict.fromkeys(data.labels)),
        distinct(data.values),
        [record for record in records if record],
        {_tidy(name): values for name, values in distinct(data.rejected).items()},
        data.sentiments,
    )


def fault(question: Answerable, data: AnswerData) -> str:
    """Why the question could not be given this answer today, or ""."""
    outcomes = question.outcomes if isinstance(question, Choice) else ()
    fields = question.fields if isinstance(question, Values) else ()
    parts = question.fields if isinstance(question, Records) else ()
    unknown = {
        *set(data.labels).difference(outcomes),
        *set(data.values).difference(fields),
        *{name for record in data.records for name in record}.difference(parts),
    }
    if unknown:
        return messages.UNKNOWN_NAME(name=min(unknown)[:80])
    for label in data.sentiments:
        is_asked = isinstance(question, Choice) and question.sentiment and label != question.none
        if not (is_asked and label in data.labels):
            return messages.TAKES_NO_SENTIMENT(name=label[:80])
    if isinstance(question, Choice):
        return (
            messages.ONE_LABEL_ONLY() if len(data.labels) > 1 and not question.multi_label else ""
        )
    for name, values in data.values.items():
        if len(values) > 1 and name in question.single_fields:
            return messages.ONE_VALUE_ONLY(name=name)
    return ""


def give(
    examples: Examples, new: Example, visitor: Visitor, *, job: str = "", has_seen: bool = False
) -> Effect:
    """Store validated answers, signed by the visitor. `job` is the one in review, if any."""
    old = examples.with_key(new.key) or Example(new.text, {})
    new = replace(new, answers={q: _with_sentiments_kept(q, new, old) for q in new.answers})
    changed = {
        question: data
        for question, data in new.answers.items()
        if question not in old.answers or not old.answers[question].says_the_same(data)
    }
    replaced = [old.signatures[question] for question in changed if question in old.signatures]
    for by in replaced:
        if not may_overwrite(visitor, by, has_seen=has_seen):
            text = (new.text or new.place)[:60]
            raise ConflictError(messages.ANSWERED_BY_ANOTHER(text=text, name=by.name or "?"))
    # In a review, to repeat an answer is to confirm it. Anywhere else that changes nothing.
    if answers := new.answers if job else changed:
        signature = Signature(visitor.id, visitor.name, time.time(), job)
        examples.add(replace(new, answers=answers, signatures=dict.fromkeys(answers, signature)))
    if replaced:
        return "replaced"
    return "new" if changed else "same"


def may_overwrite(visitor: Visitor, signature: Signature, *, has_seen: bool) -> bool:
    """One's own answer, or another's that one has seen, which its stamp proves. Owners too."""
    return has_seen or signature.visitor == visitor.id


def with_other_fields(question: Answerable, data: AnswerData, old: Example | None) -> AnswerData:
    """An answer says nothing of the fields that its question lacks, so their values stay."""
    before = old.answers.get(question.name) if old else None
    if not (before and isinstance(question, Values)):
        return data
    others = {name: v for name, v in before.values.items() if name not in question.fields}
    return replace(data, values=data.values | others)


def _with_sentiments_kept(question: str, new: Example, old: Example) -> AnswerData:
    """An answer says nothing of the sentiments that it leaves out, so its labels keep theirs."""
    data, before = new.answers[question], old.answers.get(question, AnswerData())
    kept = {label: felt for label, felt in before.sentiments.items() if label in data.labels}
    return replace(data, sentiments=kept | data.sentiments)


def _tidy(value: str) -> str:
    return value.encode(errors="replace").decode().strip()
