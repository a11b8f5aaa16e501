"""What kind of file a table is in, and what its user said of how to read it."""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import (
    document_table,
    json_rows,
    json_shape,
    messages,
    textfile,
    workbook,
)
from seqgpt_webui.files.dialect import guess_dialect
from seqgpt_webui.files.encoding import encoding_of
from seqgpt_webui.files.json_stream import KeyPath
from seqgpt_webui.files.limits import (
    MAX_FILE_BYTES,
    MAX_LINES,
    MAX_ROWS,
)
from seqgpt_webui.files.parsers import Parser
from seqgpt_webui.files.textfile import Dialect

# "xls" is any workbook of which only the values are read and given back.
Kind = Literal["csv", "lines", "jsonl", "documents", "xlsx", "xls", "parquet"]

_OPENING_CHARS = 1_000
_JSON_LINES = (".jsonl", ".ndjson")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# With the first byte after the mark, since a header can begin with PAR1 or PARE too.
_PARQUET = re.compile(rb"PAR[1E][\x00-\x08\x0e-\x1f]")
# Of the rules by which files are read. Since 2, totals are left out and nested JSON is flattened.
EDITION = 2


@dataclass(frozen=True)
class Format:
    """How to read a file. A job stores it, so that no later guess can differ from the first."""

    kind: Kind
    encoding: str = ""
    dialect: Dialect = field(default_factory=Dialect)
    # Its rows are the entries of a JSON array.
    is_array: bool = False
    # Jobs of format 1 read an xlsx's error cells as empty, and so counted their rows.
    keeps_errors: bool = field(default=False, compare=False)
    # The keys that lead to that array, where an object holds it.
    rows_under: KeyPath = ()
    # The names of the arrays to choose from, where it holds several.
    lists: tuple[str, ...] = ()
    # A job that was stored without one keeps the first.
    edition: int = field(default=1, compare=False)

    @property
    def flattens(self) -> bool:
        """Whether a column such as `data.text` can be a part of the file's own `data`."""
        return self.kind in ("jsonl", "parquet") and self.edition > 1


@dataclass(frozen=True)
class Reading:
    """What the user said about a file. Whatever is None or empty is guessed."""

    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = None
    sheet: str | None = None
    # 0 says that there is none.
    header_row: int | None = None
    first_row: int | None = None
    column: str | None = None
    # 0 says that the data goes on to the end.
    last_row: int | None = None

    @classmethod
    def from_form(cls, form: Mapping[str, Any]) -> "Reading":
        return cls(**{own.name: form.get(own.name) for own in fields(cls)})


GUESS = Reading()


def format_of(path: Path, name: str, said: Reading) -> Format:
    """The content decides. `name` only settles what that leaves open."""
    return replace(_format(path, name, said), edition=EDITION)


def _format(path: Path, name: str, said: Reading) -> Format:
    if document_table.is_table(path):  # its documents have limits of their own
        return Format("documents", "utf-8")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TooLargeError(messages.FILE_TOO_LARGE(limit=MAX_FILE_BYTES // 2**20))
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_ZIP) and workbook.is_plain_xlsx(path):
        return Format("xlsx", keeps_errors=True)
    if start.startswith((_ZIP, _OLD_OFFICE)):
        with closing(Parser()) as parser:  # its size cannot be told beforehand
            if problem := parser.read("workbook", path).note:
                raise InvalidInputError(problem)
        return Format("xls")
    if _PARQUET.match(start):
        from seqgpt_webui.files import parquet

        parquet.check_size(path)
        return Format("parquet")
    if start.startswith(b"%PDF"):
        raise InvalidInputError(messages.NOT_A_TABLE())
    return _text_format(path, Path(name).suffix.lower(), said)


def _text_format(path: Path, suffix: str, said: Reading) -> Format:
    encoding = encoding_of(path, said.encoding)
    separator = "\t" if said.separator in ("tab", "\\t") else said.separator
    if separator and (len(separator) != 1 or separator in '"\r\n'):
        raise InvalidInputError(messages.BAD_SEPARATOR())
    with path.open(encoding=encoding) as file:
        opening = file.read(_OPENING_CHARS).lstrip("\ufeff").strip()
    if re.match(r"\[\s*[\]\[{\"]" if suffix == ".json" else r"\[\s*\{\s*\"", opening):
        return Format("jsonl", encoding, is_array=True)
    may_be_object = suffix != ".csv" and re.match(r'\{\s*"', opening)
    if may_be_object and (in_object := _object_format(path, encoding, suffix, said.sheet)):
        return in_object
    first = next(
        (line.strip() for line in islice(textfile.lines(path, encoding), 100) if line.strip()), ""
    )
    if first.lower().startswith(("<!doctype", "<html", "<?xml", "<table", "<meta")):
        raise InvalidInputError(messages.WEB_PAGE())
    is_object = first.startswith('{"') and first.endswith("}")
    if suffix in (*_JSON_LINES, ".json") or (is_object and suffix != ".csv"):
        if any(True for _ in islice(textfile.lines(path, encoding), MAX_LINES, None)):
            raise TooLargeError(messages.TOO_MANY_ROWS(limit=f"{MAX_ROWS:,}"))
        return Format("jsonl", encoding)
    is_prose = suffix in (".txt", ".text")
    dialect = guess_dialect(
        partial(textfile.lines, path, encoding), separator, said.quotes, is_prose=is_prose
    )
    return Format("lines" if is_prose and not dialect.separator else "csv", encoding, dialect)


def _object_format(path: Path, encoding: str, suffix: str, chosen: str | None) -> Format | None:
    """For rows that one JSON object holds. None if the file is to be read line by line."""
    try:
        if not json_shape.is_one_object(path, encoding):
            return None
    except InvalidInputError:
        if suffix == ".json":
            raise
        return None
    found = json_shape.lists_of_rows(path, encoding, is_named_lines=suffix in _JSON_LINES)
    lists = {json_rows.dotted(under): under for under in found}
    if not lists:
        if sum(1 for line in textfile.lines(path, encoding) if line.strip()) > 1:
            raise InvalidInputError(messages.JSON_NO_LIST())
        return None
    if len(lists) == 1:
        return Format("jsonl", encoding, is_array=True, rows_under=found[0])
    under = lists.get(chosen or "", ())
    return Format("jsonl", encoding, is_array=True, rows_under=under, lists=tuple(lists))
