"""`seqgpt eval`: accuracy against known answers, and two set-ups compared on the same rows."""

import asyncio
import time
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_each, split_labels
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt_supervisor.carrying_over import carried_over
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.cli.answerer import open_answerer, served_model
from seqgpt_webui.cli.console import output, print_json, printable, progress_line
from seqgpt_webui.cli.files import Column, File, existing
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.cli.sidecars import read_sidecars
from seqgpt_webui.cli.texts import Fields, Labels
from seqgpt_webui.evaluation.dataset import Example, read_examples
from seqgpt_webui.evaluation.known import Comparison, as_known, gain, judge
from seqgpt_webui.evaluation.messages import NO_KNOWN_ANSWERS
from seqgpt_webui.evaluation.metrics import LabelReport, SpanReport
from seqgpt_webui.files.formats import Reading
from seqgpt_webui.jobs.runner import answer_texts
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.workspace.known_answers import read_known

_AS_IT_IS = "as it is"
_CHUNK_TEXTS = 16
_MAX_PICTURED_LABELS = 12


class Other(StrEnum):
    reference = "reference"
    bf16 = "bf16"
    int8 = "int8"
    all_labels = "all-labels"


_OTHER_WAYS = {
    Other.reference: {"decoding": "reference"},
    Other.bf16: {"precision": "bf16"},
    Other.int8: {"precision": "int8"},
}


@dataclass(frozen=True)
class Run:
    served: str
    models: list[str]
    seconds_a_row: float
    cases: list[Comparison]


@with_settings(*MODEL_FLAGS, of=[Choice, Values])
def eval_(
    settings: Settings,
    file: File,
    labels: Labels = None,
    fields: Fields = None,
    codebook: Annotated[
        Path | None, typer.Option(help="Each question needs a column of its name.")
    ] = None,
    column: Column = None,
    known_column: Annotated[
        str | None, typer.Option(help="Default: label, labels or spans.")
    ] = None,
    compare: Annotated[Other | None, typer.Option(help="Run the same rows this way too.")] = None,
    compare_labels: Annotated[str, typer.Option(help="Another wording, in the same order.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first rows.")] = None,
    as_json: Json = False,
    **form: Any,
) -> None:
    """Measure accuracy or F1 against known answers, with 95% intervals.

    Without --labels or --fields, the file's own are taken.
    """
    form |= {"labels": split_each(labels), "fields": read_fields(fields)}
    form |= {"column": column, "known_column": known_column}
    if codebook:
        if labels or fields or compare or compare_labels:
            raise InvalidInputError("--codebook goes with no --labels, --fields or comparison.")
        choices = FileChoices(Reading(column=column), known_column)
        spec = Spec.resolve(existing(file), file.name, Codebook.load(codebook), choices)
        return _measure_each(settings, file, spec, limit, as_json)
    names, examples = read_examples(existing(file), form, *read_sidecars(file))
    if (wording := split_labels(compare_labels)) and len(wording) != len(names):
        raise InvalidInputError(f"--compare-labels needs one for each of: {', '.join(names)}")
    shown = dict(zip(names, wording, strict=False))
    if compare in _OTHER_WAYS:
        return _report(_run_both_ways(settings, compare, examples[:limit], shown), as_json)

    runs = {_AS_IT_IS: run_examples(settings, examples[:limit])}
    if compare == Other.all_labels:
        _, examples = read_examples(file, form | {"shortlist": False}, *read_sidecars(file))
    if compare or wording:
        runs[compare or "other wording"] = run_examples(settings, examples[:limit], shown)
    return _report(runs, as_json)


def _run_both_ways(
    settings: Settings, way: Other, examples: list[Example], shown: dict[str, str]
) -> dict[str, Run]:
    """The other way goes first, so that one which cannot run here is refused at once."""
    changes = _OTHER_WAYS[way]
    if served := served_model(settings):  # its model is meant, whatever its precision
        changes = changes | {"model": served.name}
        settings = carried_over(stored_settings(Home(settings.home)), settings)
    if settings.engine_url:
        raise InvalidInputError(f"--compare {way} is for a local model, not --engine-url.")
    usual = settings.model_copy(update={"decoding": "fast", "precision": "full"})
    other = run_examples(usual.model_copy(update=changes), examples, shown)
    if not served_model(usual):  # a second load might fall back where the first did not
        usual = usual.model_copy(update={"model": other.served})
    return {_AS_IT_IS: run_examples(usual, examples), way: other}


def _measure_each(
    settings: Settings,
    file: Path,
    spec: Spec,
    limit: int | None,
    as_json: bool,
) -> None:
    """The columns are read as a project reads known answers."""
    known, runs = list(islice(read_known(file, spec), limit)), {}
    for question in (q for q in spec.codebook.questions if isinstance(q, Choice | Values)):
        given = ((example.text, example.answers.get(question.name)) for example in known)
        if examples := [
            Example(t, question, as_known(t, a.labels, a.values)) for t, a in given if a
        ]:
            runs[question.name] = run_examples(settings, examples)
    if not runs:
        raise InvalidInputError(NO_KNOWN_ANSWERS())
    _report(runs, as_json, is_compared=False)


def run_examples(
    settings: Settings, examples: list[Example], shown: dict[str, str] | None = None
) -> Run:
    """`shown` has the words that the model gets in place of the labels or fields."""
    answers: list[Any] = []
    with open_answerer(settings) as answerer, progress_line() as progress:
        started_s = time.monotonic()
        for question, alike in groupby(examples, lambda example: example.question):
            reworded: Any = (
                {question.main_key: {x: shown[x] for x in question.wording}} if shown else {}
            )
            codebook = Codebook((replace(question, **reworded),))
            while texts := [example.text for example in islice(alike, _CHUNK_TEXTS)]:
                found = asyncio.run(answer_texts(answerer, codebook, texts, use_cache=False))
                answers += [by_name[question.name] for by_name in found]
                progress(f"Rows: {len(answers):,} of {len(examples):,}")
        seconds = time.monotonic() - started_s
    if not (models := sorted({answer.model for answer in answers if answer.answered})):
        raise InvalidInputError(answers[0].warnings[0])
    cases = [
        Comparison.of(e.question, e.text, e.known, a)
        for e, a in zip(examples, answers, strict=True)
    ]
    return Run(answerer.model.name, models, seconds / len(examples), cases)


def _report(runs: dict[str, Run], as_json: bool, *, is_compared: bool = True) -> None:
    body: dict[str, Any] = {"runs": []}
    for name, run in runs.items():
        (report,) = filter(None, vars(judge(run.cases)).values())
        about = {"name": name, "models": run.models, "seconds_a_row": run.seconds_a_row}
        body["runs"].append(about | asdict(report))
        if not as_json:
            size = f"{report.rows:,} rows, {run.seconds_a_row:.2f} s each"
            output.print(f"{', '.join(run.models)}, {name}: {size}", style="bold")
            _print_report(report)
    if is_compared and len(runs) > 1:
        first, second = (run.cases for run in runs.values())
        gained, same = (
            gain(first, second),
            sum(a.given == b.given for a, b in zip(first, second, strict=True)),
        )
        body |= {"gain": asdict(gained), "same_answers": same}
        if not as_json:
            output.print(
                f"Second minus first: {gained}. They agree on {same:,} of {len(first):,} rows."
            )
    if as_json:
        print_json(body)


def _print_report(report: LabelReport | SpanReport) -> None:
    if not isinstance(report, LabelReport):
        output.print(
            f"Precision  {report.precision}\nRecall     {report.recall}\nF1         {report.f1}\n"
        )
        return
    output.print(f"Accuracy           {report.accuracy}\nMacro F1           {report.macro_f1}")
    output.print(f"Calibration error  {report.calibration_error or 'unknown'}")
    for part in report.calibration:
        output.print(
            f"  {part.rows:>6,} rows at {part.confidence:4.0%} sure were {part.accuracy:4.0%} right"
        )
    if len(given := report.given_labels) > _MAX_PICTURED_LABELS:
        output.print("Commonest mistakes")
        for due, said, count in report.commonest_mistakes:
            output.print(printable(f"  {count:>4}  {due} → {said or '(no label)'}"))
    else:
        table = Table(
            "known ↓  given →", *(printable(label or "(no label)") for label in given), box=None
        )
        for due, row in report.confusion.items():
            table.add_row(printable(due), *(str(row.get(label, "·")) for label in given))
        output.print(table)
    output.print()
