"""Tables in, and jobs run and downloaded in this process."""

import asyncio
import csv
import io

import openpyxl

from seqgpt_webui.jobs.export import export
from seqgpt_webui.jobs.runner import Runner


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


def advance(job, answerer, chunks=1000):
    runner = Runner(job, answerer)
    for _ in range(chunks):
        if job.progress.state == "running":
            runner.store(*asyncio.run(runner.compute()))
    return job


def download(job, output):
    export(job, output, target := job.folder / f"download.{output}")
    return target


def csv_rows(job):
    content = download(job, "csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
