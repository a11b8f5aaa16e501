"""What a job is to do. It is fixed when the job is made."""

from dataclasses import dataclass
from pathlib import Path

from seqgpt.codebook.book import Codebook
from seqgpt_webui.files.formats import GUESS, Format, Reading
from seqgpt_webui.files.layout import find_column, unique_names
from seqgpt_webui.files.table import Layout, Table


@dataclass(frozen=True)
class FileChoices:
    """What the user said about a file, apart from the questions."""

    reading: Reading = GUESS
    # The column of right answers.
    known_column: str | None = None
    language: str = "en"


@dataclass(frozen=True)
class Spec:
    file_name: str
    format: Format
    layout: Layout
    column: int
    # As the model is asked, whatever its labels are called since.
    codebook: Codebook
    # Of the notes and the summary in what is downloaded.
    language: str
    # The column of right answers, if there is one.
    known_column: int | None = None
    # The id of the project that it belongs to. Set when the job is made.
    project: str = ""

    @classmethod
    def resolve(
        cls, path: Path, file_name: str, codebook: Codebook, choices: FileChoices
    ) -> "Spec":
        """Reads the whole file, and guesses what was not said."""
        reading = choices.reading
        table = Table.open(path, file_name, reading)
        sheet = table.sheet(reading)
        columns = sheet.layout.columns
        return cls(
            plain_name(file_name),
            table.format,
            sheet.layout,
            find_column(columns, reading.column) if reading.column else sheet.text_column,
            codebook,
            choices.language,
            find_column(columns, choices.known_column) if choices.known_column else None,
        )

    @property
    def column_name(self) -> str:
        return unique_names(self.layout.columns)[self.column]


def plain_name(file_name: str) -> str:
    """Without its folders, and fit to name a file here."""
    name = Path(file_name.replace("\\", "/").replace("\0", "")).name
    return name.encode(errors="replace")[-240:].decode(errors="ignore").lstrip(".") or "upload"
