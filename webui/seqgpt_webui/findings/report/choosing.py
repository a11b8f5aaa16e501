"""What a report splits the rows by. It goes by the file alone, and not by what was looked at."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from seqgpt.errors import InvalidInputError
from seqgpt_webui.files.layout import unique_names
from seqgpt_webui.findings.dates import read_dates
from seqgpt_webui.findings.numbers import read_numbers
from seqgpt_webui.findings.splits import are_mostly_dates
from seqgpt_webui.store.groups import Period, Split
from seqgpt_webui.store.job import Job

_SAMPLED_ROWS, _DATES_TRIED = 1_000, 50
_MAX_NUMBERS, _MAX_CATEGORIES = 2, 3
_MAX_GROUPS, _ROWS_A_GROUP = 12, 5
_WEEKS_UP_TO_DAYS = 45
# Their figures are names, of which a mean says nothing.
_CODES = re.compile(
    r"(?:^|[\W_])(?:id|no|nr|num|number|index|row|code|zip|post|postal|postcode|phone|year)$"
    r"|(?-i:[a-z]I[dD]$)|^#|^unnamed|^column \d|[号號码碼]$|邮编|电话|年份",
    re.IGNORECASE,
)


def columns_to_split_by(job: Job) -> list[Split]:
    """Its first column of dates, and its first few of numbers and of categories."""
    spec, step = job.spec, max(1, job.progress.rows // _SAMPLED_ROWS)
    names = unique_names(spec.layout.columns)
    places = [at for at in range(len(names)) if at not in (spec.column, spec.known_column)]
    if not places or spec.format.kind == "documents":
        return []
    rows = [cells for _, cells in islice(job.records(), 0, None, step)]
    dates, numbers, categories = list[Split](), list[Split](), list[Split]()
    for at in places:
        name, cells = names[at], [cell for row in rows if (cell := " ".join(row[at].split()))]
        groups = Counter(cell.casefold() for cell in cells)
        if len(groups) < 2:
            continue
        if are_mostly_dates(cells[:_DATES_TRIED], name):
            dates.append(Split(name, _period(cells, name)))
        elif not _CODES.search(name) and _is_measure(cells):
            numbers.append(Split(name))
        elif len(groups) <= min(_MAX_GROUPS, len(cells) // _ROWS_A_GROUP):
            categories.append(Split(name))
    return [*dates[:1], *numbers[:_MAX_NUMBERS], *categories[:_MAX_CATEGORIES]]


def _period(cells: Sequence[str], name: str) -> Period:
    with suppress(InvalidInputError):
        days = [day for day in read_dates(cells, name).values() if day]
        if days and all(day.is_whole for day in days):
            span = max(day.date for day in days) - min(day.date for day in days)
            return "week" if span.days <= _WEEKS_UP_TO_DAYS else "month"
    return "month"


def _is_measure(cells: Sequence[str]) -> bool:
    """Whole numbers that all differ are taken for ids."""
    numbers = read_numbers(Counter(cells)).values()
    is_id = len(numbers) == len(cells) and all(number.is_integer() for number in numbers)
    return bool(numbers) and not is_id
