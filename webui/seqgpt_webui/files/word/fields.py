"""What Word's fields and content controls show: a result, a tick or a choice, and never a code."""

import re
from dataclasses import dataclass, field
from typing import Literal
from xml.etree.ElementTree import Element, SubElement

from seqgpt_webui.files.document_messages import EMBEDDED_NOT_READ
from seqgpt_webui.files.word.package import Unread, integer, is_on, value
from seqgpt_webui.files.word.symbols import TICKED, UNTICKED, symbol

_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_EQUATION = re.compile(r"\s*EQ\s", re.IGNORECASE)
# East Asian Word draws with equation fields: a phonetic guide above, or a sign in a frame.
_GUIDED = re.compile(r"\\o\s*(?:\\a\w\s*)?\(\\s\s*\\(?:up|do)\s*\d+\([^()]*\)[,;]([^()\\]*)\)")
_FRAMED = re.compile(r"\\o\s*(?:\\a\w\s*)?\(([□○◇△])[,;]([^()\\]*)\)")
_FRACTION = re.compile(r"\\f\s*\(([^(),;\\]*)[,;]([^(),;\\]*)\)\s*$")


@dataclass
class _Field:
    # A form's tick or choice takes the place of any saved result.
    has_entry: bool
    stage: Literal["code", "result"] = "code"
    code: list[str] = field(default_factory=list)
    has_result: bool = False
    is_in_code: bool = False


class Fields:
    """The fields that are open in a paragraph, each of them at its code or at its result."""

    def __init__(self, unread: Unread) -> None:
        self._open: list[_Field] = []
        self._unread = unread

    @property
    def hide_text(self) -> bool:
        if not self._open:
            return False
        inner = self._open[-1]
        return inner.is_in_code or inner.stage == "code" or inner.has_entry

    def add_code(self, code: str) -> None:
        if self._open:
            self._open[-1].code.append(code)

    def add_result(self) -> None:
        if self._open:
            self._open[-1].has_result = True

    def step(self, mark: Element) -> str:
        """The text that shows at this mark: a form's entry, or what a field draws by itself."""
        kind = mark.get("fldCharType")
        if kind == "begin":
            entry, is_in_code = _entry(mark), self.hide_text
            self._open.append(_Field(entry is not None, is_in_code=is_in_code))
            return "" if is_in_code else entry or ""
        if kind == "separate" and self._open:
            self._open[-1].stage = "result"
        elif kind == "end" and self._open:
            ended = self._open.pop()
            if not (ended.is_in_code or ended.has_result):
                return drawn_by("".join(ended.code), self._unread)
        return ""


def drawn_by(code: str, unread: Unread) -> str:
    """For the fields that Word draws from their code."""
    if found := _SYMBOL.match(code):
        return symbol(int(found[1]), found[2] or "")
    if not _EQUATION.match(code):
        return ""
    if found := _GUIDED.search(code):
        return found[1]
    if found := _FRAMED.search(code):
        is_tick = found[1] == "□" and found[2].strip() in tuple("√✓✔×✗xX")
        return TICKED if is_tick else f"({found[2]})"
    if found := _FRACTION.search(code):
        return f" {found[1]}/{found[2]} "
    unread[EMBEDDED_NOT_READ] += 1
    return " "


def settle_controls(root: Element) -> None:
    """Leaves in each content control just what was entered. Its paragraphs and cells stay."""
    for control in root.iter("sdt"):
        properties, content = control.find("sdtPr"), control.find("sdtContent")
        if properties is None or content is None:
            continue
        if (box := properties.find("checkbox")) is not None:
            _replace_text(content, _tick(box.find("checked")))
        elif is_on(properties.find("showingPlcHdr")):
            _replace_text(content, "")
        elif content.find(".//t") is None and (choice := _last_choice(properties)):
            _replace_text(content, choice)


def _replace_text(content: Element, text: str) -> None:
    runs = list(content.iter("r"))
    for run in runs:
        run[:] = run.findall("rPr")
    if text:
        holder = next(content.iter("p"), content)
        SubElement(runs[0] if runs else SubElement(holder, "r"), "t").text = text


def _last_choice(properties: Element) -> str:
    for choices in properties.iterfind("*[@lastValue]"):
        shown = {item.get("value"): item.get("displayText") for item in choices}
        return shown.get(choices.get("lastValue")) or choices.get("lastValue", "")
    return ""


def _entry(mark: Element) -> str | None:
    """Of a form field of the old kind."""
    if (box := mark.find("ffData/checkBox")) is not None:
        checked = box.find("checked")
        return _tick(box.find("default") if checked is None else checked)
    if (choices := mark.find("ffData/ddList")) is not None:
        entries = dict(enumerate(value(entry, ".") for entry in choices.iterfind("listEntry")))
        return entries.get(integer(choices, "result", integer(choices, "default", 0)), "")
    return None


def _tick(switch: Element | None) -> str:
    return TICKED if is_on(switch) else UNTICKED
