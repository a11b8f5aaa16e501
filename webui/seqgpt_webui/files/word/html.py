"""A web page that stands in a Word document's body, where report programs put their text."""

import re
from dataclasses import replace
from typing import Any

from seqgpt_webui.files.content import CELL_BREAK
from seqgpt_webui.files.document_messages import EMBEDDED_NOT_READ, PICTURES_NOT_READ
from seqgpt_webui.files.word.line import Piece, as_line
from seqgpt_webui.files.word.numerals import numeral
from seqgpt_webui.files.word.package import Unread
from seqgpt_webui.files.word.styles import Look
from seqgpt_webui.files.word.symbols import BULLET, TICKED, UNTICKED

_BLOCK = re.compile(
    r"p|div|h[1-6r]|[oud]l|li|d[td]|pre|blockquote|section|article|header|footer|address|center"
    r"|aside|main|nav|form|fieldset|legend|figure|(?:fig)?caption|table|t[dh]"
)
_NOT_SHOWN = {"title", "script", "style", "xml", "template", "rt", "rp", "del"}
_HIDING = re.compile(r"display:\s*none|visibility:\s*hidden|mso-hide:\s*all", re.IGNORECASE)
_NOT_READ = {
    **dict.fromkeys(("img", "svg"), PICTURES_NOT_READ),
    **dict.fromkeys(("object", "iframe", "math"), EMBEDDED_NOT_READ),
}
_LIST_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def html_blocks(page: str, unread: Unread) -> list[str]:
    """A text for each paragraph, and for each row of a table."""
    import lxml.html  # type: ignore[import-untyped]

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.etree.fromstring(page.encode(), parser)
    return [] if root is None else _Flow(unread).read(root)


class _Flow:
    def __init__(self, unread: Unread) -> None:
        self._unread = unread
        self._blocks: list[str] = []
        self._pieces: list[Piece] = []
        self._label = ""

    def read(self, root: Any) -> list[str]:
        self._add_children(root, Look())
        self._end_block()
        return self._blocks

    def _add_children(self, node: Any, look: Look) -> None:
        start = node.get("start", "")
        number = int(start) if start.isdecimal() else 1
        self._add_text(node.text, look, node)
        for child in node:
            if _is_shown(child) and child.tag == "li":
                self._end_block()
                given = child.get("value", "")
                number = int(given) if given.isdecimal() else number
                self._label, number = _label(node, number), number + 1
            if _is_shown(child):
                self._add(child, _look_of(child, look))
            self._add_text(child.tail, look, node)

    def _add(self, node: Any, look: Look) -> None:
        if node.tag in _NOT_READ:
            self._unread[_NOT_READ[node.tag]] += 1
        elif node.tag in ("br", "input", "select"):
            self._pieces.append(Piece("\n" if node.tag == "br" else _entry(node)))
        elif node.tag == "tr":
            self._end_block()
            cells = ["\n".join(_Flow(self._unread).read(cell)) for cell in filter(_is_shown, node)]
            if any(cells):
                self._blocks.append(CELL_BREAK.join(cells))
        elif _BLOCK.fullmatch(node.tag):
            self._end_block()
            self._add_children(node, look)
            self._end_block()
        else:
            self._add_children(node, look)

    def _add_text(self, text: str | None, look: Look, parent: Any) -> None:
        spaced = (text or "") if parent.tag == "pre" else re.sub(r"\s+", " ", text or "")
        self._pieces.append(Piece(spaced, look.position, look.is_struck))

    def _end_block(self) -> None:
        if text := as_line(self._pieces).strip():
            self._blocks.append(self._label + re.sub(" {2,}", " ", text))
            self._label = ""
        self._pieces = []


def _is_shown(node: Any) -> bool:
    if not isinstance(node.tag, str) or node.tag in _NOT_SHOWN:  # a comment's tag is a function
        return False
    return node.get("hidden") is None and not _HIDING.search(node.get("style", ""))


def _look_of(node: Any, outer: Look) -> Look:
    style = node.get("style", "").replace(" ", "").lower()
    if node.tag == "sup" or "vertical-align:super" in style:
        return replace(outer, position="superscript")
    if node.tag == "sub":
        return replace(outer, position="subscript")
    if node.tag in ("s", "strike") or "line-through" in style:
        return replace(outer, is_struck=True)
    return outer


def _label(parent: Any, number: int) -> str:
    if parent.tag != "ol":
        return f"{BULLET} "
    return numeral(number, _LIST_FORMATS.get(parent.get("type"), "decimal")) + ". "


def _entry(control: Any) -> str:
    if control.tag == "select":
        chosen = control.xpath(".//option[@selected]") or control.xpath(".//option")
        return f" {chosen[0].text_content()} " if chosen else ""
    match control.get("type", "").lower():
        case "checkbox" | "radio":
            return UNTICKED if control.get("checked") is None else TICKED
        case "hidden":
            return ""
    return f" {control.get('value', '')} "
