"""The numbers that Word puts before a list's paragraphs. The file holds only the rules for them."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from seqgpt_webui.files.word.numerals import numeral
from seqgpt_webui.files.word.package import integer, is_on, value
from seqgpt_webui.files.word.styles import Membership, Styles
from seqgpt_webui.files.word.symbols import BULLET, TICKED, UNTICKED, in_unicode

_PLACEHOLDER = re.compile("%([1-9])")


class Label(NamedTuple):
    text: str = ""
    # False where the paragraph's text follows with no gap.
    has_gap: bool = True


@dataclass(frozen=True)
class Level:
    # Such as "%1.%2", which stands for the numbers of the first two levels.
    template: str
    number_format: str
    start: int
    # It starts again after any of this many levels from the top.
    restarted_by: int
    is_all_digits: bool
    has_gap: bool
    style_id: str
    # Where a list's first paragraph at this level does not go on from the last list's.
    first_number: int | None = None


@dataclass(frozen=True)
class Numbering:
    # Lists that share it share their count.
    definition_id: str
    levels: dict[int, Level]


def read_lists(part: Element, styles: Styles) -> dict[str, Numbering]:
    definitions = {found.get("abstractNumId", ""): found for found in part.iterfind("abstractNum")}
    lists = {found.get("numId", ""): found for found in part.iterfind("num")}
    levels = {key: _levels(found, styles) for key, found in definitions.items()}
    by_style = {value(found, "styleLink"): key for key, found in definitions.items()}

    def definition_of(instance: Element) -> str:
        key = value(instance, "abstractNumId")
        style_id = value(definitions[key], "numStyleLink") if key in definitions else ""
        if not style_id:
            return key
        if (linked := lists.get(styles.list_of(style_id))) is not None:
            return value(linked, "abstractNumId")
        return by_style.get(style_id, key)

    numberings = {}
    for list_id, instance in lists.items():
        key = definition_of(instance)
        numberings[list_id] = Numbering(key, _overridden(levels.get(key, {}), instance, styles))
    return numberings


class Counters:
    """Where each list has got to."""

    def __init__(self, lists: dict[str, Numbering]) -> None:
        self._lists = lists
        self._numbers: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, member: Membership) -> Label:
        if not (numbering := self._lists.get(member.list_id)):
            return Label()
        levels, depth = numbering.levels, _depth(member, numbering)
        if depth not in levels:
            return Label()
        numbers = self._numbers[numbering.definition_id]
        for at, level in levels.items():
            if at > depth and depth < level.restarted_by:
                numbers.pop(at, None)
            elif at <= depth:
                self._count(numbers, member.list_id, at, level, is_own=at == depth)
        return Label(_filled(levels, depth, numbers), levels[depth].has_gap)

    def _count(
        self, numbers: dict[int, int], list_id: str, at: int, level: Level, *, is_own: bool
    ) -> None:
        """A level above that has had no paragraph yet counts as if it had had one."""
        if at in numbers and not is_own:
            return
        if level.first_number is not None and (list_id, at) not in self._begun:
            numbers[at] = level.first_number
        else:
            numbers[at] = numbers.get(at, level.start - 1) + 1
        self._begun.add((list_id, at))


def format_of(holder: Element, default: str) -> str:
    found = holder.find(".//numFmt")
    return default if found is None else found.get("format") or found.get("val", default)


def _levels(holder: Element, styles: Styles) -> dict[int, Level]:
    by_depth = {found.get("ilvl", "0"): found for found in holder.iterfind("lvl")}
    return {at: _level(by_depth[str(at)], at, styles) for at in range(9) if str(at) in by_depth}


def _level(element: Element, depth: int, styles: Styles) -> Level:
    number_format, look = format_of(element, "decimal"), styles.look(element)
    template = "" if look.is_hidden else value(element, "lvlText")
    if number_format == "bullet" and template.strip():
        # Others all look alike, since a dash before a number would be read as its sign.
        sign = in_unicode(template, look.font)
        template = sign if sign in (TICKED, UNTICKED, "☑", "□") else BULLET
    return Level(
        template=template,
        number_format=number_format,
        start=integer(element, "start", 0),
        restarted_by=integer(element, "lvlRestart", depth),
        is_all_digits=is_on(element.find("isLgl")),
        has_gap=value(element, "suff") != "nothing",
        style_id=value(element, "pStyle"),
    )


def _overridden(defined: dict[int, Level], instance: Element, styles: Styles) -> dict[int, Level]:
    levels = dict(defined)
    for override in instance.iterfind("lvlOverride"):
        levels |= _levels(override, styles)
        depth, start = override.get("ilvl", ""), integer(override, "startOverride", -1)
        if start >= 0 and depth.isdecimal() and (at := int(depth)) in levels:
            levels[at] = replace(levels[at], first_number=start)
    return levels


def _depth(member: Membership, numbering: Numbering) -> int:
    if member.level is not None:
        return member.level
    by_style = {level.style_id: at for at, level in numbering.levels.items()}
    return next((by_style[style] for style in member.style_ids if style in by_style), 0)


def _filled(levels: dict[int, Level], depth: int, numbers: dict[int, int]) -> str:
    def number_of(placeholder: re.Match[str]) -> str:
        if not (level := levels.get(at := int(placeholder[1]) - 1)):
            return ""
        is_plain = levels[depth].is_all_digits and level.number_format != "decimalZero"
        return numeral(numbers.get(at, level.start), "decimal" if is_plain else level.number_format)

    return _PLACEHOLDER.sub(number_of, levels[depth].template)
