"""The text of a PDF as it looks, what was not read of it, and which of its pages are scans."""

import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from seqgpt.text.pages import PAGE_BREAK
from seqgpt.wording.phrase import joined
from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.content import Content
from seqgpt_webui.files.pdf.characters import UNKNOWN
from seqgpt_webui.files.pdf.hyphens import with_whole_words
from seqgpt_webui.files.scans import page_list

if TYPE_CHECKING:
    from seqgpt_webui.files.pdf.page import Page

_NEEDS_RENDERING = re.compile(rb"/NeedsRendering\s+true")


def read_pdf(path: Path) -> Content:
    # Imported here, so that only the parser's process loads pdfium.
    import pypdfium2

    from seqgpt_webui.files.pdf.page import read_pages

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return Content(note=document_messages.PROTECTED())
        raise
    with closing(document):
        if document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
            # Its pages only ask for another viewer.
            return Content(note=document_messages.DYNAMIC_FORM())
        document.init_forms()
        if len(document) > limits.MAX_PAGES:
            return Content(
                note=document_messages.TOO_MANY_PAGES(count=len(document), limit=limits.MAX_PAGES)
            )
        content = _content(read_pages(document), document.count_attachments())
    # pdfium knows a dynamic form only by its XFA, and does not show the flag that declares one.
    if not content.text and _NEEDS_RENDERING.search(path.read_bytes()):
        return Content(note=document_messages.DYNAMIC_FORM())
    return content


def _content(pages: list["Page"], attachments: int) -> Content:
    text = with_whole_words("".join(page.text + PAGE_BREAK for page in pages))
    numbered = list(enumerate(pages, 1))
    scans = tuple(number for number, page in numbered if page.is_scan)
    lists = {
        document_messages.PICTURES_ON_PAGES: [n for n, page in numbered if page.has_pictures],
        document_messages.CHARACTERS_NOT_READ: [n for n, page in numbered if UNKNOWN in page.text],
    }
    counts = {
        document_messages.COMMENTS_NOT_READ: sum(page.comments for page in pages),
        document_messages.EMBEDDED_NOT_READ: sum(page.embedded for page in pages) + attachments,
    }
    notes = [] if text.strip() or scans else [document_messages.NO_TEXT()]
    notes += [phrase(pages=page_list(numbers)) for phrase, numbers in lists.items() if numbers]
    notes += [phrase(count=count) for phrase, count in counts.items() if count]
    return Content(text if text.strip() or scans else "", joined(notes), scans)
