"""What a job is to do. It is fixed when the job is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqgpt.codebook.book import Codebook
from seqgpt.wording.phrase import Language
from seqgpt_webui.files.layout import find_column, unique_names
from seqgpt_webui.files.table import Format, Layout, Reading, Table


@dataclass(frozen=True)
class Spec:
    file_name: str
    format: Format
    layout: Layout
    column: int
    codebook: Codebook
    # Of the notes and the summary in what is downloaded.
    language: Language
    # The column of right answers, if there is one.
    known_column: int | None = None
    # The id of the project that it belongs to, if any.
    project: str = ""

    @classmethod
    def resolve(cls, path: Path, file_name: str, form: Mapping[str, Any]) -> "Spec":
        """`form` has the keys of a `Reading`, those of a codebook's short form, `known_column`,
        `language` and `project`."""
        codebook = Codebook.from_form(form)
        table = Table.open(path, file_name, said := Reading.from_form(form))
        sheet = table.sheet(said)
        columns = sheet.layout.columns
        column = find_column(columns, said.column) if said.column else sheet.text_column
        known = find_column(columns, form["known_column"]) if form.get("known_column") else None
        name = plain_name(file_name)
        language, project = form.get("language", "en"), form.get("project") or ""
        return cls(name, table.format, sheet.layout, column, codebook, language, known, project)

    @property
    def column_name(self) -> str:
        return unique_names(self.layout.columns)[self.column]


def plain_name(file_name: str) -> str:
    """Without its folders, and fit to name a file here."""
    name = Path(file_name.replace("\\", "/").replace("\0", "")).name
    return name.encode(errors="replace")[-240:].decode(errors="ignore").lstrip(".") or "upload"
