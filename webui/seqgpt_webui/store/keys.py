"""The key by which a row of any job finds its example in the project."""

import hashlib
import unicodedata
from pathlib import Path


def key_of(text: str) -> bytes:
    """Texts that differ only in white space, or in how a letter is composed, are the same."""
    return text_digest(" ".join(unicodedata.normalize("NFC", text).split()))


def key_of_blank(file_digest: bytes, sheet: str, row: int) -> bytes:
    """A row with no text, such as a scanned document, is known by its place in its file."""
    return hashlib.blake2b(f"{row} {sheet}".encode(), digest_size=16, key=file_digest).digest()


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def digest_of_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
