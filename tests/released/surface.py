"""All that a program may rely on, one fact a line. A later release may only add lines."""

import dataclasses
import functools
import inspect
import tempfile

import typer

import seqgpt
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.app import create_app
from seqgpt_webui.cli import main


@functools.cache
def surface():
    variables = (f"variable SEQGPT_{name.upper()}" for name in Settings.model_fields)
    return sorted({*_library(), *_commands(), *variables, *_routes()})


def _library():
    for name in seqgpt.__all__:
        yield f"name {name}"
        if not inspect.isclass(value := getattr(seqgpt, name)):
            yield from _parameters(name, value)
            continue
        yield from (
            f"name {name} is a {base.__name__}"
            for base in value.__mro__[1:]
            if "Error" in base.__name__
        )
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        for member in {*dir(value), *(field.name for field in fields)}:
            if not member.startswith("_"):
                yield f"name {name}.{member}"
                if inspect.isfunction(method := getattr(value, member, None)):
                    yield from _parameters(f"{name}.{member}", method)


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"name {name}({parameter.name}{default}){where}"


def _commands():
    for name, command in typer.main.get_command(main.create_app()).commands.items():
        for parameter in command.params:
            yield from (
                f"command {name} {word}" for word in (*parameter.opts, *parameter.secondary_opts)
            )


def _routes():
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.read(home=folder)
        Home(settings.home).create()
        described = create_app(settings).openapi()

    def keys(schema, path):
        if "$ref" in schema:
            schema = described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        for key, inner in schema.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
        for inner in (
            *schema.get("anyOf", ()),
            schema.get("items"),
            schema.get("additionalProperties"),
        ):
            if isinstance(inner, dict):
                yield from keys(inner, path)

    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            yield from (f"{route} {p['in']} {p['name']}" for p in operation.get("parameters", ()))
            bodies = {"takes ": operation.get("requestBody", {})}
            bodies |= {
                f"gives {c} ": body for c, body in operation["responses"].items() if c < "300"
            }
            for side, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from keys(content["schema"], f"{route} {side}")
