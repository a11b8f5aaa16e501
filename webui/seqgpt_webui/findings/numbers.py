"""A column of numbers, such as ratings or amounts, as people export them."""

import re
from collections.abc import Mapping

from seqgpt.values.types import read_value

_MOST = 0.9
_STEPS_OF_A_SCALE = 11
# 1.250 may be more than a thousand, which the reader of amounts says.
_PLAIN = re.compile(r"-?\d{1,15}(?:\.(?:\d\d?|\d{4,}))?|-?0\.\d+")
# 4 stars, 4/5, 4 out of 5, 5 - Very satisfied, 4星
_STEP = re.compile(r"(\d\d?(?:[.,]\d)?) ?(?:(?:/|out of) ?\d+)?\D*")
_NO_ANSWER = re.compile(r"\D*")
_TRIED = 200


def read_numbers(rows: Mapping[str, int]) -> dict[str, float]:
    """By cell, from each cell's number of rows. Empty unless it is a column of numbers."""
    cells = [cell for cell in rows if not _NO_ANSWER.fullmatch(cell)]
    is_scale = len(cells) <= _STEPS_OF_A_SCALE
    tried = cells[:_TRIED]
    if 2 * sum(_number(cell, is_scale=is_scale) is None for cell in tried) > len(tried):
        return {}
    read = {cell: _number(cell, is_scale=is_scale) for cell in cells}
    numbers = {cell: number for cell, number in read.items() if number is not None}
    have_one, have_figures = (sum(rows[cell] for cell in some) for some in (numbers, cells))
    is_numeric = have_one >= _MOST * have_figures and 2 * have_one > sum(rows.values())
    return numbers if is_numeric and len(set(numbers.values())) > 1 else {}


def _number(cell: str, *, is_scale: bool) -> float | None:
    if _PLAIN.fullmatch(cell):
        return None if re.match(r"0\d", cell) else float(cell)  # 007 is a code
    if isinstance(amount := read_value("number", cell, "").value, int | float):
        return float(amount)
    step = _STEP.fullmatch(cell) if is_scale else None
    return float(step[1].replace(",", ".")) if step else None
