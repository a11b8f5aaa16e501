"""Questions as they are typed in the page: to a codebook, and back."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_labels
from seqgpt.codebook.questions import KINDS, Choice, Question, Records, Values
from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages
from seqgpt_webui.pages import words

_SLIDERS = ("min_confidence", "absent_threshold")
_EMPTY_FORM = {
    **dict.fromkeys(("labels", "fields", "ask", "none"), ""),
    **dict.fromkeys(_SLIDERS, 0),
    "multi_label": False,
    "shortlist": True,
}
_BETWEEN = re.compile(r"\t| =(?: |$)|＝")
_TYPES = {"number": "number", "date": "date", "数字": "number", "日期": "date"}
_TYPED = re.compile(rf"(.*?)\s*[\[\t]({'|'.join(_TYPES)})\]?", re.IGNORECASE)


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


def read_typed(typed: str) -> list[str] | dict[str, dict[str, str]]:
    """Labels or fields. One a line, each may go on with ` = definition`, and with `[number]`.

    A tab does as well as ` = `, so columns can be pasted from a spreadsheet.
    """
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    is_defined = len(lines) > 1 and any(map(_BETWEEN.search, lines))
    if not (is_defined or any(line.endswith("]") and _TYPED.fullmatch(line) for line in lines)):
        return split_labels(typed)
    entries: dict[str, dict[str, str]] = {}
    for line in lines:
        rest, kind = (
            found.groups()
            if (found := _TYPED.fullmatch(line)) and (line[-1] == "]" or line.count("\t") > 1)
            else (line, "")
        )
        name, *definition = map(str.strip, _BETWEEN.split(rest, maxsplit=1))
        if name in entries:
            raise InvalidInputError(messages.BLANK_OR_DOUBLED())
        entries[name] = {
            "definition": "".join(definition),
            "type": _TYPES.get(kind.lower(), "text"),
        }
    return entries


def with_typed_read(form: Mapping[str, Any]) -> dict[str, Any]:
    """A page's form as the short form, with its further `questions` as a `codebook`."""
    read = {key: read_typed(form[key]) for key in ("labels", "fields") if form.get(key)}
    try:
        drafts = _DRAFTS.validate_json(form.get("questions") or "[]")
    except ValidationError:
        raise InvalidInputError(words.UNREADABLE_FORM()) from None
    listed = [_as_data(draft) for draft in drafts if draft.name + draft.ask + draft.names]
    return {**form, **read, "codebook": listed and Codebook.from_data({"questions": listed})}


def as_typed(question: Choice | Values | Records) -> str:
    """The plainest form that is read back as its labels or fields."""
    names, types = (
        list(question.wording),
        {} if isinstance(question, Choice) else question.field_types,
    )
    lines = [
        name + f" = {wording}" * (wording != name) + f" [{kind}]" * (kind != "text")
        for name, wording in question.wording.items()
        for kind in [types.get(name, "text")]
    ]
    if lines != names:
        return "\n".join(lines)
    forms = (", ".join(names), "\n".join(names), json.dumps(names, ensure_ascii=False))
    return next((form for form in forms if read_typed(form) == names), forms[-1])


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
            own = {
                key: form[key] if value is None else value
                for key, value in vars(question).items()
                if key in form
            }
            own |= {question.main_key: as_typed(question)}
            with suppress(InvalidInputError):
                if type(question).from_form(with_typed_read(_as_sent(own))) == question:
                    form |= own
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
