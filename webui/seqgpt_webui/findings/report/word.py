"""A report as a Word file, with real headings and tables so that it can be edited."""

import io
import re
from datetime import UTC, datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from seqgpt_webui.findings.drawing import as_png
from seqgpt_webui.findings.report.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    Quotes,
    Report,
)
from seqgpt_webui.findings.tables import Table
from seqgpt_webui.findings.wording import xml_text

_A4_CM, _MARGIN_CM = (21.0, 29.7), 2.2
_GREY = RGBColor(0x4B, 0x55, 0x63)
_SHORT_TABLE, _FIRST_LINES = 16, 3
_SIGN = re.compile(r"(?P<brackets> \([^()]*\))? (?P<sign>[▲▼†])")


def write_docx(report: Report, target: Path) -> None:
    document, language = _blank(), report.language
    document.core_properties.title = xml_text(report.title, language)[:255]
    document.add_heading(xml_text(report.title, language), 0)
    for block in (Paragraph(report.subtitle), *report.blocks):
        _add(document, block, language)
    document.save(str(target))


def _blank() -> Document:
    document = docx.Document()
    about, (section,) = document.core_properties, document.sections
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    section.page_width, section.page_height = map(Cm, _A4_CM)
    section.left_margin = section.right_margin = Cm(_MARGIN_CM)
    normal = document.styles["Normal"]
    normal.font.name = "Calibri"
    # Or Word takes a Japanese font for Chinese.
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "Microsoft YaHei")
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    return document


def _add(document: Document, block: Block, language: str) -> None:
    match block:
        case Heading():
            document.add_heading(xml_text(block.text, language), block.level)
        case Paragraph():
            _add_small(document.add_paragraph(), xml_text(block.text, language))
        case Bullets():
            for item in block.items:
                document.add_paragraph(xml_text(item, language), "List Bullet")
        case Figure():
            width = Cm(_A4_CM[0] - 2 * _MARGIN_CM)
            picture = document.add_picture(io.BytesIO(as_png(block.spec)), width)
            picture._inline.docPr.set("descr", xml_text(block.description, language))
        case Table():
            _add_table(document, block, language)
            _add(document, Paragraph(block.note), language)
        case Quotes():
            document.add_heading(xml_text(block.title, language), 3)
            for quote in block.quotes:
                paragraph = document.add_paragraph(xml_text(quote.text, language))
                paragraph.paragraph_format.left_indent = Cm(0.6)
                _add_small(paragraph, f" {xml_text(quote.source, language)}")


def _add_table(document: Document, table: Table, language: str) -> None:
    """A short one stays on one page. A long one begins with a few lines, and repeats its header."""
    added = document.add_table(0, len(table.shown[0]), "Light List Accent 1")
    joined = len(table.shown) if len(table.shown) <= _SHORT_TABLE else _FIRST_LINES
    for number, line in enumerate(table.shown):
        row = added.add_row()
        for name in ("w:cantSplit",) if number else ("w:cantSplit", "w:tblHeader"):
            row._tr.get_or_add_trPr().append(OxmlElement(name))
        for at, (cell, said) in enumerate(zip(row.cells, line, strict=True)):
            (paragraph,), text = cell.paragraphs, xml_text(said, language)
            paragraph.add_run(_with_sign_held(text) if at and number else text).font.size = Pt(9)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.keep_with_next = number < joined


def _with_sign_held(figures: str) -> str:
    """It follows the first figure, since a narrow cell has no room for it beside the brackets."""
    return _SIGN.sub("\N{NO-BREAK SPACE}\\g<sign>\\g<brackets>", figures)


def _add_small(paragraph: WordParagraph, text: str) -> None:
    font = paragraph.add_run(text).font
    font.size, font.color.rgb = Pt(9), _GREY
