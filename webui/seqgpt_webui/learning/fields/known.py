"""The examples of a question's fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqgpt.codebook.answers import Extraction, RecordList
from seqgpt.codebook.questions import Records
from seqgpt_webui.learning.fields.document import Document, Fields
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.examples import Example

# A field was added later if so many examples in a row lack it, and then nearly all name it.
_LACKING, _NAMING_SHARE = 8, 0.8
# A word's vector is over a kilobyte. A longer text is left to the model.
_MAX_CHARS = 60_000


def is_learnable(text: str) -> bool:
    return bool(text.strip()) and len(text) <= _MAX_CHARS


@dataclass(frozen=True)
class Known:
    document: Document
    data: AnswerData
    # The fields that it says something of, if only that they have no value.
    fields: frozenset[str]
    # None for one that is not tested.
    of_model: Extraction | RecordList | None


def values_in(question: Fields, data: AnswerData) -> dict[str, list[str]]:
    if isinstance(question, Records):
        return {f: [record[f] for record in data.records if f in record] for f in question.fields}
    return {name: data.values.get(name, []) for name in question.fields}


def fields_answered(question: Fields, examples: Sequence[Example]) -> list[frozenset[str]]:
    """For examples from the oldest on. Those from before a field was added say nothing of it.

    A review names every field that it asks, with a value or with none. Other answers leave out
    the fields that have none, so only their order tells.
    """
    answers = [example.answers[question.name] for example in examples]
    named = [{*data.values, *(f for record in data.records for f in record)} for data in answers]
    since = {}
    for name in question.fields:
        first = next((at for at, fields in enumerate(named) if name in fields), len(named))
        later = [name in fields for fields in named[first:]]
        was_added = first >= _LACKING and sum(later) >= _NAMING_SHARE * len(later)
        since[name] = first if was_added else 0
    answered = []
    for at, example in enumerate(examples):
        signature = example.signatures.get(question.name)
        names_all = signature and signature.job and not isinstance(question, Records)
        answered.append(
            frozenset(
                f for f in question.fields if (f in named[at] if names_all else at >= since[f])
            )
        )
    return answered
