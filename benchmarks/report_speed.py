"""How long a report takes, from a cold child process. The model is left out: answers are made up.

python -m benchmarks.report_speed
"""

import resource
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.report import table
from seqgpt_webui.child import Child
from seqgpt_webui.findings.report.writing import write_report
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.subprocesses import MEMORY_BYTES
from tests.support.reviews import answer_reviews, reviews_codebook, reviews_table
from tests.support.store import new_job


def with_amounts(content):
    """A further column in which nearly every row has a number of its own."""
    header, *lines = content.splitlines()
    priced = (f"{number * 7919 % 99_991 / 100:.2f},{line}" for number, line in enumerate(lines))
    return "\n".join([f"amount,{header}", *priced])


def children_cpu_s():
    """Of those that have ended. Other work on the machine sways it less than the clock."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(home, content, kind):
    """The first time, which also sorts the rows into their groups, and again."""
    (source := home / "reviews.csv").write_text(content)
    job = new_job(home, source, source.name, column="text", codebook=reviews_codebook(groups=True))
    scope, times = Scope.of_job(answer_reviews(job)), []
    for _ in range(2):
        started_s, used_s, child = time.perf_counter(), children_cpu_s(), Child(MEMORY_BYTES)
        child.call(partial(write_report, scope, kind, "en", [], home / "report"))
        times.append(f"{time.perf_counter() - started_s:.1f}")
        child.close()
        times.append(f"{children_cpu_s() - used_s:.1f}")
    return times


def run():
    lines = []
    usual = reviews_table(100_000)
    for title, content, kind in (
        ("10,000", reviews_table(10_000), "html"),
        ("100,000", usual, "html"),
        ("100,000", usual, "docx"),
        ("100,000, with distinct amounts too", with_amounts(usual), "html"),
    ):
        with tempfile.TemporaryDirectory() as home:
            lines.append((title, kind, *measure(Path(home), content, kind)))
    header = ("Rows", "Format", "First, s", "Its CPU, s", "Again, s", "Its CPU, s")
    table("Three questions, split by month, shop, stars and each other", header, lines)


if __name__ == "__main__":
    run()
