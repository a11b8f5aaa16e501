"""Labels or fields as people type them, or paste them from a spreadsheet or a document."""

import csv
import io
import re
from collections.abc import Sequence

from seqgpt.codebook.names import SEPARATORS, Entry, json_list, split_labels
from seqgpt.codebook.notation import (
    TYPE_WORDS,
    refuse_misspelt_types,
    with_type,
    without_commas_in_types,
)

_LABEL_HEADING = re.compile(
    r"(label|categor(y|ie)|theme|code|class(e)?|topic)s?( names?)?"
    r"|(标签|类别|分类|主题|编码)(名称?)?",
    re.IGNORECASE,
)
_FIELD_HEADING = re.compile(r"fields?( names?)?|字段(名称?)?", re.IGNORECASE)
# Of the other columns of a table.
_NAME_HEADING = re.compile(r"names?|名称|代码", re.IGNORECASE)
_DEFINITION_HEADING = re.compile(
    r"(definition|description|meaning|explanation)s?|定义|说明|描述|含义|解释", re.IGNORECASE
)
_TYPE_HEADING = re.compile(r"types?|类型", re.IGNORECASE)

_BULLET = re.compile(r"^(?:[-*+–—o]\s+|[•◦▪●○■□·‣\uf0a7\uf0b7①-⑳]\s*)(?=\S)")
_NUMBER = re.compile(
    r"^(?:[(（](?:\d{1,3}|[a-z]|[一二三四五六七八九十]{1,3})[)）]\s*"
    r"|(?:\d{1,3}|[一二三四五六七八九十]{1,3})(?:[)）、]|[.．](?!\d))\s*"
    r"|(?:[a-z]|[ivx]{1,5}|\d{1,3}(?:\.\d{1,3})+)[.)]\s+)(?=\S)",
    re.IGNORECASE,
)

_EQUALS = re.compile(r"(?<![<>=!])[=＝](?![=>])")
_SPACED_EQUALS = re.compile(" = ")
# Names have these too, as in `hardware: screen` and `18 - 24`.
_COLON = re.compile(r"(?<=\S) ?(?::(?: |$)|：)")
_DASH = re.compile(r"(?<=\S) [-–—]{1,2} (?!\W?\d)|——")
_RULE = re.compile(r"[-:| ]*-{3}[-:| ]*")  # under the header of a Markdown table


def read_pasted(typed: str, *, of_fields: bool) -> list[Entry]:
    """Each with any definition, and a field with any type. Headers and list marks are left out."""
    if (names := json_list(typed)) is not None:
        return [Entry(name.strip()) for name in dict.fromkeys(names) if name.strip()]
    if of_fields:
        refuse_misspelt_types(typed)
        typed = without_commas_in_types(typed)
    heading = _FIELD_HEADING if of_fields else _LABEL_HEADING
    rows = _as_table(typed, heading) or [[item] for item in _items(typed, heading)]
    return list(dict.fromkeys(_entries(_without_marks(rows), of_fields=of_fields)))


def _as_table(typed: str, heading: re.Pattern[str]) -> list[list[str]]:
    """Rows of a name, a definition and a type, if it has columns. Only tabs need no header."""
    for separator in "\t|,;":
        header, *rows = _cells(typed, separator) or [[]]
        goes_on = separator in ",;" and header[-1:] == [""]  # a list, on its next line
        if rows and not goes_on and (columns := _columns(header, heading)):
            picked = [[_cell(row, at) for at in columns] for row in rows]
            return [row for row in picked if any(row)]
    rows = _cells(typed, "\t")
    has_columns = any(len(row) > 1 for row in rows)
    has_line_break = len(rows) < len([line for line in typed.splitlines() if line.strip()])
    if not (has_line_break or (has_columns and len(rows) > 1)):
        return []
    return rows[1:] if heading.fullmatch(rows[0][0]) and rows[1:] else rows


def _cells(typed: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(typed, newline="")
    try:
        rows = list(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:  # its quotes are somebody's words, and not a spreadsheet's
        rows = [line.split(separator) for line in typed.splitlines()]
    tidied = ([" ".join(cell.split()) for cell in row] for row in rows)
    return [row for row in tidied if any(row) and not _RULE.fullmatch("".join(row))]


def _columns(header: Sequence[str], heading: re.Pattern[str]) -> list[int | None]:
    """Where a header has the name, the definition and the type. Empty if it is no header."""

    def places(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, cell in enumerate(header) if pattern.fullmatch(cell.strip("*: "))]

    definitions, types = places(_DEFINITION_HEADING), places(_TYPE_HEADING)
    names = sorted(places(heading) + places(_NAME_HEADING))
    if not definitions:  # as in `code, label`
        names, definitions = names[:1], names[1:]
    if not (names and (definitions or types)):
        return []
    return [names[-1], next(iter(definitions), None), next(iter(types), None)]


def _cell(row: Sequence[str], at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def _items(typed: str, heading: re.Pattern[str]) -> list[str]:
    """Those of a list, with its title left out."""
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    title, *after = _COLON.split(lines[0], maxsplit=1) if lines else [""]
    if (after == [""] and lines[1:] and not any(map(_COLON.search, lines[1:]))) or (
        heading.fullmatch(title) and not after and lines[1:]
    ):
        lines = lines[1:]
    elif heading.fullmatch(title) and after and not lines[1:]:
        lines = after
    if not any(_EQUALS.search(line) or _COLON.search(line) for line in lines):
        is_defined = all(map(_DASH.search, lines))
        is_marked = len(lines) > 1 and all(_BULLET.match(x) or _NUMBER.match(x) for x in lines)
        if not (is_defined or is_marked):
            return split_labels("\n".join(lines))
    if len(lines) == 1:
        return _split_definitions(lines[0])
    return [line.rstrip(SEPARATORS + " ") for line in lines]


def _split_definitions(line: str) -> list[str]:
    """In `a = b, or c; d = e`, a definition goes on until the next one, or to its field's type."""
    sign = next((sign for sign in (_EQUALS, _COLON) if sign.search(line)), _DASH)
    items: list[str] = []
    for piece in re.split(rf"(?<=[{SEPARATORS}])", line):
        last = items[-1].rstrip(SEPARATORS + " ") if items else ""
        if sign.search(last) and not sign.search(piece) and with_type(last).name == last:
            items[-1] += piece
        else:
            items.append(piece)
    return [item.strip(SEPARATORS + " ") for item in items if item.strip(SEPARATORS + " ")]


def _without_marks(rows: list[list[str]]) -> list[list[str]]:
    """Bullets, and numbers if the list is numbered. A bare number beside a text is its code."""
    if all(len(row) > 2 and row[0].isdigit() and not TYPE_WORDS.fullmatch(row[2]) for row in rows):
        rows = [row[1:] if row[2] else row for row in rows]
    is_numbered = len(rows) > 1 and all(
        _NUMBER.match(words) or _BULLET.match(words)
        for words in (" ".join(row).strip() for row in rows)
    )
    marks = (_BULLET, _NUMBER) if is_numbered else (_BULLET,)
    unmarked = []
    for row in rows:
        joined = "\t".join(row).lstrip("\t") if row[0] or len(row) < 3 else "\t".join(row)
        for mark in marks:
            joined = mark.sub("", joined)
        unmarked.append(joined.split("\t"))
    return unmarked


def _entries(rows: list[list[str]], *, of_fields: bool) -> list[Entry]:
    sign = _sign_in([row[0] for row in rows if not any(row[1:])])
    entries = []
    for name, *more in rows:
        words = more[0] if more else ""
        if not any(more) and (found := sign.search(name, 1)):
            name, words = name[: found.start()].strip(), name[found.end() :].strip()
        name = name.removeprefix("**").removesuffix("**")
        entries.append(_field(name, words, more[1:]) if of_fields else Entry(name, words))
    return entries


def _field(name: str, words: str, more: list[str]) -> Entry:
    """Its type may follow its name or its definition in brackets, or have a column."""
    if more and TYPE_WORDS.fullmatch(more[0]):
        return with_type(f"{name} [{more[0]}]")._replace(definition=words)
    if TYPE_WORDS.fullmatch(words):
        return with_type(f"{name} [{words}]")
    defined = with_type(f"= {words}")
    if defined.name != f"= {words}":
        return defined._replace(name=name, definition=defined.name[1:].strip())
    return with_type(name)._replace(definition=words)


def _sign_in(lines: list[str]) -> re.Pattern[str]:
    """What stands between a name and its definition. It must leave the names distinct."""
    either = re.compile(f"{_EQUALS.pattern}|{_COLON.pattern}")
    for sign in (either, _EQUALS, _DASH):
        names = [sign.split(line)[0].strip() for line in set(lines)]
        defined = sum(bool(sign.search(line, 1)) for line in lines)
        is_usual = defined > (len(lines) / 2 if sign is _DASH else 0)
        if is_usual and len(set(names)) == len(names):
            return sign
    return _SPACED_EQUALS
