"""Scans are read as a job's first stage, which nothing makes start over."""

import asyncio
import io
import json
import signal
import zipfile

import psutil
import pypdfium2
import pytest
from PIL import Image

from seqgpt import Codebook
from seqgpt.codebook.questions import Values
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import document_table, limits
from seqgpt_webui.files.documents import write_table
from seqgpt_webui.findings.report.writing import write_report
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.jobs import scans
from seqgpt_webui.jobs.trial import sample_file, with_some_scans
from seqgpt_webui.store.scans import take_in_scans
from seqgpt_webui.store.spec import FileChoices
from seqgpt_webui.workspace.answer_rules import CellEdit
from seqgpt_webui.workspace.projects import keep_answers
from seqgpt_webui.workspace.review import edit_rows
from tests.support.documents import write_pdf
from tests.support.jobs import downloaded, wait_for_state
from tests.support.scans import picture_of, write_scan
from tests.support.store import OWNER
from tests.support.workspace import table_of

CITY = Codebook((Values(("city",)),))
READ = [
    ("a.tiff", "Thank you\fShip it to Oslo\f", "Oslo", "2"),
    ("b.pdf", "Typed cover\fShip it to Lima\f", "Lima", "2"),
    ("c.pdf", "Ship it to Paris\f", "Paris", "1"),
]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pile").mkdir()
    write_scan(folder / "a.tiff", "Thank you", "Ship it to Oslo")
    mixed = pypdfium2.PdfDocument(write_pdf(tmp_path / "cover.pdf", "Typed cover"))
    mixed.import_pages(pypdfium2.PdfDocument(write_scan(tmp_path / "s.pdf", "Ship it to Lima")))
    mixed.save(folder / "b.pdf")
    write_pdf(folder / "c.pdf", "Ship it to Paris")
    return folder


@pytest.fixture
def table(folder, tmp_path):
    write_table([(folder, "pile")], table := tmp_path / "table")
    return table


@pytest.fixture
def pages_read(monkeypatch):
    """The row and the page of each that has been read."""
    found, read = [], scans._read

    async def noting(table, row, page):
        scanned = await read(table, row, page)
        found.append((row, page))
        return scanned

    monkeypatch.setattr(scans, "_read", noting)
    return found


def start(bench, table):
    return bench.run(bench.jobs.start(OWNER, table, FileChoices(), CITY.questions, None))


def run_until(bench, condition):
    async def wait():
        while not condition():
            await asyncio.sleep(0.001)

    bench.run(asyncio.wait_for(wait(), 240))


def found_in(rows):
    return [(row["file"], row["text"], row["city"], row["city_page"]) for row in rows]


def test_a_restart_reads_no_page_twice_and_later_runs_read_none(bench, table, pages_read):
    job = start(bench, table)
    run_until(bench, lambda: job.progress.pages_read == 1)
    status = bench.jobs.status(job)
    assert (status.pages, status.pages_read, status.rows_done) == (3, 1, 0)
    assert status.seconds_left > 0
    assert table_of(job)[1]["note"].startswith("These pages are scans")
    bench.restart()
    job = bench.finished(bench.jobs.use(OWNER, job.id))
    keep_answers(OWNER, job, "Scans")
    again = bench.finished(bench.run(bench.jobs.run_again(OWNER, job)))
    copy = bench.run(bench.projects.import_archive(OWNER, bench.archived(job.project)))
    for shown in (job, again, *bench.projects.jobs_in(copy)):
        assert found_in(table_of(shown)) == READ
        assert document_table.scanned_pages(shown.table.path, 2)[2].text == "Ship it to Lima"
    assert pages_read == [(1, 1), (1, 2), (2, 2)]


@pytest.mark.slow
def test_a_job_that_was_archived_while_it_read_scans_goes_on(bench, table):
    job = start(bench, table)
    run_until(bench, lambda: job.progress.pages_read == 1)
    bench.run(bench.jobs.change(OWNER, job, "paused"))
    keep_answers(OWNER, job, "Scans")
    copy = bench.run(bench.projects.import_archive(OWNER, bench.archived(job.project)))
    (restored,) = bench.projects.jobs_in(copy)
    bench.run(bench.jobs.change(OWNER, restored, "running"))
    assert found_in(table_of(bench.finished(restored))) == READ
    assert restored.progress.pages_read == restored.progress.pages == 3


@pytest.mark.slow
def test_a_kill_between_the_file_and_the_rows_loses_nothing(bench, table, monkeypatch):
    async def only_the_file(_title, _function, job):
        with monkeypatch.context() as patch:
            patch.setattr("seqgpt_webui.store.scans.store_rows", None)
            return take_in_scans(job)

    with monkeypatch.context() as patch:
        patch.setattr(scans, "run_in_subprocess", only_the_file)
        job = start(bench, table)
        run_until(bench, lambda: job.progress.state == "paused")
    assert job.progress.is_scanning
    assert not document_table.unread_scans(job.table.path)
    (left_over := job.folder / ".seqgpt-half").mkdir()
    bench.run(bench.jobs.change(OWNER, job, "running"))
    assert found_in(table_of(bench.finished(job))) == READ
    assert not left_over.exists()


@pytest.mark.slow
def test_the_reader_gives_way_and_its_death_costs_no_page(bench, table):
    job = start(bench, table)
    run_until(bench, lambda: job.progress.pages_read == 1)
    me = psutil.Process()
    (reader,) = (child for child in me.children() if child.cmdline()[-1:] == ["10"])
    assert reader.nice() == min(19, me.nice() + 10)
    reader.send_signal(signal.SIGKILL)
    assert found_in(table_of(bench.finished(job))) == READ


def test_a_damaged_picture_is_noted_whoever_answers_its_row(bench, folder, tmp_path):
    whole = write_scan(folder / "d.png", "Ship it to Rome").read_bytes()
    (folder / "d.png").write_bytes(whole[: len(whole) // 2])
    write_table([(folder / name, name) for name in ("c.pdf", "d.png")], table := tmp_path / "t")
    job = bench.finished(start(bench, table))
    edit_rows(OWNER, {job: {2: None}}, CellEdit("fields", "city", "Rome"))
    again = bench.finished(bench.run(bench.jobs.run_again(OWNER, job)))
    for shown in (job, again):
        assert bench.jobs.status(shown).documents_incomplete == 1
        assert [(row["city"], row["note"]) for row in table_of(shown)] == [
            ("Paris", ""),
            ("Rome", "These scanned pages are damaged or too large, and were not read: 1."),
        ]


def test_the_trial_has_the_text_of_some_scans(table):
    sample = asyncio.run(with_some_scans(table, sample_file(table, FileChoices(), 8)))
    assert sample.texts == [(1, "Thank you"), (2, "Typed cover\f\f"), (3, "Ship it to Paris\f")]
    assert sample.scanning_s > 0


def test_one_document_is_read_while_its_visitor_waits_if_it_is_short(tmp_path):
    photo = write_scan(tmp_path / "a.jpg", "Ship it to Oslo")
    assert asyncio.run(scans.read_document(photo, "A.JPG")).text == "Ship it to Oslo\f"
    with pytest.raises(TooLargeError, match="11 scanned pages"):
        asyncio.run(scans.read_document(write_scan(tmp_path / "a.tif", *["x"] * 11), "a.tif"))


@pytest.mark.parametrize("side", [11_000, 40_000])
def test_too_many_pixels_are_refused_by_the_header_alone(side, tmp_path):
    picture_of("x").convert("1").save(path := tmp_path / "a.bmp")
    header = path.read_bytes()
    path.write_bytes(header[:18] + 2 * side.to_bytes(4, "little") + header[26:])
    with pytest.raises(InvalidInputError, match="more than 120 million pixels"):
        write_table([(path, path.name)], tmp_path / "table")


def test_too_many_scans_are_refused(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCANS", 2)
    with pytest.raises(TooLargeError, match="more than 2 scanned pages"):
        write_table([(folder, "pile")], tmp_path / "table")


def test_an_upload_that_only_looks_like_our_table_is_refused(tmp_path):
    line = '{"seqgpt_document": 1, "file": "a", "text": "", "note": "", "scans": [%d]}'
    for packing, page in ((zipfile.ZIP_DEFLATED, 1), (zipfile.ZIP_STORED, 0)):
        with zipfile.ZipFile(path := tmp_path / "a.csv", "w", packing) as archive:
            archive.writestr("seqgpt-documents", "1")
            archive.writestr("documents.jsonl", line % page)
        with pytest.raises(InvalidInputError, match="damaged"):
            document_table.gaps(path)


def test_scans_by_http_and_in_the_terminal(service, folder, tmp_path):
    picture_of("Ship it to Oslo").rotate(90, expand=True).save(photo := tmp_path / "photo.png")
    files = {"file": (photo.name, photo.read_bytes())}
    job = service.http.post("/v1/jobs", files=files, data={"fields": "city"}).json()
    assert wait_for_state(service, job, "done")["pages_read"] == 1
    assert found_in(downloaded(service, job)) == [("photo.png", "Ship it to Oslo\f", "Oslo", "1")]
    pages = f"/v1/jobs/{job['id']}/rows/1/pages"
    assert Image.open(io.BytesIO(service.http.get(f"{pages}/1").content)).width == 640
    assert service.http.get(f"{pages}/2").status_code == 404
    assert service.http.get(f"{pages}/1", headers={"X-Visitor-Key": "x" * 32}).status_code == 404

    assert json.loads(service.run("inspect", folder, "--json").stdout)["scanned_pages"] == 3
    service.run("run", folder, "--fields", "city", "--out", out := tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in out.open(encoding="utf-8")]
    assert found_in(row | {"city_page": str(row["city_page"])} for row in rows) == READ


def test_a_report_on_documents_has_their_values_and_what_was_not_read(bench, folder, tmp_path):
    write_pdf(folder / "locked.pdf", "Secret", is_locked=True)
    given = [(folder / name, name) for name in ("c.pdf", "locked.pdf")]
    write_table(given, table := tmp_path / "table")
    job = bench.finished(start(bench, table))
    write_report(Scope.of_job(job), "html", "en", [], page := tmp_path / "report.html")
    assert "1 of 2 rows have a value of city." in page.read_text()
    assert "Documents that were not read in full: 1." in page.read_text()
