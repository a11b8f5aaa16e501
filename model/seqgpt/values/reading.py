"""What every type's reader gives."""

import datetime
from typing import NamedTuple

Parsed = int | float | datetime.date | str


class Place(NamedTuple):
    """A value in a text, with all that may change its meaning."""

    start: int
    end: int
    # Where it begins without its sign and its currency.
    figure_start: int


class Reading(NamedTuple):
    value: Parsed | None = None
    # An ISO code.
    currency: str | None = None
    # Why the value or the currency is missing.
    note: str = ""
