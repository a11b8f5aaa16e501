"""Commands for one text."""

import asyncio
import sys
from typing import Annotated, Any

import typer

from seqgpt.codebook.answers import Sentiment, Span
from seqgpt.codebook.names import split_each
from seqgpt.codebook.notation import read_fields
from seqgpt.codebook.questions import Choice, Generate, Question, Translate, Values
from seqgpt.engine.request import Request
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.console import errors, output, print_json, printable
from seqgpt_webui.cli.flags import MODEL_FLAGS, Json, with_settings
from seqgpt_webui.units import percent

Text = Annotated[str, typer.Argument(help="The text, or - for standard input.")]
FromLanguage = Annotated[str, typer.Option("--from", help="The text's language.")]
# Given twice, they are joined.
Labels = Annotated[list[str] | None, typer.Option(help="Two or more labels, such as a,b.")]
Fields = Annotated[
    list[str] | None, typer.Option(help=r"What to find, such as 'city, total \[money, one]'.")
]
To = Annotated[str, typer.Option(help="The language to translate into: a code or a name.")]


@with_settings(*MODEL_FLAGS, of=[Choice])
def classify(
    settings: Settings, text: Text, labels: Labels, as_json: Json = False, **form: Any
) -> None:
    """Choose among labels."""
    _answer(settings, Choice(tuple(split_each(labels)), **form), text, as_json)


@with_settings(*MODEL_FLAGS, of=[Values])
def extract(
    settings: Settings, text: Text, fields: Fields, as_json: Json = False, **form: Any
) -> None:
    """Find fields' values in a text."""
    _answer(settings, Values.from_form(form | {"fields": read_fields(fields)}), text, as_json)


@with_settings(*MODEL_FLAGS, of=[Generate])
def generate(settings: Settings, prompt: Text, as_json: Json = False, **form: Any) -> None:
    """Continue a prompt greedily."""
    _answer(settings, Generate(**form), prompt, as_json)


@with_settings(*MODEL_FLAGS, of=[Translate])
def translate(
    settings: Settings,
    text: Text,
    to: To,
    from_language: FromLanguage = "auto",
    as_json: Json = False,
    **form: Any,
) -> None:
    """Translate, if the model can."""
    _answer(settings, Translate(to, from_language, **form), text, as_json)


def _answer(settings: Settings, question: Question, text: str, as_json: bool) -> None:
    request = Request.of(question, sys.stdin.read() if text == "-" else text)
    with open_answerer(settings) as answerer:
        reply = asyncio.run(answerer.ask(request))
    if as_json:
        print_json(reply.flattened())
        return
    output.print(printable(_describe(question, reply.answers[0])))
    for warning in (*reply.answers[0].warnings, *answerer.model.caveats(request.codebook)):
        errors.print(printable(warning), style="yellow")


def _describe(question: Question, answer: Any) -> str:
    if isinstance(question, Choice):
        scores = (f"{score:7.1%}  {label}" for label, score in answer.scores.items())
        felt = (_felt(label, found) for label, found in answer.sentiments.items())
        return "\n".join([", ".join(answer.labels) or "(no label)", *scores, *felt])
    if not isinstance(question, Values):
        return str(answer.text)
    found: dict[str, list[str]] = {field: [] for field in question.fields}
    for span in answer.spans:
        place = f"[{span.start}, {span.end})"
        found[span.field].append(f"{span.text}{_meaning(span)} {place} {percent(span.score)}")
    return "\n".join(
        f"{field}: {'; '.join(values) or '(not found)'}" for field, values in found.items()
    )


def _felt(label: str, sentiment: Sentiment) -> str:
    quote = f" “{sentiment.quote.text}”" if sentiment.quote else ""
    return f"{label}: {sentiment.label} {percent(sentiment.confidence)}{quote}"


def _meaning(span: Span) -> str:
    value, currency = getattr(span, "value", None), getattr(span, "currency", None)
    return "" if value is None else f" = {value} {currency or ''}".rstrip()
