"""Reading, storing and exporting large files. The model is left out: answers are made up."""

import csv
import shutil
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

from benchmarks.report import new_process, peak_memory_gb, table
from benchmarks.workload import EN, cases
from seqgpt.codebook.answers import Classification
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.xlsx_writer import write_plain
from seqgpt_webui.jobs.export import export, natural_output
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.results import next_texts, store_answers
from tests.support.documents import write_docx, write_pdf
from tests.support.store import new_project, spec_of


def run():
    rows = []
    for suffix in (".csv", ".xlsx"):
        for count in (50_000, 500_000):
            with tempfile.TemporaryDirectory() as folder:
                source = _write(Path(folder) / f"in{suffix}", count)
                with new_process() as fresh:
                    figures = fresh.submit(_measure, source).result()
                rows.append(
                    (suffix[1:], f"{count:,}", f"{source.stat().st_size / 1e6:.0f}", *figures)
                )
    header = (
        "File",
        "Rows",
        "MB",
        "Read, s",
        "Store rows, s",
        "Store answers, s",
        "Export, s",
        "Peak MB",
    )
    table("Files in which every text differs", header, rows)
    wide()
    documents()


def wide():
    rows = []
    for count, columns in ((500, 2000), (200_000, 3)):
        with tempfile.TemporaryDirectory() as folder:
            with (source := Path(folder) / "in.csv").open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["text", *(f"c{n}" for n in range(1, columns))])
                writer.writerows([f"Comment {n}", *range(n, n + columns - 1)] for n in range(count))
            rows.append((f"{count:,}", f"{columns:,}", _measure(source, "xlsx")[3]))
    table("From CSV to xlsx", ("Rows", "Columns", "Export, s"), rows)


def documents(count=500):
    texts = (case.text for case in cases("classify", 200, fillers=(1, 3)))
    page = list(islice(filter(str.isascii, texts), 45))
    writers = {
        "pdf": lambda path: write_pdf(path, *["\n".join(line[:95] for line in page)] * 2),
        "docx": lambda path: write_docx(path, *page, [page[:3]] * 5, *page),
    }
    rows = []
    for kind, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            first = write(Path(folder) / f"0.{kind}")
            for n in range(1, count):
                shutil.copy(first, first.with_stem(str(n)))
            started = time.perf_counter()
            with as_table([(Path(folder), "documents")]) as named:
                spec_of(*named, fields="city")
                rows.append(
                    (kind, named[0].stat().st_size // count, f"{time.perf_counter() - started:.1f}")
                )
    table(f"{count} documents of two pages", ("Kind", "Bytes of text each", "Read, s"), rows)


def _write(path, count):
    texts = cycle(case.text for case in cases("classify", 500, fillers=(1, 3)))
    rows = [
        ["id", "date", "text"],
        *([f"{n:07}", "2024-01-05", f"{next(texts)} {n}"] for n in range(count)),
    ]
    if path.suffix == ".xlsx":
        write_plain(path, {"Sheet1": rows})
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


def _measure(source, output=None):
    scores = dict.fromkeys(EN["labels"], 0.25)
    answer = {"label": Classification(label="sports", labels=["sports"], scores=scores)}
    marks = [time.perf_counter()]
    spec = spec_of(source, source.name, labels=EN["labels"])
    marks.append(time.perf_counter())
    job = Job.create(
        source.with_name("job"), source, spec, new_project(source.parent, spec.codebook), ""
    )
    marks.append(time.perf_counter())
    while texts := next_texts(job, 1000):
        store_answers(job, [Answers(answer)] * len(texts), "none", "none")
    marks.append(time.perf_counter())
    export(Index(job), output or natural_output(job), source.with_name("out"))
    marks.append(time.perf_counter())
    return *(f"{b - a:.1f}" for a, b in pairwise(marks)), f"{peak_memory_gb() * 1000:.0f}"
