"""What a report is made of, whatever it is written as. Its texts are messages or users' words."""

from dataclasses import dataclass
from typing import NamedTuple

from seqgpt_webui.findings.drawing import Spec
from seqgpt_webui.findings.tables import Table


class Heading(NamedTuple):
    text: str
    level: int


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: list[str]


class Figure(NamedTuple):
    spec: Spec
    description: str


class Quote(NamedTuple):
    text: str
    # Where it can be found.
    source: str


class Quotes(NamedTuple):
    title: str
    quotes: list[Quote]


Block = Heading | Paragraph | Bullets | Figure | Table | Quotes


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    language: str
    blocks: list[Block]
