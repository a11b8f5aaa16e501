"""Pre-annotations for Label Studio: a zip of `tasks.json` and the `config.xml` that fits it."""

import json
from collections.abc import Iterable, Iterator, Sequence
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
from seqgpt.codebook.questions import Choice, Records, Translate, Values
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job

# Ends the name of the box for corrected values that have no place in the text.
_ELSEWHERE = "_not_in_text"

Json = dict[str, object]


def write_label_studio(
    index: Index, rows: Iterable[tuple[int, list[str], Answers | None]], path: Path
) -> None:
    job = index.job
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("config.xml", _config(index))
        with archive.open("tasks.json", "w", force_zip64=True) as file:
            separator = b"\n"
            file.write(b"[")
            for number, cells, answers in rows:
                task = _task(job, number, cells[job.spec.column], answers)
                file.write(separator + json.dumps(task, ensure_ascii=False).encode())
                separator = b",\n"
            file.write(b"\n]\n")


def _task(job: Job, number: int, text: str, answers: Answers | None) -> Json:
    data: Json = {"text": text, "row": number}
    if answers is None:
        return {"data": data}
    machine = answers.model | answers.learned
    prediction = {
        # Label Studio fills in the predictions of one version only, so the whole file has one.
        "model_version": " + ".join(job.progress.answered_by) or job.progress.model,
        "result": [result for named in machine.items() for result in _results(*named)],
        "score": answers.confidence,
    }
    task: Json = {
        "data": data | {"model": answers.answered_by or job.progress.model},
        "predictions": [prediction],
    }
    if answers.person:
        results = [result for named in answers.person.items() for result in _results(*named)]
        task["annotations"] = [{"result": results}]
    return task


def _config(index: Index) -> str:
    view, codebook = Element("View"), index.rows.codebook
    with_fields = [q for q in codebook.questions if isinstance(q, Values | Records)]
    for values in with_fields:
        fields = SubElement(view, "Labels", name=values.name, toName="text")
        fields.extend(Element("Label", _named(field)) for field in values.fields)
    SubElement(view, "Text", name="text", value="$text")
    for choice in codebook.of_kind(Choice):
        count = "multiple" if choice.multi_label else "single"
        labels = SubElement(view, "Choices", name=choice.name, toName="text", choice=count)
        given = (label for label, _ in index.commonest_labels(choice.name) if label)
        with_retired = dict.fromkeys([*choice.outcomes, *given])
        labels.extend(Element("Choice", _named(label)) for label in with_retired)
    for values in with_fields:
        SubElement(view, "TextArea", name=values.name + _ELSEWHERE, toName="text", editable="true")
    for translate in codebook.of_kind(Translate):
        SubElement(view, "TextArea", name=translate.name, toName="text", editable="true")
    indent(view)
    return tostring(view, encoding="unicode")


def _named(name: str) -> dict[str, str]:
    """Label Studio takes `$20` in a value for a variable. The alias is what its results hold."""
    if "$" not in name:
        return {"value": name}
    return {"value": name.replace("$", "$\N{WORD JOINER}"), "alias": name}


def _results(name: str, answer: Answer) -> Iterator[Json]:
    names: Json = {"from_name": name, "to_name": "text"}
    if isinstance(answer, Classification) and answer.labels:
        yield names | {"type": "choices", "value": {"choices": answer.labels}}
    if isinstance(answer, Translation) and answer.text:
        yield names | {"type": "textarea", "value": {"text": [answer.text]}}
    spans: Sequence[Span] = answer.spans if isinstance(answer, Extraction | RecordList) else ()
    for number, span in enumerate(span for span in spans if span.end):
        region = {"start": span.start, "end": span.end, "text": span.text, "labels": [span.field]}
        yield names | {
            "id": f"span{number}" if name == Values.name else f"{name}{number}",
            "type": "labels",
            "value": region,
            "score": span.score,
        }
    if absent := [f"{span.field}: {span.text}" for span in spans if not span.end]:
        yield names | {
            "from_name": name + _ELSEWHERE,
            "type": "textarea",
            "value": {"text": absent},
        }
