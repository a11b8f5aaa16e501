"""Questions as they are typed in the page: to a codebook, and back."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import split_labels
from seqgpt.codebook.questions import KINDS, Choice, Records, Values
from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages
from seqgpt_webui.pages import words

_BETWEEN = re.compile(r"\t| =(?: |$)|＝")
_TYPES = {"number": "number", "date": "date", "数字": "number", "日期": "date"}
_TYPED = re.compile(rf"(.*?)\s*[\[\t]({'|'.join(_TYPES)})\]?", re.IGNORECASE)


class Draft(BaseModel):
    """One question in `static/questions.js`."""

    name: str = ""
    kind: str = "choice"
    ask: str = ""
    none: str = ""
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


def as_drafts(codebook: Codebook) -> str:
    drafts = []
    for question in codebook.questions:
        more = question.to_data()
        boxes = {key: more.pop(key, "") for key in ("name", "kind", "ask", "none")}
        lines = []
        if more.pop("labels", None) or more.pop("fields", None):
            assert isinstance(question, Choice | Values | Records)
            types = {} if isinstance(question, Choice) else question.field_types
            for name, wording in question.wording.items():
                kind = types.get(name, "text")
                lines.append(
                    name + f" = {wording}" * (wording != name) + f" [{kind}]" * (kind != "text")
                )
        drafts.append(boxes | {"names": "\n".join(lines) or more.pop("target", ""), "more": more})
    return json.dumps(drafts, ensure_ascii=False)


def _as_data(draft: Draft) -> dict[str, Any]:
    if not (kind := KINDS.get(draft.kind)):
        raise InvalidInputError(words.UNREADABLE_FORM())
    names = read_typed(draft.names)
    given = (
        draft.more | draft.model_dump() | {"labels": names, "fields": names, "target": draft.names}
    )
    return {key: given[key] for key in kind.keys() if key in given} | {"name": draft.name.strip()}  # noqa: SIM118
