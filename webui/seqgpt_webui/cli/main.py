"""The commands, and the one place where an error becomes a sentence and an exit status."""

import io
import os
import sys
from importlib import import_module

import typer

from seqgpt.errors import SeqGPTError
from seqgpt_webui.cli.console import errors

# By the panels of `--help`: each command, with its module and its function.
_COMMANDS = {
    "Service": {
        "up": "service:up",
        "down": "service:down",
        "restart": "service:restart",
        "status": "service:status",
        "logs": "service:logs",
        "doctor": "doctor:doctor",
    },
    "Texts": {
        "classify": "texts:classify",
        "extract": "texts:extract",
        "translate": "texts:translate",
        "generate": "texts:generate",
    },
    "Files": {
        "inspect": "files:inspect",
        "run": "run:run",
        "learn": "learn:learn",
        "retry": "retry:retry",
        "themes": "themes:themes",
        "report": "report:report",
    },
    "Measuring": {"eval": "evaluate:eval_", "bench": "measure:bench", "trace": "measure:trace"},
}


def create_app(first_word: str = "") -> typer.Typer:
    """With only the command that `first_word` names, if any. Importing them all takes a second."""
    app = typer.Typer(
        help="Classify text and extract fields with SeqGPT-560M.",
        callback=lambda: None,  # or a single command would be called without its name
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    is_named = any(first_word in commands for commands in _COMMANDS.values())
    for panel, commands in _COMMANDS.items():
        for name, place in commands.items():
            if name == first_word or not is_named:
                module, _, function = place.partition(":")
                command = getattr(import_module(f"{__package__}.{module}"), function)
                app.command(name, rich_help_panel=panel)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that lacks Chinese is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    # We show the progress ourselves, and transformers' advice is for a model's authors.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        create_app(*sys.argv[1:2])()
    except SeqGPTError as error:
        errors.print(error.message, style="red")
        sys.exit(1)
