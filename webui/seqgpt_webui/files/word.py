"""The text of a Word document."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.content import Content

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MARGINS = ("/header", "/footer")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that was deleted or moved away, and a second copy for old readers.
_NOT_TEXT = ("pPr", "del", "moveFrom", "Fallback")


def read_docx(path: Path) -> Content:
    import docx

    with path.open("rb") as file:
        if file.read(4) == _OLD_OFFICE:  # the wrapping of an encrypted one
            return Content(note=document_messages.PROTECTED())
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_DOCX_UNPACKED_BYTES:
            return Content(
                note=document_messages.DOCUMENT_UNPACKS(
                    limit=limits.MAX_DOCX_UNPACKED_BYTES // 2**20
                )
            )
    document = docx.Document(str(path))
    links = document.part.rels.values()
    margins = (link.target_part.element for link in links if link.reltype.endswith(_MARGINS))
    text = "".join(dict.fromkeys(map(_text_of, (document.element.body, *margins)))).strip()
    return Content(text, "" if text else document_messages.SCANNED())


def _text_of(node: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    tag = str(node.tag).rpartition("}")[2]
    if tag == "t" or tag in _MARKS or tag in _NOT_TEXT:
        return (node.text or "") if tag == "t" else _MARKS.get(tag, "")
    inner = list(map(_text_of, node))
    if tag == "tr":
        cells = (
            own
            for cell, own in zip(node, inner, strict=True)
            if not cell.tag.endswith(("Pr", "PrEx"))
        )
        return " | ".join(map(str.strip, cells)) + "\n\n"
    return "".join(inner).rstrip() + "\n\n" if tag == "p" and any(inner) else "".join(inner)
