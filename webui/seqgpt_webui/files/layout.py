"""Which row is the header, and which column holds the text. Pure functions of the first rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from statistics import median

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import messages
from seqgpt_webui.files.titles import count_titles

Row = Sequence[str]

_TEXT_NAMES = re.compile(
    "texts?|content|comments?|reviews?|messages?|body|description|feedback|sentences?|tickets?"
    "|questions?|query|tweets?|文本|内容|內容|正文|评论|評論|评价|評價|描述|反馈|留言|问题|句子"
)
_OTHER_NAMES = re.compile(
    r"id|no\.|number|name|title|subject|date|time|label|category|type|status|user|customer|rating|note"
    "|timestamp|url|link|编号|編號|序号|序號|姓名|名称|标题|標題|日期|时间|标签|类别|类型|状态|用户|备注"
)
_NUMBER = re.compile(r"[-+(]?[$€£¥]?\d[\d.,:/\-T ]*[%)]?|TRUE|FALSE")
_SENTENCE = re.compile(r"(?s).{60,}|.*\w{3}.*[.!。！]|.*，.*|(?:\S+ ){6}.*[^?？]")
_LINK = re.compile(r"(?:[a-z]+://|www\.|(?<!\S)/\w+/)[!-~]+|[!-~]+@[!-~]+", re.IGNORECASE)
# What Excel's import puts above the real header, and what survey tools put below theirs.
_STAND_IN = re.compile(r"(colu(mn|mna|na)|colonn[ea]|spalte|kol(om|umna)|столбец|列|欄|열)\d+")
_SUBHEADING = re.compile("(open-ended)?response|respuesta(abierta)?|réponse(ouverte)?|.*antwort")
_LAST_HEADING = '{"ImportId":'
_UNIT = re.compile(
    r"[(\[（]\D{1,12}[)\]）]|[$€£¥%]|USD|EUR|GBP|CNY|RMB|k?g|[ck]?m|min|pcs|°C|万?元"
)
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid|key|hash|sku))|.*[a-z]I[dD]|.*[编編序单單][号號]"
)
# One word with digits in it, such as T-1001 or a UUID.
_CODE = re.compile(r"(?=.*\d)[\w:#./-]+", re.ASCII)
_YEAR = re.compile(r"(19|20)\d\d")
_ROWS_BELOW = 30
_KNOWN_SCORE, _SURE_SCORE = 3, 4
# A header that follows this many full rows would make data of them vanish.
_MAX_PREAMBLE_ROWS = 6


def fold(name: str) -> str:
    """Names match whatever their case, width or spacing."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def guess_header(rows: Sequence[Row], *, is_prose: bool = False) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    filled = {
        n: count for n, row in enumerate(rows) if (count := sum(map(bool, map(str.strip, row))))
    }
    if not filled:
        return 0, False
    top, *later = filled
    if later and all(_STAND_IN.fullmatch(fold(cell)) for cell in rows[top]):
        first, has_header = guess_header(rest := rows[top + 1 :], is_prose=is_prose)
        has_own = has_header and looks_like_table([r for r in rest[first:] if not is_blank(r)])
        return (top + 1 + first if has_own else top), True
    # Title rows have one cell, and in a short file they can outnumber the table's rows. But a side
    # note or two do not make a table of one column wide.
    wide = [n for n, count in filled.items() if count > 1]
    is_wide = len(wide) > 1 and 2 * len(wide) >= sum(n >= wide[0] for n in filled)
    counts = Counter(filled[n] for n in (wide if is_wide else filled))
    usual = max(counts, key=lambda count: (counts[count], count))
    full = [n for n, count in filled.items() if count >= usual]
    if usual == 1:
        alone = list(takewhile(lambda n: filled[n] == 1, filled))[:_ROWS_BELOW]
        if titles := count_titles(["".join(rows[n]) for n in alone]):
            return alone[titles], True
    if is_prose:
        return full[0], _is_known(rows[full[0]][0]) and len(full) > 1

    candidates = [n for n in filled if n <= full[0] and filled[n] * 2 >= usual]

    def score(n: int) -> float:
        below = [rows[m] for m in filled if m > n and (m >= full[0] or n >= full[0])][:_ROWS_BELOW]
        return _header_score(rows[n], below, usual)

    # After a preamble and a blank row. It takes strong signs, for the rows above would vanish.
    sure = _SURE_SCORE if usual > 1 else _KNOWN_SCORE
    after_gap = [
        n for n in full[1:-1][:_MAX_PREAMBLE_ROWS] if n - 1 not in filled and score(n) >= sure
    ]
    best = max([*candidates, *after_gap], key=score)
    if score(best) > 0:
        has_groups = filled.get(best - 1, 0) > 1 and join_header(rows[best - 1 :])[1] > 1
        return best - has_groups, True
    # With no header, a row that is nearly full is data as well.
    return next(n for n, count in filled.items() if count > 1 or usual == 1), False


def join_header(rows: Sequence[Row]) -> tuple[list[str], int]:
    """The names of a header that begins in the first row, and how many rows it takes."""
    width = max(map(len, rows[:4]))
    table = [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows[: _ROWS_BELOW + 4]]
    names, count = table[0][: len(rows[0])], 1
    for last, row in enumerate(table[1:3], 1):
        if all(cell.startswith(_LAST_HEADING) for cell in row):
            return names, last + 1
    while count < len(table) - 1 and _goes_on(table[0], table[count], table[count + 1 :]):
        names = _under_groups([*names, *[""] * (width - len(names))], table[count])
        count += 1
    if count < len(table) - 1 and _has_units(table[count], table[count + 1 :]):
        count += 1
    return names, count


def _has_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether all that a row has is units, such as `$` or `(kg)`, over columns of numbers."""
    filled = {at: cell for at, cell in enumerate(row) if cell}
    return bool(filled) and all(
        _UNIT.fullmatch(cell) and any(_NUMBER.fullmatch(other[at]) for other in below)
        for at, cell in filled.items()
    )


def _goes_on(header: Row, row: Row, below: Sequence[Row]) -> bool:
    """Whether a row is more of the header. It takes strong signs, for data would vanish."""
    filled = [cell for cell in row if cell]
    if not filled or any(_NUMBER.fullmatch(c) and not _YEAR.fullmatch(c) for c in filled):
        return False
    data = [other for other in below[2:] or below if any(other)]
    columns = [[other[n] for other in data if other[n]] for n in range(len(row))]
    typed = [n for n, own in enumerate(columns) if own and all(re.search(r"\d", c) for c in own)]
    if any(row[n] and fold(row[n]) == fold(header[n]) for n in typed):
        return True
    if typed and all(_is_known(row[n]) for n in typed):  # the names in a second language
        return True
    # As merged cells leave it: a name stands over an empty cell, or over two names.
    reaches_down = any(
        header[n] and not row[n] and len(own) == len(data) for n, own in enumerate(columns)
    )
    spans = any(
        row[n - 1] and row[n] and not header[n] and 2 * len(columns[n]) > len(data)
        for n in range(1, len(row))
    )
    are_names = all(_asks(cell) or not _SENTENCE.fullmatch(cell) for cell in filled)
    is_stock = any(_SUBHEADING.fullmatch(fold(cell)) for cell in filled)
    return reaches_down and (is_stock or (spans and are_names))


def _under_groups(upper: Row, lower: Row) -> list[str]:
    """A name that spans several columns gives way to theirs, unless that leaves two alike."""
    groups = [next(filter(None, upper[n::-1]), "") for n in range(len(upper))]
    spans = [not name or after == "" for name, after in zip(upper, [*upper[1:], None], strict=True)]
    return [
        (own if lower.count(own) == 1 else f"{group} {own}") if own and is_spanned else name
        for name, own, group, is_spanned in zip(upper, lower, groups, spans, strict=True)
    ]


def guess_text_column(columns: Row, rows: Sequence[Row]) -> int:
    """The wordiest. Ids come last, whatever letters they have."""

    def rank(index: int) -> tuple[bool, int, bool]:
        name, starts = columns[index], {row[index].strip()[:300] for row in rows}
        cells = {_LINK.sub("", cell) for cell in starts if _may_be_text(cell)}
        # A Chinese character says about as much as three letters, and takes three bytes.
        letters = sum(len(char.encode()) for cell in cells for char in cell if char.isalpha())
        is_id = bool(_ID_NAME.fullmatch(name[:80])) and not any(" " in cell for cell in cells)
        is_named = is_text_name(name.rpartition(".")[2] or name)
        if any(cell.startswith('[{"') for cell in cells):  # mostly the keys of a list's objects
            letters = 1
        return not is_id, letters * (4 if is_named else 1), is_named

    return max(range(len(columns)), key=rank)


def _may_be_text(cell: str) -> bool:
    return not (_NUMBER.fullmatch(cell) or _CODE.fullmatch(cell))


def unique_names(columns: Row) -> list[str]:
    """A name for every column. Unnamed and doubled ones are told apart by their position."""
    counts = Counter(map(fold, columns))
    names = [
        f"column {n}" if not name else name if counts[fold(name)] == 1 else f"{name} (column {n})"
        for n, name in enumerate(columns, 1)
    ]
    return new_names(names, [])


def new_names(wanted: Row, taken: Row) -> list[str]:
    """`wanted`, each with a number added where it would clash."""
    used = set(map(fold, taken))
    names = []
    for name in wanted:
        free, number = name, 1
        while fold(free) in used:
            number += 1
            free = f"{name}_{number}"
        used.add(fold(free))
        names.append(free)
    return names


def find_column(columns: Row, wanted: str) -> int:
    """By its name, or else by its number."""
    names = unique_names(columns)
    for listed, key in ((columns, str.strip), (columns, fold), (names, fold)):
        found = [n for n, name in enumerate(listed) if name and key(name) == key(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            choices = ", ".join(names[n] for n in found)
            raise InvalidInputError(messages.COLUMN_TWICE(column=wanted[:80], names=choices))
    if re.fullmatch(r"[0-9]{1,5}", wanted) and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    raise InvalidInputError(
        messages.NO_SUCH_COLUMN(column=wanted[:80], names=", ".join(names)[:600])
    )


def is_text_name(cell: str) -> bool:
    return bool(_TEXT_NAMES.fullmatch(fold(cell).rstrip(".:")))


def shape(cell: str) -> str:
    """`T-001` and `T-002` have one shape."""
    return re.sub(r"\d+", "0", cell)


def looks_like_table(rows: Sequence[Row]) -> bool:
    """Unlike prose, it has a known column name or a column of numbers."""
    columns = zip(*rows[1:], strict=False)
    return any(map(_is_known, rows[0])) or any(all(map(_NUMBER.fullmatch, c)) for c in columns)


def _asks(cell: str) -> bool:
    return "?" in cell or "？" in cell


def _is_known(cell: str) -> bool:
    return is_text_name(cell) or bool(_OTHER_NAMES.fullmatch(fold(cell).rstrip(":")))


def _header_score(row: Row, below: Sequence[Row], usual: int) -> float:
    """Above zero when the row is unlike those below it, in the way that names are."""
    score = -0.1 * max(0, usual - sum(map(bool, map(str.strip, row))))
    for index, cell in enumerate(map(str.strip, row)):
        column = [
            value for other in below if index < len(other) and (value := other[index].strip())
        ]
        is_numeric = bool(column) and median(bool(_NUMBER.fullmatch(v)) for v in column) == 1
        if not cell:
            continue
        if _is_known(cell) and column.count(cell) < 2:
            score += _KNOWN_SCORE
        elif _NUMBER.fullmatch(cell):
            score -= 0.2 if _YEAR.fullmatch(cell) else 2  # a year can name a column
        elif _asks(cell) and column and not any(map(_asks, column)):  # a form's question
            score += 0.5
        elif shape(cell) in map(shape, column) or _SENTENCE.fullmatch(cell):
            score -= 1
        else:
            score += 1.5 if is_numeric else 0.25
    return score
