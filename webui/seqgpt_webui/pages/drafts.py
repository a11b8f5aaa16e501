"""Questions as they are typed in the page: to a codebook, and back."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.notation import as_typed, read_typed
from seqgpt.codebook.questions import KINDS, Choice, Question, Records, Values
from seqgpt.errors import InvalidInputError
from seqgpt_webui.pages import words

_SLIDERS = ("min_confidence", "absent_threshold")
_EMPTY_FORM = {
    **dict.fromkeys(("labels", "fields", "ask", "none", "locale"), ""),
    **dict.fromkeys(_SLIDERS, 0),
    "multi_label": False,
    "shortlist": True,
}


class Draft(BaseModel):
    """One question in `static/questions.js`."""

    name: str = ""
    kind: str = "choice"
    ask: str = ""
    none: str = ""
    multi_label: bool = False
    locale: str = ""
    names: str = ""
    # Settings that came with an uploaded codebook, and have no box.
    more: dict[str, Any] = {}


_DRAFTS = TypeAdapter(list[Draft])


def with_typed_read(form: Mapping[str, Any]) -> dict[str, Any]:
    """A page's form as the short form, with its further `questions` as a `codebook`."""
    read = {key: read_typed(form[key]) for key in ("labels", "fields") if form.get(key)}
    try:
        drafts = _DRAFTS.validate_json(form.get("questions") or "[]")
    except ValidationError:
        raise InvalidInputError(words.UNREADABLE_FORM()) from None
    listed = [_as_data(draft) for draft in drafts if draft.name + draft.ask + draft.names]
    return {**form, **read, "codebook": listed and Codebook.from_data({"questions": listed})}


def as_drafts(questions: Iterable[Question]) -> str:
    drafts = []
    for question in questions:
        more = question.to_data()
        boxes = {
            key: more.pop(key, "") for key in Draft.model_fields if key not in ("names", "more")
        }
        names = more.pop(question.main_key, "")
        if isinstance(question, Choice | Values | Records) and question.main_key != "ask":
            names = as_typed(question)
        drafts.append(
            boxes | {"multi_label": bool(boxes["multi_label"]), "names": names, "more": more}
        )
    return json.dumps(drafts, ensure_ascii=False)


def as_form(codebook: Codebook | None) -> dict[str, Any]:
    """The File page's boxes. A question that its own boxes cannot hold is a further one."""
    form: dict[str, Any] = dict(_EMPTY_FORM)
    further = []
    for question in codebook.questions if codebook else ():
        if type(question) in (Choice, Values) and isinstance(question, Choice | Values):
            boxes = {
                key: form[key] if value is None else value
                for key, value in vars(question).items()
                if key in form
            }
            boxes |= {question.main_key: as_typed(question)}
            with suppress(InvalidInputError):
                if type(question).from_form(with_typed_read(_as_sent(boxes))) == question:
                    form |= boxes
                    continue
        further.append(question)
    return form | {"questions": as_drafts(further)}


def questions_in(form: Mapping[str, Any]) -> frozenset[Question]:
    return frozenset(Codebook.from_form(with_typed_read(_as_sent(form))).questions)


def _as_sent(form: Mapping[str, Any]) -> dict[str, Any]:
    """A slider at zero says that its setting is not used."""
    return {key: None if key in _SLIDERS and not value else value for key, value in form.items()}


def _as_data(draft: Draft) -> dict[str, Any]:
    if not (kind := KINDS.get(draft.kind)):
        raise InvalidInputError(words.UNREADABLE_FORM())
    names = read_typed(draft.names)
    given = (
        draft.more | draft.model_dump() | {"labels": names, "fields": names, "target": draft.names}
    )
    return {key: given[key] for key in kind.keys() if key in given} | {"name": draft.name.strip()}  # noqa: SIM118
