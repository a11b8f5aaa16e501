"""Documents become a table with one row each, whatever is wrong with some of them."""

import asyncio
import json
import os
import signal
import zipfile
from contextlib import closing

import docx
import psutil
import pytest

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import limits
from seqgpt_webui.files.documents import as_table
from seqgpt_webui.files.parsers import Parser
from seqgpt_webui.jobs.scans import read_document
from tests.support.documents import write_docx, write_pdf
from tests.support.jobs import downloaded, wait_for_state


def rows_of(*paths):
    with as_table([(path, path.name) for path in paths]) as (table, _):
        return {row["file"]: row for row in map(json.loads, table.open(encoding="utf-8"))}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "合同").joinpath("old").mkdir(parents=True)
    write_pdf(folder / "order.PDF", "Thank you.", "Ship it to Oslo")
    write_docx(folder / "old" / "通知.docx", "各位同事", [["Buyer", "Acme Ltd"], ["City", "Lima"]])
    (folder / "note.txt").write_bytes("这家店的服务很好，下次还会再来".encode("gbk"))
    (folder / "~$通知.docx").write_bytes(b"a lock")
    return folder


def test_a_folder_and_its_zip_give_the_same_rows(folder, tmp_path):
    rows = rows_of(folder)
    assert {name: row["text"] for name, row in rows.items()} == {
        "note.txt": "这家店的服务很好，下次还会再来",
        "old/通知.docx": "各位同事\n\nBuyer | Acme Ltd\n\nCity | Lima",
        "order.PDF": "Thank you.\fShip it to Oslo\f",
    }
    with zipfile.ZipFile(packed := tmp_path / "all.zip", "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
        archive.writestr("__MACOSX/._order.PDF", "x")
    assert rows_of(packed) == rows


def test_each_unreadable_document_names_its_cause_and_the_rest_go_on(folder):
    write_pdf(folder / "blank.pdf", "", "")
    write_pdf(folder / "half.pdf", "Signed below", "")
    write_pdf(folder / "locked.pdf", "Secret", is_locked=True)
    write_pdf(folder / "book.pdf", *["x"] * (limits.MAX_PAGES + 1))
    (folder / "cut.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "cut.docx").write_bytes(b"PK\x03\x04 and no more")
    (folder / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (folder / "long.md").write_text("a " * limits.MAX_DOCUMENT_CHARS)
    (folder / "photo.png").write_bytes(b"\x89PNG")
    (folder / "photo.heic").write_bytes(b"ftypheic")
    with zipfile.ZipFile(folder / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", bytes(limits.MAX_DOCX_UNPACKED_BYTES + 1))
    rows = rows_of(folder)
    assert {name: row["note"]["code"] for name, row in rows.items() if row["note"]} == {
        "blank.pdf": "file.no_text",
        "locked.pdf": "file.protected",
        "locked.docx": "file.protected",
        "book.pdf": "file.too_many_pages",
        "cut.pdf": "file.damaged",
        "cut.docx": "file.damaged",
        "long.md": "file.document_too_long",
        "photo.png": "file.damaged",
        "photo.heic": "file.not_a_document",
        "bomb.docx": "file.document_unpacks",
    }
    assert sum(bool(row["text"]) for row in rows.values()) == 4


def test_hyphens_empty_cells_and_page_headers_are_kept(tmp_path):
    write_pdf(tmp_path / "a.pdf", "Anna Meier-\nSchmidt signed the agree-\nment")
    document = docx.Document(write_docx(tmp_path / "b.docx", [["Rent", "", "500"]]))
    document.sections[0].header.paragraphs[0].text = "No. 17"
    document.save(tmp_path / "b.docx")
    assert [row["text"] for row in rows_of(tmp_path).values()] == [
        "Anna Meier-Schmidt signed the agreement\f",
        "Rent |  | 500\n\nNo. 17",
    ]


def test_a_lone_bad_document_and_too_many_are_refused(folder, monkeypatch):
    with pytest.raises(InvalidInputError, match="has no text"):
        rows_of(write_pdf(folder / "blank.pdf", ""))
    with pytest.raises(InvalidInputError, match="This is no docx"):
        asyncio.run(read_document(folder / "order.PDF", "order.xls"))
    monkeypatch.setattr(limits, "MAX_DOCUMENTS", 3)
    with pytest.raises(TooLargeError, match="more than 3 documents"):
        rows_of(folder)


def test_a_parser_that_crashes_or_hangs_costs_one_document(folder, monkeypatch):
    good = (".pdf", folder / "order.PDF")
    os.mkfifo(endless := folder / "endless")
    with closing(Parser()) as parser:
        assert "Oslo" in parser.read(*good).text
        child = psutil.Process(parser._child.pid)
        assert child.rlimit(psutil.RLIMIT_DATA)[1] == limits.PARSER_BYTES
        child.send_signal(signal.SIGKILL)
        assert "could not be read" in parser.read(*good).note
        with monkeypatch.context() as patch:
            patch.setattr(limits, "PARSER_S", 1)
            assert "more than 1 seconds" in parser.read(".txt", endless).note
        assert "Oslo" in parser.read(*good).text


def test_documents_as_a_job_and_in_the_terminal(service, folder, tmp_path):
    scan = write_pdf(folder / "scan.pdf", "")
    files = [("file", (path.name, path.read_bytes())) for path in (folder / "order.PDF", scan)]
    job = service.http.post("/v1/jobs", files=files, data={"fields": "city"}).json()
    wait_for_state(service, job, "done")
    order, unread = downloaded(service, job)
    assert (order["file"], order["city"], order["city_page"]) == ("order.PDF", "Oslo", "2")
    assert unread["note"].startswith("The document has no text")

    service.run("run", folder, "--fields", "city", "--out", out := tmp_path / "out.jsonl")
    found = {row["file"]: row for row in map(json.loads, out.open(encoding="utf-8"))}
    assert [(span["text"], span["page"]) for span in found["order.PDF"]["spans"]] == [("Oslo", 2)]
    assert len(found) == 4
