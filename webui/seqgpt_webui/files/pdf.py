"""The text of a PDF."""

import re
from contextlib import closing
from pathlib import Path

from seqgpt.text.pages import PAGE_BREAK
from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.content import Content


def read_pdf(path: Path) -> Content:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return Content(note=document_messages.PROTECTED())
        raise
    with closing(document):
        if len(document) > limits.MAX_PAGES:
            return Content(
                note=document_messages.TOO_MANY_PAGES(count=len(document), limit=limits.MAX_PAGES)
            )
        if document.get_formtype():  # what was filled in becomes part of its page
            document.init_forms()
            for page in document:
                page.flatten()
        pages = [_plain(page.get_textpage().get_text_bounded()) for page in document]
    if not any(pages):
        return Content(note=document_messages.SCANNED())
    empty = ", ".join(str(number) for number, page in enumerate(pages, 1) if not page)
    note = empty and document_messages.PAGES_WITHOUT_TEXT(pages=empty[:200])
    return Content("".join(page + PAGE_BREAK for page in pages), note)


def _plain(page: str) -> str:
    """pdfium marks a hyphen at the end of a line. Before a small letter it only split a word."""
    joined = re.sub("[\x02\ufffe](?=(.?))", lambda at: "" if at[1].islower() else "-", page)
    return joined.replace("\r", "").replace(PAGE_BREAK, "\n").strip()
