"""Pre-annotations for Label Studio: a zip of `tasks.json` and the `config.xml` that fits it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from seqgpt.codebook.answers import (
    Answer,
    Classification,
    Extraction,
    RecordList,
    Span,
    Translation,
)
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Translate, Values
from seqgpt_webui.files.layout import new_names
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job

Json = dict[str, object]


class _TagNames:
    """No two tags may share a name. A question keeps its own, and the config's tags give way."""

    def __init__(self, codebook: Codebook) -> None:
        self._taken = [question.name for question in codebook.questions]
        self.text = self._unused("text")

    def elsewhere(self, question_name: str) -> str:
        """Of the box for corrected values that have no place in the text."""
        return self._unused(f"{question_name}_not_in_text")

    def _unused(self, wanted: str) -> str:
        return new_names([wanted], self._taken)[0]


def write_label_studio(
    index: Index, rows: Iterable[tuple[int, list[str], Answers | None]], path: Path
) -> None:
    job, tags = index.job, _TagNames(index.rows.codebook)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("config.xml", _config(index, tags))
        with archive.open("tasks.json", "w", force_zip64=True) as file:
            separator = b"\n"
            file.write(b"[")
            for number, cells, answers in rows:
                task = _task(job, number, cells[job.spec.column], answers, tags)
                file.write(separator + json.dumps(task, ensure_ascii=False).encode())
                separator = b",\n"
            file.write(b"\n]\n")


def _task(job: Job, number: int, text: str, answers: Answers | None, tags: _TagNames) -> Json:
    data: Json = {"text": text, "row": number}
    if answers is None:
        return {"data": data}
    if answers.not_read:
        data["note"] = in_words(answers.not_read, job.spec.language)
    prediction = {
        # Label Studio fills in the predictions of one version only, so the whole file has one.
        "model_version": " + ".join(job.progress.answered_by) or job.progress.model,
        "result": _results(answers.model | answers.learned, tags),
        **_score(answers.confidence),
    }
    task: Json = {
        "data": data | {"model": answers.answered_by or job.progress.model},
        "predictions": [prediction],
    }
    if answers.person:
        task["annotations"] = [{"result": _results(answers.person, tags)}]
    return task


def _score(confidence: float | None) -> Json:
    return {} if confidence is None else {"score": confidence}


def _config(index: Index, tags: _TagNames) -> str:
    view, codebook = Element("View"), index.rows.codebook
    with_fields = [q for q in codebook.questions if isinstance(q, Values | Records)]
    for values in with_fields:
        fields = SubElement(view, "Labels", name=values.name, toName=tags.text)
        fields.extend(Element("Label", _named(field)) for field in values.fields)
    SubElement(view, "Text", name=tags.text, value="$text")
    for choice in codebook.of_kind(Choice):
        how_many = "multiple" if choice.multi_label else "single"
        labels = SubElement(view, "Choices", name=choice.name, toName=tags.text, choice=how_many)
        given = (label for label, _ in index.commonest_labels(choice.name) if label)
        with_retired = dict.fromkeys([*choice.outcomes, *given])
        labels.extend(Element("Choice", _named(label)) for label in with_retired)
    for values in with_fields:
        name = tags.elsewhere(values.name)
        SubElement(view, "TextArea", name=name, toName=tags.text, editable="true")
    for translate in codebook.of_kind(Translate):
        SubElement(view, "TextArea", name=translate.name, toName=tags.text, editable="true")
    indent(view)
    return tostring(view, encoding="unicode")


def _named(name: str) -> dict[str, str]:
    """Label Studio takes `$20` in a value for a variable. The alias is what its results hold."""
    if "$" not in name:
        return {"value": name}
    return {"value": name.replace("$", "$\N{WORD JOINER}"), "alias": name}


def _results(answers: Mapping[str, Answer], tags: _TagNames) -> list[Json]:
    # Results with one id are one region, so the ids run on through all the questions.
    ids = (f"span{number}" for number in count())
    return [
        result
        for name, answer in answers.items()
        for result in _results_of(name, answer, tags, ids)
    ]


def _results_of(name: str, answer: Answer, tags: _TagNames, ids: Iterator[str]) -> Iterator[Json]:
    names: Json = {"from_name": name, "to_name": tags.text}
    if isinstance(answer, Classification) and answer.labels:
        yield names | {"type": "choices", "value": {"choices": answer.labels}}
    if isinstance(answer, Translation) and answer.text:
        yield names | {"type": "textarea", "value": {"text": [answer.text]}}
    spans: Sequence[Span] = answer.spans if isinstance(answer, Extraction | RecordList) else ()
    for span in (span for span in spans if span.end):
        region = {"start": span.start, "end": span.end, "text": span.text, "labels": [span.field]}
        yield names | {
            "id": next(ids),
            "type": "labels",
            "value": region,
            **_score(span.score),
        }
    if absent := [f"{span.field}: {span.text}" for span in spans if not span.end]:
        yield names | {
            "from_name": tags.elsewhere(name),
            "type": "textarea",
            "value": {"text": absent},
        }
