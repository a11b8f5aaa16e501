"""What a job is to do. It is fixed when the job is made."""

from dataclasses import dataclass
from pathlib import Path

from seqgpt.errors import InvalidInputError
from seqgpt.phrase import Language
from seqgpt.requests import Classify, Extract, Translate
from seqgpt_webui.jobs import messages
from seqgpt_webui.tables.layout import find_column, unique_names
from seqgpt_webui.tables.table import Format, Layout, Table


@dataclass(frozen=True)
class Choices:
    """What the user said. Whatever is None or empty is guessed, or not wanted."""

    labels: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    target: str = ""
    source: str = "auto"
    multi_label: bool = False
    min_confidence: float | None = None
    absent_threshold: float | None = None
    column: str | None = None
    known_column: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    language: Language = "en"


@dataclass(frozen=True)
class Spec:
    file_name: str
    format: Format
    layout: Layout
    column: int
    classify: Classify | None
    extract: Extract | None
    # Of the notes and the summary in what is downloaded.
    language: Language
    # The column of right answers, if there is one.
    known_column: int | None = None
    translate: Translate | None = None

    @classmethod
    def resolve(cls, path: Path, file_name: str, choices: Choices) -> "Spec":
        if not (choices.labels or choices.fields or choices.target):
            raise InvalidInputError(messages.NOTHING_ASKED())
        classify = extract = None
        if choices.labels:
            classify = Classify(choices.labels, choices.multi_label, choices.min_confidence)
        if choices.fields:
            extract = Extract(choices.fields, choices.absent_threshold)
        translate = Translate(choices.source, choices.target) if choices.target else None
        table = Table.open(path, file_name, choices.encoding, choices.separator)
        sheet = table.sheet(choices.sheet, choices.header_row, with_column=choices.column)
        columns = sheet.layout.columns
        column = find_column(columns, choices.column) if choices.column else sheet.text_column
        known = find_column(columns, choices.known_column) if choices.known_column else None
        name = Path(file_name.replace("\\", "/")).name[-200:].encode(errors="replace").decode()
        return cls(
            name,
            table.format,
            sheet.layout,
            column,
            classify,
            extract,
            choices.language,
            known,
            translate,
        )

    @property
    def tasks(self) -> list[Classify | Extract | Translate]:
        return [task for task in (self.classify, self.extract, self.translate) if task]

    @property
    def column_name(self) -> str:
        return unique_names(self.layout.columns)[self.column]
