"""Tables in, and jobs run and downloaded in this process."""

import asyncio
import csv
import io

import openpyxl

from seqgpt_webui.jobs.runner import Runner
from seqgpt_webui.learning.answering import JobAnswering
from seqgpt_webui.learning.teacher import Teacher
from seqgpt_webui.workspace.downloads import download_job
from seqgpt_webui.workspace.reviews import Reviews
from seqgpt_webui.workspace.teachers import Teachers


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


class Counting:
    """The tiny model in this process, noting every text that it is asked."""

    def __init__(self, model):
        self.engine, self.info, self.asked = model._engine, model._engine.info, []

    async def ready_model(self):
        return self.info

    async def ask(self, request):
        self.asked += request.texts
        return (await asyncio.wrap_future(self.engine.submit(request))).reply


def runner_for(job, answerer, **options):
    answering = JobAnswering(job, Teacher(job.project, answerer), lambda asked: answerer.ask(asked))
    return Runner(job, answerer, answering, **options)


def dealt(review, order, count):
    """The rows that a reviewer is given, where nobody else is at work."""
    return [
        item.row for item in asyncio.run(Reviews(Teachers(None), None).deal(review, order, count))
    ]


def advance(job, answerer, chunks=1000):
    runner = runner_for(job, answerer)
    for _ in range(chunks):
        if job.progress.state == "running":
            runner.store(*asyncio.run(runner.compute()))
    return job


def download(job, output):
    download_job(job, output, target := job.folder / f"download.{output}")
    return target


def csv_rows(job):
    content = download(job, "csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
