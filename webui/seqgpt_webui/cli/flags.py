"""Turns the settings of the service and of questions into flags, so that none is left out."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from seqgpt.codebook.questions import Question, settings_of
from seqgpt_supervisor.settings import Settings

Command = Callable[..., None]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# What matters to a command that may have to load the model itself.
MODEL_FLAGS = (
    "home",
    "model",
    "fallback",
    "encoder",
    "source",
    "device",
    "precision",
    "decoding",
    "backend",
    "translator",
    "engine_url",
    "threads",
    "context_tokens",
)


def with_settings(*names: str, of: Iterable[type[Question]] = ()) -> Callable[[Command], Command]:
    """Give a command these settings as flags, or all. Its first parameter gets the result.

    The settings `of` the questions become flags too, and go to its `**` parameter.
    """
    names = names or tuple(Settings.model_fields)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**given: Any) -> None:
            flags = {name: given.pop(name) for name in names}
            command(Settings.read(**flags), **given)

        _, *declared = inspect.signature(command).parameters.values()
        declared = [parameter for parameter in declared if parameter.kind != parameter.VAR_KEYWORD]
        asked = (
            _flag(s.name, s.type, typer.Option(help=s.help), s.default) for s in settings_of(*of)
        )
        parameters = [*declared, *asked, *map(_parameter, names)]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    """Flags arrive as strings and pydantic checks them, so a flag and its variable fail alike."""
    field = Settings.model_fields[name]
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    has_default = field.default not in (None, "") and field.default_factory is None
    option = typer.Option(
        help=field.description,
        metavar="|".join(choices) or (None if field.annotation is bool else "VALUE"),
        show_default=str(field.default) if has_default else False,
        rich_help_panel="Settings (each is also a variable: --max-queue is SEQGPT_MAX_QUEUE)",
    )
    return _flag(name, bool | None if field.annotation is bool else str | None, option, None)


def _flag(name: str, kind: Any, option: Any, default: object) -> inspect.Parameter:
    annotation = Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
