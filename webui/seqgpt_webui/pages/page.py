"""What every tab's builder is given: the language, the services, and a way to show things."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request as HttpRequest

from seqgpt.phrase import Language, Phrase, translate
from seqgpt_webui import units
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.pages import words

# gr.HTML runs whatever it is given, so all markup comes from these templates, which escape.
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(percent=units.percent, duration=units.duration, size=units.size)


@dataclass(frozen=True)
class Page:
    language: Language
    gateway: Gateway

    def say(self, phrase: Phrase, **values: object) -> str:
        return phrase(self.language, **values)

    def render(self, template: str, **values: object) -> str:
        """In a template, `say("NAME")` is a phrase of `words`, and `translate` a message."""
        return _TEMPLATES.get_template(f"{template}.html").render(
            language=self.language,
            say=lambda name, **fill: self.say(getattr(words, name.upper()), **fill),
            translate=partial(translate, language=self.language),
            **values,
        )

    def problem(self, error: Exception) -> str:
        return self.render("notice", tone="bad", message=str(error))

    def on(
        self,
        triggers: Sequence[Any],
        handler: Callable[..., Any] | None,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        **options: Any,
    ) -> Any:
        """Wire a handler outside Gradio's queue: the only queue that matters is the worker's."""
        defaults: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
        return gr.on(triggers, handler, inputs, outputs, queue=False, **defaults | options)


def http_request(call: gr.Request) -> HttpRequest:
    """The HTTP request behind a handler's call. Outside the queue it is the live one."""
    request: HttpRequest = call.request  # type: ignore[assignment]
    return request
