"""Fields that are learnt in a project, with the real encoder."""

import asyncio
import csv
import json
from contextlib import closing

import pytest

import seqgpt
from seqgpt import Codebook
from seqgpt.codebook.questions import Values
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.learning.rescoring import unlearn
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.rows import Rows
from seqgpt_webui.workspace.review import Review
from tests.support.invoices import INVOICE_FIELDS, chinese_trip, invoice
from tests.support.store import OWNER
from tests.support.tables import as_csv
from tests.support.workspace import Bench, table_of

pytestmark = pytest.mark.outside

BOOK = Codebook((Values(INVOICE_FIELDS),))


def table(made):
    return as_csv([["text"], *([text] for text, _ in made)])


def check(job, made):
    for row, (_, values) in enumerate(made, 2):
        Review(job, OWNER).record(row, {"fields": AnswerData(values=values)})


def right_rows(job, made):
    pairs = zip(Rows(job).every_answer(), made, strict=True)
    return [
        all(a.find("fields").values(f) == v for f, v in values.items()) for a, (_, values) in pairs
    ]


def test_checking_makes_the_other_rows_and_the_next_file_right(bench):
    made = [invoice(number) for number in range(34)]
    job = bench.job(table(made), BOOK)
    assert not any(right_rows(job, made))
    check(job, made[:24])
    rescored = bench.run(bench.reviews.rescore(job))
    assert (rescored.helped, sum(right_rows(job, made)[24:])) == (True, 10)
    assert table_of(job)[-1]["source"] == "learned"
    bench.run(unlearn(job))
    assert not any(right_rows(job, made)[24:])

    bench.restart()
    project, later = (
        bench.projects.get(OWNER, job.project.id),
        [invoice(100 + n) for n in range(10)],
    )
    job = bench.job(table(later), project)
    assert sum(right_rows(job, later)) == 10
    assert job.progress.rows_skipped >= 7
    (gain,) = bench.projects.status(OWNER, project).gains
    assert [field.field for field in gain.fields if field.after > 0.9] == ["shop", "total"]


def test_a_language_that_only_the_encoder_reads_waits_for_examples(tmp_path):
    made = [chinese_trip(number) for number in range(24)]
    with (
        seqgpt.load("google/flan-t5-base", device="cpu", threads=1) as model,
        closing(Bench(tmp_path, model)) as bench,
    ):
        job = bench.job(table(made), Codebook((Values(("姓名", "城市")),)))
        status = bench.jobs.status(job)
        assert (status.state, "waits for examples" in status.message) == ("waiting", True)
        with pytest.raises(ConflictError, match="waits for examples"):
            bench.run(bench.jobs.retry(job))
        check(job, made[:9])
        bench.run(bench.jobs.answer_awaiting())
        assert bench.jobs.status(job).state == "waiting"

        check(job, made[:12])
        bench.restart()
        bench.run(asyncio.sleep(1.5))
        job = bench.finished(bench.jobs.use(OWNER, job.id))
        status = bench.jobs.status(job)
        assert (status.state, status.rows_failed) == ("done", 0)
        assert sum(right_rows(job, made)[12:]) >= 8
        assert {row["note"] for row in table_of(job)} == {""}


def test_the_command_learns_and_gives_a_project_to_run(service, tmp_path):
    (book := tmp_path / "book.json").write_text(json.dumps(BOOK.to_data()))
    rows = [{"text": text, "values": values} for text, values in map(invoice, range(20))]
    rows[0]["values"] = {"Shop": "Somebody Else", "total": None}
    (known := tmp_path / "known.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = service.run("learn", known, "--codebook", book, "--out", tmp_path / "project.json")
    assert "fields: F1 0% to " in done.stdout
    assert "shop “Somebody Else”" in done.stderr
    assert len(json.loads((tmp_path / "project.json").read_text())["examples"]) == 20

    project, secret = done.stdout.split("#join=")[1].strip().split(".")
    joined = service.post(f"/v1/projects/{project}/members", secret=secret).json()
    assert joined["gains"][0]["unfound_count"] == 1
    text, values = invoice(99)
    (source := tmp_path / "new.csv").write_text(table([(text, values)]))
    service.run("run", source, "--project", project, "--out", out := tmp_path / "out.csv")
    (row,) = csv.DictReader(out.open(encoding="utf-8-sig"))
    assert (row["shop"], float(row["total"])) == (values["shop"][0], float(values["total"][0]))

    known.write_text("\n".join(map(json.dumps, rows[:5])))
    before = set((service.home.path / "projects").iterdir())
    assert "needs 10 rows" in service.run("learn", known, "--codebook", book).stderr
    assert set((service.home.path / "projects").iterdir()) == before
