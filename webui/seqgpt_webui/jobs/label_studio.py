"""Pre-annotations for Label Studio: a zip of `tasks.json` and the `config.xml` that fits it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from seqgpt.codebook.answers import Answer, Classification, Extraction, RecordList, Translation
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Translate, Values
from seqgpt.text.spans import spans_of
from seqgpt_webui.jobs.answers import Answers, Correction
from seqgpt_webui.jobs.job import Job

# Ends the name of the box for corrected values that have no place in the text.
_ELSEWHERE = "_not_in_text"


def write_label_studio(
    job: Job, rows: Iterable[tuple[int, list[str], Answers | None]], path: Path
) -> None:
    # Label Studio fills in the predictions of one version only, so the whole file has one.
    version = " + ".join(job.progress.answered_by) or job.progress.model
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("config.xml", _config(job.codebook))
        with archive.open("tasks.json", "w", force_zip64=True) as file:
            file.write(b"[")
            for count, (number, cells, answer) in enumerate(rows):
                task: dict[str, Any] = {"data": {"text": cells[job.spec.column], "row": number}}
                if answer:
                    task["data"]["model"] = answer.answered_by or job.progress.model
                    task["predictions"] = [{"model_version": version} | _prediction(answer)]
                if answer and answer.person:
                    task["annotations"] = [
                        {"result": _annotation(answer.person, task["data"]["text"])}
                    ]
                file.write(b",\n"[not count :] + json.dumps(task, ensure_ascii=False).encode())
            file.write(b"\n]\n")


def _config(codebook: Codebook) -> str:
    view = Element("View")
    with_fields = [q for q in codebook.questions if isinstance(q, Values | Records)]
    for values in with_fields:
        fields = SubElement(view, "Labels", name=values.name, toName="text")
        fields.extend(Element("Label", _named(field)) for field in values.fields)
    SubElement(view, "Text", name="text", value="$text")
    for choice in codebook.of_kind(Choice):
        count = "multiple" if choice.multi_label else "single"
        labels = SubElement(view, "Choices", name=choice.name, toName="text", choice=count)
        labels.extend(Element("Choice", _named(label)) for label in choice.outcomes)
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


def _prediction(answers: Answers) -> dict[str, Any]:
    machines = (answers.model | answers.learned).items()
    return {
        "result": [r for pair in machines for r in _results(*pair)],
        "score": answers.confidence,
    }


def _annotation(corrections: dict[str, Correction], text: str) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = []
    for name, given in corrections.items():
        results += _results(name, Classification(labels=given.labels))
        values = {field: list(own) for field, own in given.values.items()}
        for field, value in (pair for record in given.records for pair in record.items()):
            values.setdefault(field, []).append(value)
        results += _results(name, found := Extraction(spans=spans_of(text, values)))
        if absent := [
            f"{f}: {v}" for f, own in values.items() for v in own if v not in found.values(f)
        ]:
            results.append(
                {
                    "from_name": name + _ELSEWHERE,
                    "to_name": "text",
                    "type": "textarea",
                    "value": {"text": absent},
                }
            )
    return results


def _results(name: str, answer: Answer) -> Iterator[dict[str, Any]]:
    names = {"from_name": name, "to_name": "text"}
    if isinstance(answer, Classification) and answer.labels:
        yield names | {"type": "choices", "value": {"choices": answer.labels}}
    if isinstance(answer, Translation) and answer.text:
        yield names | {"type": "textarea", "value": {"text": [answer.text]}}
    for number, span in enumerate(
        answer.spans if isinstance(answer, Extraction | RecordList) else ()
    ):
        region = {"start": span.start, "end": span.end, "text": span.text, "labels": [span.field]}
        yield names | {
            "id": f"span{number}" if name == Values.name else f"{name}{number}",
            "type": "labels",
            "value": region,
            "score": span.score,
        }
