"""Which row is the header, and which column holds the text. Pure functions of the first rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import median

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files import messages

Row = Sequence[str]

_TEXT_NAMES = re.compile(
    "texts?|content|comments?|reviews?|messages?|body|description|feedback|sentences?|tickets?"
    "|questions?|query|tweets?|文本|内容|內容|正文|评论|評論|评价|評價|描述|反馈|留言|问题|句子"
)
_OTHER_NAMES = re.compile(
    r"id|no\.|number|name|title|subject|date|time|label|category|type|status|user|customer|rating|note"
    "|编号|編號|序号|序號|姓名|名称|标题|標題|日期|时间|标签|类别|类型|状态|用户|备注"
)
_NUMBER = re.compile(r"[-+(]?[$€£¥]?\d[\d.,:/\-T ]*[%)]?|TRUE|FALSE")
_SENTENCE = re.compile(r"(?s).{60,}|.*\w{3}.*[.!。！]|.*，.*|(?:\S+ ){6}.*[^?？]")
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
    # Title rows have one cell, and in a short file they can outnumber the table's rows. But a side
    # note or two do not make a table of one column wide.
    wide = [n for n, count in filled.items() if count > 1]
    is_wide = len(wide) > 1 and 2 * len(wide) >= sum(n >= wide[0] for n in filled)
    counts = Counter(filled[n] for n in (wide if is_wide else filled))
    usual = max(counts, key=lambda count: (counts[count], count))
    full = [n for n, count in filled.items() if count >= usual]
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
        return best, True
    # With no header, a row that is nearly full is data as well.
    return next(n for n, count in filled.items() if count > 1 or usual == 1), False


def guess_text_column(columns: Row, rows: Sequence[Row]) -> int:
    def wordiness(index: int) -> float:
        cells = {row[index] for row in rows if not _NUMBER.fullmatch(row[index].strip())}
        # A Chinese character says about as much as three letters, and takes three bytes.
        letters = sum(len(char.encode()) for cell in cells for char in cell[:300] if char.isalpha())
        return letters * (4 if is_text_name(columns[index]) else 1)

    return max(range(len(columns)), key=wordiness)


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
            score -= 0.2 if re.fullmatch(r"(19|20)\d\d", cell) else 2  # a year can name a column
        elif shape(cell) in map(shape, column) or _SENTENCE.fullmatch(cell):
            score -= 1
        else:
            score += 1 if is_numeric else 0.25
    return score
