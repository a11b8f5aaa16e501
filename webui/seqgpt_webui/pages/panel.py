"""A panel: Gradio's HTML component, with controls in it that one function on the server answers.

It asks by a request of its own (`static/panel.js`). Gradio's events and server functions cannot be
hung up, which Stop and "the newest request wins" need. `gr.render` and `gr.State` keep their state
in this process, and so lose an open page's work at a restart.
"""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import gradio as gr
from pydantic import BaseModel, BeforeValidator, ValidationError
from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from seqgpt.errors import SeqGPTError
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.pages import words
from seqgpt_webui.pages.page import Page, Tone
from seqgpt_webui.services import Services
from seqgpt_webui.workspace.visitors import Visitor

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

# For a box that may be left empty.
Blank = BeforeValidator(lambda sent: None if sent == "" else sent)

# Gradio offers the events whose names it finds in this script.
_ON_LOAD = "seqgpt.mount(element, props, trigger, watch); // 'answered' 'run' 'fill'"


class Sent(BaseModel):
    address: dict[str, str] = {}
    # What the panel's named boxes hold.
    form: dict[str, Any] = {}
    # From the control that was used. With a `do` it changes something, and otherwise only looks.
    action: dict[str, Any] = {}
    # The form of the panel that it `reads`, or of the one in which the control stands.
    other: dict[str, Any] = {}


@dataclass(frozen=True)
class Call:
    page: Page
    request: HttpRequest
    visitor: Visitor
    sent: Sent

    @property
    def services(self) -> Services:
        return self.page.services

    def address(self, model: type[M]) -> M:
        """A key with a senseless value is passed over, since a reload would only repeat it."""
        try:
            return model.model_validate(self.sent.address)
        except ValidationError as error:
            wrong = {problem["loc"][0] for problem in error.errors()}
        return model.model_validate({k: v for k, v in self.sent.address.items() if k not in wrong})

    def form(self, model: type[M]) -> M:
        return model.model_validate(self.sent.form)

    def action(self, model: type[M]) -> M:
        return model.model_validate(self.sent.action)

    def other(self, model: type[M]) -> M:
        return model.model_validate(self.sent.other)

    async def while_wanted(self, doing: Awaitable[T]) -> T:
        """It ends when the browser hangs up."""
        return await while_connected(self.request, doing)

    def says(self, tone: Tone, message: str, html: str | None = None) -> "Reply":
        return Reply(html, self.page.notice(tone, message))


@dataclass(frozen=True)
class Reply:
    # None leaves what is shown, with whatever has been typed there.
    html: str | None = None
    # It stands above that until the next action, or until the address changes. None leaves it.
    notice: str | None = ""
    # An address to go on to.
    go: str = ""
    # It takes the present one's place in the history.
    is_redirect: bool = False
    # For the text box beside the panel, which the event `fill` tells.
    text: str | None = None
    # The quick part has come first, and the panel should look again at once for the rest.
    is_partial: bool = False
    cookie: str = ""


Answering = Callable[[Call], Awaitable[Reply | str]]


class Panel:
    def __init__(
        self,
        page: Page,
        name: str,
        answering: Answering,
        *,
        screens: Sequence[str],
        at: type[BaseModel] | None = None,
        keeps: Literal["form", "answer"] | None = None,
        kept_by: Sequence[str] = (),
        reads: "Panel | None" = None,
        html: str = "",
        can_stop: bool = False,
    ) -> None:
        """It is asked whenever one of its `screens` opens, or a key of the address `at` changes.

        The browser `keeps` a form, which is also sent as it is typed, or an answer, which is then
        asked for by a click alone. It keeps one for each value of the address's keys `kept_by`.
        """
        self._page, self._answering, self.name = page, answering, name
        page.panels[name] = self._respond
        options = {
            "name": name,
            "screens": list(screens),
            "keys": list(at.model_fields) if at else [],
            "keeps": keeps,
            "keptBy": list(kept_by),
            "reads": reads.name if reads else None,
            "noReply": page.say(words.NO_REPLY),
        }
        self.component = gr.HTML(
            html,
            html_template=page.render("panel", can_stop=can_stop),
            js_on_load=_ON_LOAD,
            elem_id=name,
            elem_classes="holds-panel",
            options=options,
            notice="",
        )

    @property
    def in_browser(self) -> str:
        """For an event's script."""
        return f"seqgpt.panels[{json.dumps(self.name)}]"

    def follows(self, *others: "Panel") -> None:
        """It looks again whenever something has been done in one of these."""
        triggers = [other.component.answered for other in others]
        script = f"() => {{ {self.in_browser}?.look(); }}"
        self._page.on(triggers, None, [], [], js=script, trigger_mode="multiple")

    async def _respond(self, request: HttpRequest, body: dict[str, Any]) -> Response:
        page, visitor = self._page, self._page.services.visitor(request)
        request.state.panel = self.name
        try:
            reply = await self._answering(Call(page, request, visitor, Sent.model_validate(body)))
        except SeqGPTError as error:
            reply = Reply(notice=page.refusal(error))
        except ValidationError:
            reply = Reply(notice=page.notice("bad", words.UNREADABLE_FORM()))
        if isinstance(reply, str):
            reply = Reply(reply)
        shown = {key: part for key, part in vars(reply).items() if key != "cookie"}
        headers = {"Set-Cookie": reply.cookie} if reply.cookie else {}
        return Response(json.dumps(shown), headers=headers, media_type="application/json")
