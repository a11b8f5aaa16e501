"""`seqgpt eval`: accuracy against known answers, and two set-ups compared on the same rows."""

import asyncio
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Annotated, Any

import typer
from rich.table import Table

from seqgpt.errors import InvalidInputError
from seqgpt.requests import Classify, Extract, Request
from seqgpt.results import Classification
from seqgpt.text.labels import split_labels
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import output, print_json, printable, progress_line
from seqgpt_webui.cli.files import Column, File, existing
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.cli.texts import AbsentThreshold
from seqgpt_webui.quality import metrics
from seqgpt_webui.quality.dataset import Dataset, read_dataset
from seqgpt_webui.quality.metrics import NO_LABEL, LabelReport

_CHUNK_TEXTS = 16
_MAX_PICTURED_LABELS = 12


class Other(StrEnum):
    reference = "reference"
    int8 = "int8"
    all_labels = "all-labels"


@dataclass(frozen=True)
class Setup:
    name: str
    settings: Settings
    absent_threshold: float | None = None
    shortlist: bool = True
    # The words that the model is shown in place of the file's labels or fields.
    wording: dict[str, str] | None = None


@dataclass(frozen=True)
class Run:
    served: str
    models: list[str]
    seconds_a_row: float
    # For each row, a label or a set of places.
    given: list[Any]
    confidences: list[float]


@with_settings(*MODEL_FLAGS)
def eval_(
    settings: Settings,
    file: File,
    labels: Annotated[str, typer.Option(help="Default: the file's own.")] = "",
    fields: Annotated[str, typer.Option(help="Default: the file's own.")] = "",
    column: Column = None,
    known_column: Annotated[str | None, typer.Option(help="Default: label or spans.")] = None,
    absent_threshold: AbsentThreshold = None,
    compare: Annotated[Other | None, typer.Option(help="Run the same rows this way too.")] = None,
    compare_labels: Annotated[str, typer.Option(help="Another wording, in the same order.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first rows.")] = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy or F1 against known answers, with 95% intervals."""
    names = tuple(split_labels(fields or labels))
    data = read_dataset(existing(file), column, known_column, names, is_extraction=bool(fields))
    data = replace(data, examples=data.examples[:limit])
    if (wording := split_labels(compare_labels)) and len(wording) != len(data.names):
        raise InvalidInputError(f"--compare-labels needs one for each of: {', '.join(data.names)}")
    if compare in (Other.reference, Other.int8):
        settings = settings.model_copy(update={"decoding": "fast", "precision": "full"})

    first = Setup("as it is", settings, absent_threshold)
    runs = {first.name: run_setup(first, data)}
    if compare or wording:
        changes = {Other.reference: {"decoding": "reference"}, Other.int8: {"precision": "int8"}}
        if compare in changes:  # on the very model that has just answered
            settings = settings.model_copy(
                update=changes[compare] | {"model": runs[first.name].served}
            )
        renamed = dict(zip(data.names, wording, strict=True)) if wording else None
        second = Setup(
            compare or "other wording",
            settings,
            absent_threshold,
            compare != Other.all_labels,
            renamed,
        )
        runs[second.name] = run_setup(second, data)
    _report(data, runs, as_json)


def run_setup(setup: Setup, data: Dataset) -> Run:
    shown = setup.wording or {name: name for name in data.names}
    meant = {word: name for name, word in shown.items()}
    alike = defaultdict(list)
    for number, example in enumerate(data.examples):
        alike[tuple(shown[name] for name in example.names)].append(number)

    results: dict[int, Any] = {}
    with open_answerer(setup.settings) as answerer, progress_line() as progress:
        started_s = time.monotonic()
        for names, numbers in alike.items():
            task = (
                Extract(names, setup.absent_threshold)
                if data.is_extraction
                else Classify(names, shortlist=setup.shortlist)
            )
            for start in range(0, len(numbers), _CHUNK_TEXTS):
                chunk = numbers[start : start + _CHUNK_TEXTS]
                texts = [data.examples[number].text for number in chunk]
                requests = Request.split(task, texts, origin="job", use_cache=False)
                answered = [
                    r for request in requests for r in asyncio.run(answerer.ask(request)).results
                ]
                results.update(zip(chunk, answered, strict=True))
                progress(f"Rows: {len(results):,} of {len(data.examples):,}")
        seconds = time.monotonic() - started_s

    ordered = [results[number] for number in sorted(results)]
    if not (models := sorted({result.model for result in ordered if result.answered})):
        raise InvalidInputError(ordered[0].warnings[0])
    given = [
        meant.get(result.label or "", NO_LABEL)
        if isinstance(result, Classification)
        else {(meant[span.field], span.start, span.end) for span in result.spans}
        for result in ordered
    ]
    confidences = [getattr(result, "confidence", None) or 0.0 for result in ordered]
    return Run(answerer.model.name, models, seconds / len(ordered), given, confidences)


def _report(data: Dataset, runs: dict[str, Run], as_json: bool) -> None:
    known: list[Any] = [set(e.places) if data.is_extraction else e.label for e in data.examples]
    body: dict[str, Any] = {"runs": []}
    for name, run in runs.items():
        report = (
            metrics.span_report(known, run.given)
            if data.is_extraction
            else metrics.label_report(known, run.given, run.confidences)
        )
        body["runs"].append(
            {"name": name, "models": run.models, "seconds_a_row": run.seconds_a_row}
            | asdict(report)
        )
        if not as_json:
            size = f"{report.rows:,} rows, {run.seconds_a_row:.2f} s each"
            output.print(f"{', '.join(run.models)}, {name}: {size}", style="bold")
            _print_report(report)
    if len(runs) > 1:
        first, second = (run.given for run in runs.values())
        gain = (metrics.f1_gain if data.is_extraction else metrics.accuracy_gain)(
            known, first, second
        )
        same = sum(a == b for a, b in zip(first, second, strict=True))
        body |= {"gain": asdict(gain), "same_answers": same}
        if not as_json:
            output.print(
                f"Second minus first: {gain}. They agree on {same:,} of {len(known):,} rows."
            )
    if as_json:
        print_json(body)


def _print_report(report: LabelReport | metrics.SpanReport) -> None:
    if not isinstance(report, LabelReport):
        output.print(
            f"Precision  {report.precision}\nRecall     {report.recall}\nF1         {report.f1}\n"
        )
        return
    output.print(f"Accuracy           {report.accuracy}\nMacro F1           {report.macro_f1}")
    output.print(f"Calibration error  {report.calibration_error}")
    for part in report.calibration:
        output.print(
            f"  {part.rows:>6,} rows at {part.confidence:4.0%} sure were {part.accuracy:4.0%} right"
        )
    if len(given := report.given_labels) > _MAX_PICTURED_LABELS:
        output.print("Commonest mistakes")
        for due, said, count in report.commonest_mistakes:
            output.print(printable(f"  {count:>4}  {due} → {said or '(none)'}"))
    else:
        table = Table(
            "known ↓  given →", *(printable(label or "(none)") for label in given), box=None
        )
        for due, row in report.confusion.items():
            table.add_row(printable(due), *(str(row.get(label, "·")) for label in given))
        output.print(table)
    output.print()
