"""The charts of the page and of the report, as Vega-Lite.

Each line has its title above its marks, so a long label fits a phone. Users' words are only ever
data, and never part of an expression.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from seqgpt_webui import units
from seqgpt_webui.findings import messages
from seqgpt_webui.findings.differences import title_of
from seqgpt_webui.findings.drawing import FONT, Spec
from seqgpt_webui.findings.tables import SIGNS, Focus, Item, base_of, commonest, digits_of
from seqgpt_webui.findings.trends import Group, Trends
from seqgpt_webui.findings.wording import OF_QUESTION, xml_text
from seqgpt_webui.store.groups import Series

# Dark enough for white figures.
_COLOURS = ("#0f766e", "#b45309", "#4f46e5", "#be185d", "#0369a1", "#4d7c0f", "#7e22ce", "#b91c1c")
_GREY = "#6b7280"
_FELT = {"positive": "#0f766e", "neutral": _GREY, "negative": "#be123c"}
# Neither is the colour of a sentiment.
_PLAIN, _UNKNOWN = "#4f46e5", "#94a3b8"
# In pixels: a line, its title above its middle, a bar, and the least bar that holds a figure.
_STEP, _TITLE_UP, _BAR, _FIGURE = 46, 21, 20, 44
_FIGURES_ROOM, _LEGEND_ROOM = 150, 170


class Target(NamedTuple):
    """The rows that a bar stands for."""

    series: Series
    # None is all of them.
    group: Group | None
    title: str
    figure: str


class Chart(NamedTuple):
    spec: Spec
    # In the SVG, the Nth one's bar has the `aria-label` "target-N".
    targets: list[Target]


@dataclass
class _Canvas:
    focus: Focus
    language: str
    width: int
    lines: list[Spec] = field(default_factory=list)
    bars: list[Spec] = field(default_factory=list)
    ranges: list[Spec] = field(default_factory=list)
    points: list[Spec] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    # By the name in the legend.
    colours: dict[str, str] = field(default_factory=dict)

    def words(self, said: str) -> str:
        return xml_text(said, self.language)

    def add_line(self, title: str, figures: str) -> None:
        line = {"line": len(self.lines), "title": self.words(title), "figures": self.words(figures)}
        self.lines.append(line)

    def add(self, marks: list[Spec], target: Target | None = None, **place: object) -> None:
        """To the last line."""
        name = f"target-{len(self.targets)}" if target else "part"
        marks.append({"line": len(self.lines) - 1, "target": name, **place})
        self.targets += [target] if target else []

    def key(self, name: str, colour: str) -> str:
        self.colours.setdefault(self.words(name), colour)
        return self.words(name)

    def chart(self, low: float, high: float, *, axis: str = "", has_legend: bool = True) -> Chart:
        x: Spec = {"type": "quantitative", "scale": {"domain": [low, high], "nice": False}}
        x["axis"] = {"title": self.words(axis), "tickCount": 5, "aria": False} if axis else None
        legend = {"orient": "top", "title": None, "aria": False, "labelLimit": _LEGEND_ROOM - 30}
        legend |= {"columns": max(1, self.width // _LEGEND_ROOM), "offset": 14}
        colour = {
            "field": "key",
            "scale": {"domain": list(self.colours), "range": list(self.colours.values())},
            "legend": legend if has_legend else None,
        }
        named = {"description": {"field": "target"}, "color": colour}
        span = {"x": x | {"field": "start"}, "x2": {"field": "end"}}
        middle = {"x": x | {"field": "middle"}}
        room = _FIGURE / self.width * (high - low)
        figured = [bar for bar in self.bars if bar["figure"] and bar["end"] - bar["start"] >= room]
        figured = [bar | {"middle": (bar["start"] + bar["end"]) / 2} for bar in figured]
        above = {"type": "text", "dy": -_TITLE_UP, "aria": False}
        layers = [
            (self.bars, {"type": "bar", "height": _BAR, "binSpacing": 0}, span | named),
            (self.ranges, {"type": "rule", "strokeWidth": 2, "aria": False}, span),
            (self.points, {"type": "circle", "size": 150, "opacity": 1}, middle | named),
            (figured, {"type": "text", "fill": "#fff", "aria": False}, middle | _text("figure")),
            (
                self.lines,
                above | {"align": "left", "x": 0, "limit": self.width - _FIGURES_ROOM},
                _text("title"),
            ),
            (self.lines, above | {"align": "right", "x": "width"}, _text("figures")),
        ]
        spec = {
            "width": self.width,
            "height": _STEP * len(self.lines),
            "padding": {"top": 10, "left": 0, "right": 0, "bottom": 0},
            "background": "transparent",
            "encoding": {"y": {"field": "line", "type": "ordinal", "axis": None}},
            "layer": [
                {"data": {"values": data}, "mark": mark, "encoding": encoding}
                for data, mark, encoding in layers
                if data
            ],
            "config": _CONFIG,
        }
        only = (
            messages.ONLY_FELT(felt=messages.FELT[felt]()) if (felt := self.focus.sentiment) else ""
        )
        if title := " · ".join(map(self.words, filter(None, (self.focus.within, only)))):
            spec["title"] = {"text": title, "anchor": "start", "color": _INK, "aria": False}
        return Chart(spec, self.targets)


_INK = "currentColor"
_CONFIG = {
    "font": FONT,
    "view": {"stroke": None},
    "text": {"fill": _INK, "fontSize": 13},
    "rule": {"stroke": _INK},
    "legend": {"labelColor": _INK, "labelFontSize": 13, "symbolType": "square"},
    "axis": {"labelColor": _INK, "titleColor": _INK, "labelFontSize": 12, "gridOpacity": 0.3},
}


def _text(name: str) -> Spec:
    return {"text": {"field": name}}


def counts_chart(found: Trends, focus: Focus, language: str, width: int, most: int) -> Chart:
    """A bar for each of the `most` commonest labels, in parts where they have sentiments."""
    canvas, (group,) = _Canvas(focus, language, width), found.groups
    items = sorted(focus.items(found, group), key=lambda i: (not i.share.label, -i.share.rows))
    items = items[:most]
    has_parts = any(item.share.sentiments for item in items)
    for item in items:
        share = item.share
        figures = f"{units.number(share.rows)} · {units.percent(share.share)}"
        canvas.add_line(f"{item.title} ›" if item.is_broad else item.title, figures)
        whole = Target(_series(focus, item), None, item.title, figures)
        if has_parts and share.sentiments:
            _add_sentiments(canvas, item, whole)
        else:
            colour = _FELT.get(focus.sentiment, _PLAIN) if share.label else _UNKNOWN
            name = messages.SEVERAL_LABELS() if item.is_broad else messages.UNKNOWN()
            key = canvas.key(name if has_parts else colour, colour)
            canvas.add(canvas.bars, whole, start=0, end=share.share, key=key, figure="")
        if share.corrected:
            canvas.add(canvas.ranges, start=share.corrected.low, end=share.corrected.high)
    high = max(0.01, *(mark["end"] for mark in canvas.bars + canvas.ranges))
    return canvas.chart(0, high, has_legend=has_parts)


def _add_sentiments(canvas: _Canvas, item: Item, whole: Target) -> None:
    start = 0.0
    for polarity, colour in _FELT.items():
        part, key = item.share.sentiments[polarity], canvas.key(messages.FELT[polarity](), colour)
        if part.rows:
            series, figure = whole.series._replace(sentiment=polarity), units.number(part.rows)
            target = Target(series, None, title_of(series), figure)
            end = start + part.rows / item.share.base
            canvas.add(canvas.bars, target, start=start, end=end, key=key, figure=figure)
            start = end
    if sum(part.rows for part in item.share.sentiments.values()) < item.share.rows:
        key = canvas.key(messages.UNKNOWN(), _UNKNOWN)
        canvas.add(canvas.bars, whole, start=start, end=item.share.share, key=key, figure="")


def crossed_chart(found: Trends, focus: Focus, language: str, width: int) -> Chart:
    """A bar for each group of rows. Where several labels may apply, it is longer than the whole."""
    canvas, places = _Canvas(focus, language, width), commonest(found, focus, len(_COLOURS))
    colours = dict(zip(places, _COLOURS, strict=False))
    for at, colour in colours.items():
        canvas.key(focus.items(found, found.groups[0])[at].title, colour)
    for group in found.groups:
        items, start = focus.items(found, group), 0.0
        base = base_of(items[0].share.base if items else 0)
        canvas.add_line(group.title, messages.OF_BASE(rows=base))
        rest = [item for at, item in enumerate(items) if at not in colours and item.share.rows]
        pieces = [([items[at]], colour) for at, colour in colours.items() if items[at].share.rows]
        for some, colour in [*pieces, (rest, _GREY)] if rest else pieces:
            share, sign = sum(item.share.share for item in some), SIGNS[some[0].share.differs]
            figure = units.percent(share) + (sign if len(some) == 1 else "")
            is_other = colour == _GREY and any(item.share.label for item in some)
            key = canvas.key(messages.OTHER_LABELS() if is_other else some[0].title, colour)
            target = _target(focus, some, group, figure)
            canvas.add(canvas.bars, target, start=start, end=start + share, key=key, figure=figure)
            start += share
    least = 0.01 if focus.is_narrowed else 1
    return canvas.chart(0, max([least, *(bar["end"] for bar in canvas.bars)]))


def _target(focus: Focus, items: Sequence[Item], group: Group, figure: str) -> Target | None:
    if len(items) > 1 or group.name is None:
        return None
    title = OF_QUESTION(question=group.title, label=items[0].title)
    return Target(_series(focus, items[0]), group, title, figure)


def _series(focus: Focus, item: Item) -> Series:
    return Series(focus.question, item.share.label, focus.sentiment, item.is_broad)


def means_chart(
    found: Trends, focus: Focus, column: str, language: str, width: int, most: int
) -> Chart:
    """Each label's mean with its interval, and the mean without it, for the widest gaps."""
    canvas = _Canvas(focus, language, width)
    having = canvas.key(messages.WITH_IT(), _COLOURS[0])
    lacking = canvas.key(messages.WITHOUT_IT(), _UNKNOWN)
    widest = sorted(focus.means(found), key=lambda mean: (not mean.differs, -abs(mean.gap)))[:most]
    for mean in sorted(widest, key=lambda mean: mean.gap):
        series = mean.series(focus.question)
        value = units.number(mean.with_it.value, digits_of(mean))
        figure = f"{value} {SIGNS[mean.differs]}".strip()
        canvas.add_line(title_of(series), messages.MEAN_OF(mean=figure, rows=base_of(mean.rows)))
        canvas.add(canvas.ranges, start=mean.with_it.low, end=mean.with_it.high)
        canvas.add(canvas.points, middle=mean.without_it.value, key=lacking)
        target = Target(series, None, title_of(series), figure)
        canvas.add(canvas.points, target, middle=mean.with_it.value, key=having)
    ends = [x for m in widest for x in (m.with_it.low, m.with_it.high, m.without_it.value)]
    margin = 0.05 * (max(ends) - min(ends)) or 1
    return canvas.chart(min(ends) - margin, max(ends) + margin, axis=column)
