"""Labels or fields as people type them, or paste them from a spreadsheet or a document."""

import csv
import io
import re
from collections.abc import Sequence
from typing import get_args

from seqgpt.codebook.names import SEPARATORS, Entry, json_list, split_labels
from seqgpt.codebook.notation import (
    TYPE_WORDS,
    refuse_misspelt_types,
    with_type,
    without_commas_in_types,
)
from seqgpt.errors import InvalidInputError
from seqgpt.values.types import ValueType
from seqgpt.wording import messages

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
_COLON = re.compile(r"(?<=\S) ?(?::(?: |$)|：)|(?<=[^\W\d]):(?=[^\s/]+ \S|[\u3400-\u9fff])")
_DASH = re.compile(r"(?<=[^\d\s]) [-–—]{1,2} |(?<=\d) [-–—]{1,2} (?!\W?\d)|——")
_RULE = re.compile(r"[-:| ]*-{3}[-:| ]*")  # under the header of a Markdown table
_NEXT_NUMBER = re.compile(r" +(?=[(（]?\d{1,2}(?:[)）、]|[.．](?!\d)))")
_QUOTED_LIST = re.compile(r"\s*\[\s*'.*'\s*,?\s*\]\s*", re.DOTALL)  # as Python prints one


def read_pasted(typed: str, *, of_fields: bool) -> list[Entry]:
    """Each with any definition, and a field with any type. Headers and list marks are left out."""
    if (names := json_list(typed)) is not None:
        return [Entry(name.strip()) for name in dict.fromkeys(names) if name.strip()]
    if _QUOTED_LIST.fullmatch(typed):
        typed = "\n".join(re.findall("'([^']*)'", typed))
    typed = typed.replace("**", "")
    if of_fields:
        refuse_misspelt_types(typed)
        typed = without_commas_in_types(typed)
    heading = _FIELD_HEADING if of_fields else _LABEL_HEADING
    rows = _as_table(typed, heading) or [[item] for item in _items(typed, heading)]
    return list(dict.fromkeys(_entries(_without_marks(rows), of_fields=of_fields)))


def _as_table(typed: str, heading: re.Pattern[str]) -> list[list[str]]:
    """Rows of a name, a definition and a type, if it has columns. Only tabs need no header."""
    first_line = next(iter(typed.strip().splitlines()), "")
    for separator in "\t|,;":
        header, *rows = _cells(typed, separator) or [[]]
        # Commas with spaces, or one at the end, are those of somebody's list.
        is_list = separator in ",;" and (f"{separator} " in first_line or header[-1:] == [""])
        if rows and not is_list and (columns := _columns(header, rows, heading)):
            whole = (_with_width(row, len(header), f"{separator} ") for row in rows)
            return _picked(list(whole), columns, of_fields=heading is _FIELD_HEADING)
    if "|" in first_line and any(map(_RULE.fullmatch, typed.splitlines())):
        return [row[1:] if not row[0] else row for row in _cells(typed, "|")[1:]]
    rows = _cells(typed, "\t")
    if len(rows) == 1 and len(rows[0]) == 2 and _is_defined(*rows[0]):
        return rows
    has_columns = len(rows) > 1 and any(len(row) > 1 for row in rows)
    lines = [line for line in typed.splitlines() if line.strip() and not _RULE.fullmatch(line)]
    if not (has_columns or 0 < len(rows) < len(lines)):  # or a cell with a line break
        return []
    return rows[1:] if heading.fullmatch(rows[0][0]) and rows[1:] else rows


def _is_defined(first: str, second: str) -> bool:
    """Whether two cells in a row are a name and its definition, rather than two names."""
    more_words = len(second.split()) - len(first.split())
    return more_words > 1 or (first.isupper() and not second.isupper() and more_words > 0)


def _cells(typed: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(typed, newline="")
    try:
        rows = list(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:  # its quotes are somebody's words, and not a spreadsheet's
        rows = [line.split(separator) for line in typed.splitlines()]
    tidied = ([" ".join(cell.split()) for cell in row] for row in rows)
    return [row for row in tidied if any(row) and not _RULE.fullmatch("".join(row))]


def _columns(
    header: Sequence[str], rows: list[list[str]], heading: re.Pattern[str]
) -> list[int | None]:
    """Where a header has the name, the definition and the type. Empty if it is no header."""

    def places(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, cell in enumerate(header) if pattern.fullmatch(cell.strip(": "))]

    def unfitness(at: int) -> tuple[bool, bool]:
        """A column of groups has a name twice, and one of numbers only counts the rows."""
        cells = [_cell(row, at) for row in rows]
        return len(set(cells)) < len(cells), all(map(str.isdigit, cells))

    definitions, types = places(_DEFINITION_HEADING), places(_TYPE_HEADING)
    names = sorted(places(heading) + places(_NAME_HEADING))
    if not definitions:  # as in `code, label`
        names, definitions = names[:1], names[1:]
    elif not names:
        names = [at for at, cell in enumerate(header) if cell and at not in definitions + types]
    if not (names and (definitions or types)):
        return []
    return [min(names, key=unfitness), next(iter(definitions), None), next(iter(types), None)]


def _with_width(row: list[str], width: int, separator: str) -> list[str]:
    """The last cell may have held the separator, with no quotes around it."""
    return [*row[: width - 1], separator.join(filter(None, row[width - 1 :]))]


def _picked(
    rows: list[list[str]], columns: list[int | None], *, of_fields: bool
) -> list[list[str]]:
    picked = [[_cell(row, at) for at in columns] for row in rows]
    for _, _, kind in picked:
        if of_fields and kind and not TYPE_WORDS.fullmatch(kind):
            kinds = ", ".join(get_args(ValueType))
            raise InvalidInputError(messages.NO_SUCH_TYPE(written=kind[:40], types=kinds))
    return [row for row in picked if any(row)]


def _cell(row: Sequence[str], at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def _items(typed: str, heading: re.Pattern[str]) -> list[str]:
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    if len(lines) == 1 and _NUMBER.match(lines[0]):
        lines = [line.strip(SEPARATORS) for line in _NEXT_NUMBER.split(lines[0])]
    if len(lines) > 3 and all(line.endswith((":", "：")) for line in lines[::2]):
        lines = [" ".join(lines[at : at + 2]) for at in range(0, len(lines), 2)]
    lines = _without_title(lines, heading)
    if not any(_EQUALS.search(line) or _COLON.search(line) for line in lines):
        is_defined = all(map(_DASH.search, lines))
        if not (is_defined or (len(lines) > 1 and all(map(_is_marked, lines)))):
            return split_labels("\n".join(lines))
    if len(lines) == 1:
        return _split_definitions(lines[0])
    return [line.rstrip(SEPARATORS + " ") for line in lines]


def _without_title(lines: list[str], heading: re.Pattern[str]) -> list[str]:
    first, *rest = lines or [""]
    title, *after = _COLON.split(first, maxsplit=1)
    if not rest:
        return after if after and heading.fullmatch(title) else lines
    # In lower case, `code` or `theme` is as likely a label.
    is_heading = heading.fullmatch(first) and first not in ("code", "theme", "topic", "class")
    leads_a_list = len(rest) > 1 and all(map(_is_marked, rest)) and not _is_marked(first)
    ends_in_colon = after == [""] and not any(map(_COLON.search, rest))
    return rest if is_heading or leads_a_list or ends_in_colon else lines


def _is_marked(line: str) -> bool:
    return bool(_BULLET.match(line) or _NUMBER.match(line))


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
    is_numbered = sum(_is_marked(" ".join(row).strip()) for row in rows) >= max(2, len(rows) / 2)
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
