"""What every tab's builder is given: the language, the services, and a way to show things."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import gradio as gr
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request as HttpRequest

from seqgpt.wording.phrase import Language, Phrase, in_words
from seqgpt_webui import units
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.pages import admin_words, file_words, review_words, words
from seqgpt_webui.services import Services

WORDINGS = (words, admin_words, file_words, review_words)
PHRASES: dict[str, Phrase] = {
    name: phrase for module in WORDINGS for name, phrase in vars(module).items() if name.isupper()
}

# gr.HTML runs whatever it is given, so all markup comes from these templates, which escape.
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    percent=units.percent, duration=units.duration, size=units.size, number=units.number
)


@dataclass(frozen=True)
class Page:
    language: Language
    services: Services

    def say(self, phrase: Phrase, **values: object) -> str:
        return in_words(phrase(**values), self.language)

    def render(self, template: str, **values: object) -> str:
        """In a template, `say("NAME")` is one of `PHRASES`, and `words` words a message."""
        return _TEMPLATES.get_template(f"{template}.html").render(
            language=self.language,
            root="../" if self.language == "zh" else "",
            say=lambda name, **fill: self.say(PHRASES[name.upper()], **fill),
            words=partial(in_words, language=self.language),
            **values,
        )

    def notice(self, tone: Literal["good", "warn", "bad"], message: str) -> str:
        return self.render("notice", tone=tone, message=message)

    def visitor(self, call: gr.Request) -> Visitor:
        return self.services.visitor(http_request(call))

    def on(
        self,
        triggers: Sequence[Any],
        handler: Callable[..., Any] | None,
        inputs: Sequence[Any] | set[Any],
        outputs: Sequence[Any],
        **options: Any,
    ) -> list[Any]:
        """Wire a handler outside Gradio's queue: the only queue that matters is the worker's.

        Returns triggers that fire when the handler has finished.
        """
        defaults: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
        events = [t(handler, inputs, outputs, queue=False, **defaults | options) for t in triggers]
        return [event.then for event in events]


def carrier() -> gr.Textbox:
    """Holds a value and says when it changes. Inside a tab, `visible="hidden"` would show it."""
    return gr.Textbox(container=False, elem_classes="unseen")


def http_request(call: gr.Request) -> HttpRequest:
    """The HTTP request behind a handler's call. Outside the queue it is the live one."""
    request: HttpRequest = call.request  # type: ignore[assignment]
    return request
