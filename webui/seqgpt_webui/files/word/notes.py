"""A Word document's footnotes or its endnotes, which get their marks as the text refers to them."""

from xml.etree.ElementTree import Element

from seqgpt_webui.files.word.numbering import format_of
from seqgpt_webui.files.word.numerals import numeral
from seqgpt_webui.files.word.package import Package, integer

_USUAL_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Notes:
    def __init__(self, kind: str, package: Package, body: Element) -> None:
        self._by_id = {note.get("id", ""): note for note in package.part(f"{kind}s")}
        self._marks: dict[str, str] = {}
        # The first section's rules hold throughout. Where a page ends, the file does not say.
        rules = body.find(f".//sectPr/{kind}Pr")
        if rules is None:
            rules = next(package.part("settings").iter(f"{kind}Pr"), Element("rules"))
        self._format = format_of(rules, _USUAL_FORMATS[kind])
        self._next_number = integer(rules, "numStart", 1)

    def mark(self, reference: Element) -> str:
        """Empty where the author typed a mark, which is then part of the text."""
        note_id = reference.get("id", "")
        if reference.get("customMarkFollows") in ("1", "true", "on"):
            self._marks[note_id] = ""
        elif note_id not in self._marks:
            self._marks[note_id] = f"[{numeral(self._next_number, self._format)}]"
            self._next_number += 1
        return self._marks[note_id]

    def referred_to(self) -> list[tuple[str, Element | None]]:
        """Each with its mark. None for one that the file lacks."""
        return [(mark, self._by_id.get(note_id)) for note_id, mark in self._marks.items()]
