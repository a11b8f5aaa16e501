"""The one way in which the analyst's pages keep their input and show what belongs to it.

A form is widgets whose values the browser keeps. A panel shows the server's answer to a form.
`static/forms.js` does the asking, so that a request can be stopped and the newest wins.
"""

import json
import warnings
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import gradio as gr
from fastapi import Response
from fastapi.responses import HTMLResponse
from gradio.context import get_blocks_context
from pydantic import ValidationError, create_model
from starlette.requests import Request as HttpRequest

from seqgpt.errors import SeqGPTError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui.pages import words
from seqgpt_webui.pages.page import Page

# That warning would put the name of somebody's column into the log.
warnings.filterwarnings("ignore", "The value passed into gr.Dropdown")

Action = Callable[[dict[str, Any], HttpRequest], Awaitable[str]]


class Form:
    def __init__(
        self, page: Page, name: str, widgets: dict[str, Any], unkept: Sequence[str] = ()
    ) -> None:
        self.page, self.name, self.widgets = page, name, widgets
        self._model = create_model(name, **{key: _type_of(w) for key, w in widgets.items()})
        self.on([widget.change for widget in widgets.values()], "")
        kept = {key: widget for key, widget in widgets.items() if key not in unkept}
        initial = json.dumps({key: widget.value for key, widget in kept.items()})
        recall = f"(...now) => seqgpt.recall({json.dumps(name)}, {initial}, now)"
        blocks: Any = get_blocks_context()
        # Triggers that fire once the kept values are back.
        self.recalled = page.on(
            [blocks.root_block.load] if kept else [],
            None,
            [*kept.values()],
            [*kept.values()],
            js=recall,
        )

    def on(self, triggers: Sequence[Any], script: str) -> list[Any]:
        """Run a script once the browser has noted the form's values."""
        noting = f"seqgpt.note({json.dumps(self.name)}, {json.dumps(list(self.widgets))}, values)"
        js = f"async (...values) => {{ {noting}; {script}; }}"
        return self.page.on(
            triggers, None, [*self.widgets.values()], [], js=js, trigger_mode="multiple"
        )

    def read(self, sent: object) -> dict[str, Any]:
        """A slider at zero says that its setting is not used."""
        values = vars(self._model.model_validate(sent))
        return {
            k: (v or None) if isinstance(self.widgets[k], gr.Slider) else v
            for k, v in values.items()
        }


class Panel:
    def __init__(
        self, page: Page, name: str, empty: Phrase | None = None, *, can_stop: bool = True
    ) -> None:
        self._page, self.name = page, name
        message = page.say(empty) if empty else ""
        html = page.render("panel", name=name, message=message, can_stop=can_stop)
        gr.HTML(html, elem_id=name, elem_classes="holds-panel")

    def serve(
        self,
        form: Form,
        triggers: Sequence[Any],
        action: Action,
        *,
        is_kept: bool = False,
        **more: object,
    ) -> list[Any]:
        """Show what `action` makes of the form and of `more`. Returns triggers for afterwards."""

        async def respond(request: HttpRequest, sent: dict[str, Any]) -> Response:
            try:
                return HTMLResponse(await action(sent | form.read(sent), request))
            except SeqGPTError as error:
                return HTMLResponse(self._page.notice("bad", error.message))
            except ValidationError:
                return HTMLResponse(self._page.notice("bad", words.UNREADABLE_FORM()))

        self._page.routes[self.name] = respond
        self._page.forms[self.name] = form.name
        asking = ", ".join(map(json.dumps, (self.name, form.name, more, is_kept)))
        return form.on(triggers, f"await seqgpt.ask({asking})")

    def refresh_on(self, form: Form, triggers: Sequence[Any]) -> None:
        """Ask again, with what its own controls hold."""
        form.on(triggers, f"seqgpt.refresh({json.dumps(self.name)})")

    def clear_on(self, triggers: Sequence[Any]) -> None:
        self._page.on(triggers, None, [], [], js=f"() => seqgpt.clear({json.dumps(self.name)})")


def dropdown(
    page: Page,
    label: Phrase,
    name: str,
    choices: Sequence[Any] = (),
    min_width: int = 140,
    **options: Any,
) -> gr.Dropdown:
    """Gradio fires `input` whenever one loses the focus, so its handlers must go by the value."""
    return gr.Dropdown(
        choices,
        value=choices[0][1] if choices else None,
        label=page.say(label),
        elem_id=name,
        interactive=True,
        min_width=min_width,
        **options,
    )


def _type_of(widget: Any) -> Any:
    if isinstance(widget, gr.Slider | gr.Number):
        return ((int if widget.precision == 0 else float) | None, None)
    return (bool, False) if isinstance(widget, gr.Checkbox) else (str | None, None)
