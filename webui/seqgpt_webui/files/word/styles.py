"""How a run of a Word document looks, and which list a paragraph is in, styles included."""

from dataclasses import dataclass
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from seqgpt_webui.files.word.package import integer, is_on, value

# A `superscript` is meant as a mark. What is only `shifted` upwards may be a matter of layout.
# A `note` is the mark of a footnote or an endnote.
Position = Literal["line", "superscript", "subscript", "shifted", "note"]
Properties = dict[str, Element]

# Far more than any document has. It ends a ring of styles that are based on each other.
_MAX_ANCESTORS = 50
_LEAST_SHIFT_HALF_POINTS = 4


@dataclass(frozen=True)
class Look:
    is_hidden: bool = False
    is_struck: bool = False
    position: Position = "line"
    font: str = ""


class Membership(NamedTuple):
    list_id: str
    # None where the list says which level belongs to one of these styles.
    level: int | None
    style_ids: tuple[str, ...]


class Styles:
    def __init__(self, part: Element) -> None:
        self._by_id = {style.get("styleId", ""): style for style in part.iterfind("style")}
        self._defaults = _by_tag(part.find("docDefaults/rPrDefault/rPr"))
        defaults = (
            style.get("styleId", "")
            for style in self._by_id.values()
            if style.get("type") == "paragraph" and style.get("default") in ("1", "true", "on")
        )
        self._usual_paragraph = next(defaults, "")
        self._inherited: dict[str, Properties] = {}

    def of_paragraph(self, paragraph: Element) -> str:
        style_id = value(_child(paragraph, "pPr"), "pStyle")
        return style_id if style_id in self._by_id else self._usual_paragraph

    def look(self, holder: Element, *outer_ids: str) -> Look:
        """Of what has an `rPr`, within the styles of its table and its paragraph."""
        direct = _by_tag(holder.find("rPr"))
        own_id = direct["rStyle"].get("val", "") if "rStyle" in direct else ""
        layers = [self._run_properties(style_id) for style_id in (*outer_ids, own_id)]
        merged = dict(self._defaults)
        for layer in (*layers, direct):
            merged |= layer

        def toggled(name: str) -> bool:
            """Two styles that both ask for it undo each other."""
            if name in direct or name not in merged:
                return is_on(direct.get(name))
            count = sum(is_on(layer.get(name)) for layer in layers)
            return is_on(self._defaults.get(name)) or count % 2 == 1

        return Look(
            is_hidden=toggled("vanish"),
            is_struck=toggled("strike") or is_on(merged.get("dstrike")),
            position=_position(merged),
            font=_font(merged),
        )

    def membership(self, paragraph: Element) -> Membership | None:
        lineage = self._lineage(self.of_paragraph(paragraph))
        found = (_child(holder, "pPr").find("numPr") for holder in (paragraph, *lineage))
        nearest_first = [numbered for numbered in found if numbered is not None]
        list_id = next(filter(None, (value(numbered, "numId") for numbered in nearest_first)), "0")
        if list_id == "0":
            return None
        levels = (integer(numbered, "ilvl", -1) for numbered in nearest_first)
        level = next((level for level in levels if level >= 0), None)
        return Membership(list_id, level, tuple(style.get("styleId", "") for style in lineage))

    def list_of(self, style_id: str) -> str:
        """The list that a list style stands for."""
        return value(self._by_id.get(style_id, Element("style")), "pPr/numPr/numId")

    def _run_properties(self, style_id: str) -> Properties:
        if style_id not in self._inherited:
            self._inherited[style_id] = {}
            for style in reversed(self._lineage(style_id)):
                self._inherited[style_id] |= _by_tag(style.find("rPr"))
        return self._inherited[style_id]

    def _lineage(self, style_id: str) -> list[Element]:
        """The style, and then those that it is based on."""
        lineage: list[Element] = []
        while style_id and style_id in self._by_id and len(lineage) < _MAX_ANCESTORS:
            lineage.append(self._by_id[style_id])
            style_id = value(lineage[-1], "basedOn")
        return lineage


def _child(element: Element, tag: str) -> Element:
    found = element.find(tag)
    return Element(tag) if found is None else found


def _by_tag(properties: Element | None) -> Properties:
    return {} if properties is None else {child.tag: child for child in properties}


def _font(properties: Properties) -> str:
    fonts = properties.get("rFonts")
    return "" if fonts is None else fonts.get("ascii") or fonts.get("hAnsi", "")


def _position(properties: Properties) -> Position:
    match properties["vertAlign"].get("val") if "vertAlign" in properties else "":
        case "superscript":
            return "superscript"
        case "subscript":
            return "subscript"
    shift = properties["position"].get("val", "") if "position" in properties else ""
    try:  # Strict files give it in points
        half_points = 2 * float(shift[:-2]) if shift.endswith("pt") else float(shift or 0)
    except ValueError:
        return "line"
    return "shifted" if half_points >= _LEAST_SHIFT_HALF_POINTS else "line"
