"""Commands for one text."""

import asyncio
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from seqgpt.requests import (
    DEFAULT_NEW_TOKENS,
    Classify,
    Extract,
    Generate,
    Request,
    Task,
    Translate,
)
from seqgpt.results import Classification, Extraction, Generation, Result, Translation
from seqgpt.text.labels import split_labels
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, print_json, printable
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings

Text = Annotated[str, typer.Argument(help="The text, or - for standard input.")]
MultiLabel = Annotated[bool, typer.Option("--multi-label", help="Several labels may apply.")]
AbsentThreshold = Annotated[
    float | None, typer.Option(help="Probability needed to call a field absent. Higher finds more.")
]
FromLanguage = Annotated[str, typer.Option("--from", help="The text's language.")]
MinConfidence = Annotated[float | None, typer.Option(help="Below this the answer is none.")]


@with_settings(*MODEL_FLAGS)
def classify(
    settings: Settings,
    text: Text,
    labels: Annotated[str, typer.Option(help="Two or more, such as a,b.")],
    multi_label: MultiLabel = False,
    min_confidence: MinConfidence = None,
    as_json: Json = False,
) -> None:
    """Choose among labels."""
    _answer(
        settings, Classify(tuple(split_labels(labels)), multi_label, min_confidence), text, as_json
    )


@with_settings(*MODEL_FLAGS)
def extract(
    settings: Settings,
    text: Text,
    fields: Annotated[str, typer.Option(help="What to find, such as person,city.")],
    absent_threshold: AbsentThreshold = None,
    as_json: Json = False,
) -> None:
    """Find fields' values in a text."""
    _answer(settings, Extract(tuple(split_labels(fields)), absent_threshold), text, as_json)


@with_settings(*MODEL_FLAGS)
def generate(
    settings: Settings,
    prompt: Text,
    max_new_tokens: int = DEFAULT_NEW_TOKENS,
    as_json: Json = False,
) -> None:
    """Continue a prompt greedily."""
    _answer(settings, Generate(max_new_tokens), prompt, as_json)


@with_settings(*MODEL_FLAGS)
def translate(
    settings: Settings,
    text: Text,
    to: Annotated[str, typer.Option(help="A language's code or name, such as de.")],
    from_language: FromLanguage = "auto",
    as_json: Json = False,
) -> None:
    """Translate, if the model can."""
    _answer(settings, Translate(from_language, to), text, as_json)


def _answer(settings: Settings, task: Task, text: str, as_json: bool) -> None:
    request = Request.of(task, sys.stdin.read() if text == "-" else text)
    with open_answerer(settings) as answerer:
        reply = asyncio.run(answerer.ask(request))
    if as_json:
        print_json(asdict(reply))
        return
    output.print(printable(_describe(task, reply.results[0])))
    for warning in reply.results[0].warnings:
        errors.print(printable(warning), style="yellow")


def _describe(task: Task, result: Result) -> str:
    if isinstance(result, Classification):
        scores = (f"{score:7.1%}  {label}" for label, score in result.scores.items())
        return "\n".join([", ".join(result.labels) or "(none)", *scores])
    if not (isinstance(result, Extraction) and isinstance(task, Extract)):
        return result.text if isinstance(result, Generation | Translation) else ""
    lines = []
    for field in task.fields:
        found = [
            f"{s.text} [{s.start}, {s.end}) {s.score:.0%}" for s in result.spans if s.field == field
        ]
        lines.append(f"{field}: {'; '.join(found) or '(not found)'}")
    return "\n".join(lines)
