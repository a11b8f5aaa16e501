"""The commands, and the one place where an error becomes a sentence and an exit status."""

import io
import os
import sys

import typer

from seqgpt.errors import SeqGPTError
from seqgpt_webui.cli import (
    doctor,
    evaluate,
    files,
    learn,
    measure,
    report,
    retry,
    run,
    service,
    texts,
    themes,
)
from seqgpt_webui.cli.console import errors

app = typer.Typer(
    help="Classify text and extract fields with SeqGPT-560M.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_PANELS = {
    "Service": [
        service.up,
        service.down,
        service.restart,
        service.status,
        service.logs,
        doctor.doctor,
    ],
    "Texts": [texts.classify, texts.extract, texts.translate, texts.generate],
    "Files": [files.inspect, run.run, learn.learn, retry.retry, themes.themes, report.report],
    "Measuring": [evaluate.eval_, measure.bench, measure.trace],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_"), rich_help_panel=_panel)(_command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that lacks Chinese is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    # We show the progress ourselves, and transformers' advice is for a model's authors.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        app()
    except SeqGPTError as error:
        errors.print(error.message, style="red")
        sys.exit(1)
