"""The parts of a Word file, as XML whose names have no namespace.

Strict and ordinary files then differ in nothing that is read here.
"""

import posixpath
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from seqgpt.errors import TooLargeError
from seqgpt.wording.phrase import Phrase
from seqgpt_webui.files import document_messages, limits
from seqgpt_webui.files.xlsx_archive import Archive

# How much was not read, by the phrase that says so.
Unread = Counter[Phrase]


class Link(NamedTuple):
    # Such as `header` or `styles`.
    kind: str
    target: str


@dataclass
class Tally:
    """Shared by a document and the documents inside it."""

    unread: Unread = field(default_factory=Counter)
    unpacked_bytes: int = 0

    def unpack(self, size_bytes: int) -> None:
        self.unpacked_bytes += size_bytes
        if self.unpacked_bytes > limits.MAX_DOCX_UNPACKED_BYTES:
            limit = limits.MAX_DOCX_UNPACKED_BYTES // 2**20
            raise TooLargeError(document_messages.DOCUMENT_UNPACKS(limit=limit))


class Package:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.main = self._target("", "officeDocument") or "word/document.xml"
        self.links = self._links_of(self.main)

    def read(self, name: str) -> bytes:
        return self._archive.read(name)

    def parse(self, name: str) -> Element:
        root = ElementTree.parse(self._archive.open(name)).getroot()
        _drop_namespaces(root)
        _choose_alternatives(root)
        return root

    def part(self, kind: str) -> Element:
        """The document's styles, footnotes or the like. Empty where it has none."""
        name = next((link.target for link in self.links.values() if link.kind == kind), "")
        return self.parse(name) if name else Element(kind)

    def _target(self, source: str, kind: str) -> str:
        links = self._links_of(source).values()
        return next((link.target for link in links if link.kind == kind), "")

    def _links_of(self, source: str) -> dict[str, Link]:
        """By id. Those that lead out of the file, or to nothing, are left out."""
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.parse(listing) if listing in self._archive else ():
            written = link.get("Target", "").replace("\\", "/")
            path = posixpath.normpath(posixpath.join("/", folder, written)).lstrip("/")
            target = path if path in self._archive else unquote(path)
            if target in self._archive and link.get("TargetMode") != "External":
                links[link.get("Id", "")] = Link(posixpath.basename(link.get("Type", "")), target)
        return links


def value(element: Element, path: str, default: str = "") -> str:
    found = element.find(path)
    return default if found is None else found.get("val", default)


def integer(element: Element, path: str, default: int) -> int:
    try:
        return int(value(element, path))
    except ValueError:
        return default


def is_on(switch: Element | None) -> bool:
    """A switch that is there and has no value is on."""
    return switch is not None and switch.get("val") not in ("0", "false", "off")


def _drop_namespaces(root: Element) -> None:
    short = _ShortNames()
    for element in root.iter():
        element.tag = short[element.tag]
        if attributes := element.items():
            element.attrib = {short[name]: text for name, text in attributes}


class _ShortNames(dict[str, str]):
    """One string for each name, since a long document has millions of elements."""

    def __missing__(self, name: str) -> str:
        self[name] = name.rpartition("}")[2]
        return self[name]


def _choose_alternatives(root: Element) -> None:
    """Word saves what is new twice, the second time for old readers. One copy stays."""
    for alternatives in root.iter("AlternateContent"):
        with_text = [copy for copy in alternatives if copy.find(".//t") is not None]
        alternatives[:] = (with_text or alternatives)[:1]
