"""A web page, a saved page (MHT) or a plain text that Word shows as part of a document's body."""

import email
import re
from pathlib import PurePosixPath

from seqgpt_webui.files.encoding import likeliest_encoding
from seqgpt_webui.files.word.html import html_blocks
from seqgpt_webui.files.word.package import Unread

_HEAD_BYTES = 2_000
_SAVED_PAGE = re.compile(rb"^MIME-Version:", re.IGNORECASE | re.MULTILINE)
_PAGE = re.compile(r"<(?:html|body)\b", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta[^<>]*charset=["']?([-\w]+)""", re.IGNORECASE)


def chunk_blocks(data: bytes, name: str, unread: Unread) -> list[str] | None:
    """None for another format, such as RTF. Programs often name every kind `afchunk.dat`."""
    suffix = PurePosixPath(name).suffix.lower()
    if _SAVED_PAGE.search(data[:_HEAD_BYTES]):
        page = _saved_page(data.lstrip())
        return None if page is None else html_blocks(page, unread)
    if (text := _decoded(data)) is None or text.startswith("{\\rtf"):
        return None
    if suffix in (".htm", ".html", ".xhtml") or _PAGE.search(text[:_HEAD_BYTES]):
        return html_blocks(text, unread)
    if suffix == ".txt":
        return [line for line in text.splitlines() if line.strip()]
    return None


def _saved_page(data: bytes) -> str | None:
    for part in email.message_from_bytes(data).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return _decoded(page, part.get_content_charset(""))
    return None


def _decoded(data: bytes, charset: str = "") -> str | None:
    """UTF-8 comes first, since pages often declare an encoding that they do not have."""
    declared = _CHARSET.search(data[:_HEAD_BYTES])
    charset = charset or (declared[1].decode() if declared else "")
    for encoding in ("utf-8-sig", charset, likeliest_encoding(data)[0]):
        try:
            text = data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
        if "\0" not in text:
            return text
    return None
