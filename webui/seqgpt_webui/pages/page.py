"""What every tab's builder is given: the language, the services, and a way to show things."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal, TypeVar
from zoneinfo import ZoneInfo

import gradio as gr
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from seqgpt.codebook.book import Codebook
from seqgpt.errors import SeqGPTError
from seqgpt.text.pages import PAGE_BREAK
from seqgpt.wording.phrase import Phrase
from seqgpt_webui import outcomes, units
from seqgpt_webui.evaluation.known import join_cell
from seqgpt_webui.files.csv_writer import separated
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.jobs.columns import readings
from seqgpt_webui.languages import ENGLISH, LANGUAGES, in_words, native_name
from seqgpt_webui.pages import (
    admin_words,
    file_words,
    project_words,
    question_words,
    review_words,
    words,
)
from seqgpt_webui.services import Services
from seqgpt_webui.store.answer_data import as_data
from seqgpt_webui.store.job import Job
from seqgpt_webui.workspace.visitors import Visitor

T = TypeVar("T")
Tone = Literal["good", "warn", "bad"]
Responding = Callable[[HttpRequest, dict[str, Any]], Awaitable[Response]]

# Two fit beside each other on a tablet, and one on a phone of 360 pixels.
COLUMN_WIDTH = 300
WORDINGS = (words, admin_words, file_words, project_words, question_words, review_words)
PHRASES: dict[str, Phrase] = {
    name: phrase for module in WORDINGS for name, phrase in vars(module).items() if name.isupper()
}

# gr.HTML runs whatever it is given, so all markup comes from these templates, which escape.
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    # A browser draws a page break as a box, or not at all.
    finalize=lambda shown: shown.replace(PAGE_BREAK, "\n") if isinstance(shown, str) else shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    percent=units.percent,
    duration=units.duration,
    size=units.size,
    number=units.number,
    separated=separated,
    readings=readings,
    as_data=as_data,
    joined=join_cell,
    paired=lambda names: [(name, name) for name in names],
)


@dataclass(frozen=True)
class Page:
    language: str
    services: Services
    # What answers each panel, by its name.
    panels: dict[str, Responding] = field(default_factory=dict)

    def say(self, phrase: Phrase, /, **values: object) -> str:
        return in_words(phrase(**values), self.language)

    def render(self, template: str, **values: object) -> str:
        """In a template, `say("NAME")` is one of `PHRASES`, and `words` words a message."""
        html = _TEMPLATES.get_template(f"{template}.html").render(
            language=self.language,
            other_languages=[
                (x, path_of(x), native_name(x)) for x in LANGUAGES if x != self.language
            ],
            root="../" if path_of(self.language) else "",
            say=lambda name, /, **fill: self.say(PHRASES[name.upper()], **fill),
            words=partial(in_words, language=self.language),
            **values,
        )
        return Markup(html)  # it has been escaped, and may go into another template

    def notice(self, tone: Tone, message: str) -> str:
        return self.render("notice", tone=tone, message=message)

    def refusal(self, error: SeqGPTError) -> str:
        """The page answers 200 all the same, so Diagnostics is told here."""
        outcomes.note(error)
        return self.notice("bad", error.message)

    def time_of(self, job: Job, request: HttpRequest) -> str:
        return local_time(datetime.fromtimestamp(job.progress.created_at, UTC), request)

    def title_of(self, job: Job, request: HttpRequest) -> str:
        return f"{job.spec.file_name} · {self.time_of(job, request)}"

    async def caveats(self, codebook: Codebook) -> list[str]:
        model = (await self.services.gateway.status()).model
        return model.caveats(codebook) if model else []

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
        # Gradio would check a value against choices that a restart makes it forget.
        defaults["preprocess"] = False
        # The browser's time goes with the number of events, so one serves all that it can.
        plain = [t for t in triggers if hasattr(t, "__self__")]
        groups = [t for t in triggers if t not in plain] + plain[: len(plain) == 1]
        if len(plain) > 1:
            groups.append(partial(gr.on, plain))
            defaults["trigger_mode"] = "always_last"
        events = [t(handler, inputs, outputs, queue=False, **defaults | options) for t in groups]
        return [event.then for event in events]


def path_of(language: str) -> str:
    """Of its page, below the service's address."""
    return "" if language == ENGLISH else f"{language}/"


def local_time(at: datetime, request: HttpRequest) -> str:
    """In the viewer's zone, which `page.js` puts in a cookie. Without that it says UTC."""
    try:
        zone = ZoneInfo(request.cookies["seqgpt_zone"])
    except (KeyError, ValueError, OSError):
        return f"{at.astimezone(UTC):%m-%d %H:%M:%S} UTC"
    return f"{at.astimezone(zone):%m-%d %H:%M:%S}"


def http_request(call: gr.Request) -> HttpRequest:
    """The HTTP request behind a handler's call. Outside the queue it is the live one."""
    request: HttpRequest = call.request  # type: ignore[assignment]
    return request


async def while_open(call: gr.Request, doing: Awaitable[T]) -> T:
    """A handler's long work ends with the page that asked for it."""
    try:
        return await while_connected(http_request(call), doing)
    except ClientDisconnect:
        raise gr.Error(print_exception=False) from None
