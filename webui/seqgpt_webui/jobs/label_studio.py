"""Pre-annotations for Label Studio: a zip of `tasks.json` and the `config.xml` that fits it."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from seqgpt.results import Span
from seqgpt.text.spans import spans_of
from seqgpt_webui.jobs.answer import Answer, Correction
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.spec import Spec


def write_label_studio(
    job: Job, rows: Iterable[tuple[int, list[str], Answer | None]], path: Path
) -> None:
    # Label Studio fills in the predictions of one version only, so the whole file has one.
    version = " + ".join(job.progress.answered_by) or job.progress.model
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("config.xml", _config(job.spec))
        with archive.open("tasks.json", "w", force_zip64=True) as file:
            file.write(b"[")
            for count, (number, cells, answer) in enumerate(rows):
                task: dict[str, Any] = {"data": {"text": cells[job.spec.column], "row": number}}
                if answer:
                    task["data"]["model"] = answer.model or job.progress.model
                    task["predictions"] = [{"model_version": version} | _prediction(answer)]
                if answer and answer.correction:
                    task["annotations"] = [
                        {"result": _annotation(answer.correction, task["data"]["text"])}
                    ]
                file.write(b",\n"[not count :] + json.dumps(task, ensure_ascii=False).encode())
            file.write(b"\n]\n")


def _config(spec: Spec) -> str:
    view = Element("View")
    if spec.extract:
        fields = SubElement(view, "Labels", name="fields", toName="text")
        for field in spec.extract.fields:
            SubElement(fields, "Label", _named(field))
    SubElement(view, "Text", name="text", value="$text")
    if spec.classify:
        choice = "multiple" if spec.classify.multi_label else "single"
        labels = SubElement(view, "Choices", name="label", toName="text", choice=choice)
        for label in spec.classify.labels:
            SubElement(labels, "Choice", _named(label))
    if spec.translate:
        SubElement(view, "TextArea", name="translation", toName="text", editable="true")
    indent(view)
    return tostring(view, encoding="unicode")


def _named(name: str) -> dict[str, str]:
    """Label Studio takes `$20` in a value for a variable. The alias is what its results hold."""
    if "$" not in name:
        return {"value": name}
    return {"value": name.replace("$", "$\N{WORD JOINER}"), "alias": name}


def _prediction(answer: Answer) -> dict[str, Any]:
    labels = answer.suggestion.labels if answer.suggestion else []
    spans = answer.extraction.spans if answer.extraction else []
    results = _results(labels, spans)
    if answer.translation and answer.translation.text:
        names = {"from_name": "translation", "to_name": "text", "type": "textarea"}
        results.append(names | {"value": {"text": [answer.translation.text]}})
    return {"result": results, "score": answer.certainty}


def _annotation(correction: Correction, text: str) -> list[dict[str, Any]]:
    return _results(correction.labels, spans_of(text, correction.values))


def _results(labels: Sequence[str], spans: Sequence[Span]) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = []
    if labels:
        value = {"choices": labels}
        results.append({"from_name": "label", "to_name": "text", "type": "choices", "value": value})
    for number, span in enumerate(spans):
        region = {"start": span.start, "end": span.end, "text": span.text, "labels": [span.field]}
        names = {"id": f"span{number}", "from_name": "fields", "to_name": "text", "type": "labels"}
        results.append(names | {"value": region, "score": span.score})
    return results
