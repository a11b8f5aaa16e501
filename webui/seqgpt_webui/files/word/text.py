"""The paragraphs and tables of a Word document, as its reader sees them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from seqgpt_webui.files.content import CELL_BREAK
from seqgpt_webui.files.document_messages import EMBEDDED_NOT_READ, PICTURES_NOT_READ
from seqgpt_webui.files.word.fields import Fields, drawn_by, settle_controls
from seqgpt_webui.files.word.line import Piece, as_line
from seqgpt_webui.files.word.math import equation_text
from seqgpt_webui.files.word.notes import Notes
from seqgpt_webui.files.word.numbering import Counters, Label, Numbering
from seqgpt_webui.files.word.package import Unread, value
from seqgpt_webui.files.word.styles import Look, Styles
from seqgpt_webui.files.word.symbols import BULLET, in_unicode, symbol

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, what was deleted or moved away, and phonetic guides.
_NOT_SHOWN = {"pPr", "rPr", "sdtPr", "sectPr", "del", "moveFrom", "rt"}
_PICTURES = {"pic", "blip", "imagedata", "contentPart"}
# Another program's object, a chart, and a diagram.
_EMBEDDED = {"object", "OLEObject", "chart", "relIds"}


@dataclass(frozen=True)
class Source:
    """What all the text of one document draws on."""

    styles: Styles
    lists: dict[str, Numbering]
    # By the tag that refers to one.
    notes: Mapping[str, Notes]
    # The paragraphs of a file that is part of the body, by the id of the link to it.
    read_chunk: Callable[[str], list[str]]
    unread: Unread


@dataclass
class _Paragraph:
    """As it is shown, which may take several of the file's."""

    fields: Fields
    # Of its table and of itself.
    style_ids: tuple[str, ...] = ()
    label: Label = field(default_factory=Label)
    pieces: list[Piece] = field(default_factory=list)
    # The text of the boxes that are anchored in it.
    boxed: list[str] = field(default_factory=list)

    def blocks(self) -> list[str]:
        return [_labelled(self.label, as_line(self.pieces).rstrip()), *self.boxed]


class Story:
    """A flow of text that counts its own lists: the body, a page header, the notes, the boxes."""

    def __init__(self, source: Source, *, is_of_boxes: bool = False) -> None:
        self._source = source
        self._counters = Counters(source.lists)
        self._boxes = self if is_of_boxes else Story(source, is_of_boxes=True)

    def read(self, root: Element) -> list[str]:
        """A text for each paragraph, and for each row of a table."""
        settle_controls(root)
        return self._blocks(root, "")

    def _blocks(self, parent: Element, table_style_id: str) -> list[str]:
        blocks: list[str] = []
        shown = _Paragraph(Fields(self._source.unread))
        for child in _within(parent, {"p", "tbl", "altChunk"}):
            if child.tag == "p" and not self._add_paragraph(child, shown, table_style_id):
                continue
            blocks += shown.blocks()
            # A field that is never closed must not hide the rest of the document.
            shown = _Paragraph(Fields(self._source.unread))
            if child.tag == "tbl":
                blocks += self._rows(child)
            elif child.tag == "altChunk":
                blocks += self._source.read_chunk(child.get("id", ""))
        return [block for block in blocks + shown.blocks() if block]

    def _rows(self, table: Element) -> Iterator[str]:
        style_id = value(table, "tblPr/tblStyle")
        rows = (row for row in _within(table, {"tr"}) if row.find("trPr/del") is None)
        for rows_above, row in enumerate(rows):
            texts: list[str] = []
            for cell in _within(row, {"tc"}):
                if cell.find("tcPr/cellDel") is not None or (texts and _continues(cell, "hMerge")):
                    continue
                # A merged cell's text stands once, and the rows below keep its column.
                is_covered = rows_above > 0 and _continues(cell, "vMerge")
                texts.append("" if is_covered else "\n".join(self._blocks(cell, style_id)).strip())
            if any(texts):
                yield CELL_BREAK.join(texts)

    def _add_paragraph(self, paragraph: Element, shown: _Paragraph, table_style_id: str) -> bool:
        """False where its end is hidden or deleted, so that the next one goes on in its line."""
        styles, pieces_before = self._source.styles, len(shown.pieces)
        shown.style_ids = (table_style_id, styles.of_paragraph(paragraph))
        self._add_runs(paragraph, shown)
        end = next(paragraph.iterfind("pPr"), Element("pPr"))
        is_deleted = any(change.tag in ("del", "moveFrom") for change in end.iterfind("rPr/*"))
        has_end = not (is_deleted or styles.look(end, *shown.style_ids).is_hidden)
        # An empty paragraph that only ends a section has no number.
        is_seen = len(shown.pieces) > pieces_before or (has_end and end.find("sectPr") is None)
        if is_seen and not shown.label.text and (member := styles.membership(paragraph)):
            shown.label = self._counters.next_label(member)
        return has_end

    def _add_runs(self, parent: Element, shown: _Paragraph) -> None:
        for child in _within(parent, {"r", "oMath", "oMathPara", "fldSimple", "subDoc", "p"}):
            if child.tag == "r":
                look = self._source.styles.look(child, *shown.style_ids)
                self._add_run(child, look, shown)
            elif child.tag in ("oMath", "oMathPara"):
                shown.pieces.append(Piece(" ".join(equation_text(child).split())))
            elif child.tag == "subDoc":
                self._source.unread[EMBEDDED_NOT_READ] += 1
            elif child.tag == "p":  # programs that fill in templates leave one inside another
                shown.pieces.append(Piece("\n"))
                self._add_runs(child, shown)
                shown.pieces.append(Piece("\n"))
            elif child.find(".//t") is not None:
                self._add_runs(child, shown)
            else:
                shown.pieces.append(Piece(drawn_by(child.get("instr", ""), self._source.unread)))

    def _add_run(self, run: Element, look: Look, shown: _Paragraph) -> None:
        for child in run:
            text = ""
            if child.tag == "fldChar":
                text = shown.fields.step(child)
            elif child.tag == "instrText":
                shown.fields.add_code(child.text or "")
            elif child.tag == "rPr" or look.is_hidden or shown.fields.hide_text:
                continue
            elif notes := self._source.notes.get(child.tag):
                shown.pieces.append(Piece(notes.mark(child), "note"))
            else:
                text = self._run_content(child, look, shown)
            if text and not look.is_hidden:
                shown.fields.add_result()
                shown.pieces.append(Piece(text, look.position, look.is_struck))

    def _run_content(self, content: Element, look: Look, shown: _Paragraph) -> str:
        match content.tag:
            case "t":
                return in_unicode(content.text or "", look.font)
            case "sym":
                return symbol(int(content.get("char", "20"), 16), content.get("font", ""))
            case "ruby":
                self._add_runs(content, shown)
            case "AlternateContent":
                for copy in content:
                    self._add_run(copy, look, shown)
            case "drawing" | "pict" | "object" | "contentPart":
                shown.boxed += self._boxes._drawn(content)
        return _CHARACTERS.get(content.tag, "")

    def _drawn(self, node: Element) -> Iterator[str]:
        """The text in a drawing's boxes. What else it holds is counted."""
        if _is_hidden_shape(node):
            return
        if node.tag == "txbxContent":
            yield from self._blocks(node, "")
        elif node.tag in _PICTURES:
            self._source.unread[PICTURES_NOT_READ] += 1
        elif node.tag in _EMBEDDED:
            self._source.unread[EMBEDDED_NOT_READ] += 1
        elif node.tag == "textpath":  # WordArt, and watermarks
            yield node.get("string", "").strip()
        elif node.tag == "p":  # in a drawing that was pasted from another program
            yield "".join(text.text or "" for text in node.iter("t"))
        else:
            for child in node:
                yield from self._drawn(child)


def _within(parent: Element, tags: set[str]) -> Iterator[Element]:
    """Its children of these tags, also those wrapped in a link, a control or a tracked change."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _within(child, tags)


def _continues(cell: Element, merge: str) -> bool:
    found = cell.find(f"tcPr/{merge}")
    return found is not None and found.get("val") != "restart"


def _is_hidden_shape(node: Element) -> bool:
    properties = node.find("docPr")
    if properties is not None and properties.get("hidden") in ("1", "true"):
        return True
    return "visibility:hidden" in node.get("style", "")


def _labelled(label: Label, text: str) -> str:
    if not label.text.strip() or not text:
        return text or label.text.strip().removeprefix(BULLET)
    if text[0].isdigit() and label.text[-1].isdigit():
        return f"{label.text}\t{text}"  # with a space, "1 500" would be one number
    gap = " " if label.has_gap or text[0].isdigit() else ""
    return f"{label.text.rstrip() if gap else label.text}{gap}{text}"
