"""Whether each field of a receipt gets its own value, beside a field that receipts lack.

python -m benchmarks.receipts FOLDER    # with receipts.jsonl
"""

import json
import re
import sys
from pathlib import Path

import seqgpt
from benchmarks.questions import answers, share
from benchmarks.report import table
from seqgpt.codebook.questions import Values

ASKED = {
    "Names alone": {"company": {}, "date": {}, "due date": {}, "total": {}},
    "With types": {
        "company": {"one": True},
        "date": {"type": "date", "one": True},
        "due date": {"type": "date", "one": True},
        "total": {"type": "money", "one": True},
    },
}


def plain(field, value):
    """An amount is compared without its currency."""
    return re.sub(r"[^\d.]", "", value).strip(".") if field == "total" else " ".join(value.split())


def figures(model, fields, receipts):
    given = answers(model, Values(fields), [(row["text"], None) for row in receipts])
    pairs = list(zip(given, (row["values"] for row in receipts), strict=True))

    def right(field):
        return share(
            {plain(field, value) for value in answer.values(field)}
            == {plain(field, value) for value in known[field]}
            for answer, known in pairs
        )

    has_date = share(
        any(known["date"][0] in value for value in answer.values("date")) for answer, known in pairs
    )
    no_due_date = share(not answer.values("due date") for answer in given)
    return has_date, no_due_date, *map(right, ("date", "total", "company"))


if __name__ == "__main__":
    rows = list(map(json.loads, (Path(sys.argv[1]) / "receipts.jsonl").open()))
    with seqgpt.load(*sys.argv[2:]) as served:
        table(
            f"Receipts, on {served.name}",
            ("", "Keeps its date", "No due date", "Date right", "Total right", "Company right"),
            [(name, *figures(served, fields, rows)) for name, fields in ASKED.items()],
        )
