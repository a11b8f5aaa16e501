"""Each stated limit is refused by a web process that has little memory to spare."""

import io
import resource
import zipfile

import pytest
from openpyxl import Workbook

from seqgpt.codebook import limits
from seqgpt_supervisor.rpc import WEB
from seqgpt_webui.files import limits as file_limits
from tests.support.jobs import create

SPARE_BYTES = 300 * 2**20
LABELS = ["a", "b"]


@pytest.fixture
def capped(service):
    web = service.process(WEB)
    before = web.rlimit(resource.RLIMIT_DATA)
    web.rlimit(resource.RLIMIT_DATA, (web.memory_info().data + SPARE_BYTES, before[1]))
    yield service
    web.rlimit(resource.RLIMIT_DATA, before)  # which fails if the process has died


def names(count):
    return [f"n{n}" for n in range(count)]


def workbook(last_cell="A2", padding_bytes=0):
    book, content = Workbook(), io.BytesIO()
    book.active["A1"], book.active[last_cell] = "text", "far"
    book.save(content)
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("padding", "w") as part,
    ):
        for _ in range(padding_bytes // 2**20):
            part.write(bytes(2**20))
    return content.getvalue()


BODIES = {
    "text": lambda: {"text": "a" * (limits.MAX_TEXT_CHARS + 1), "labels": LABELS},
    "texts": lambda: {"texts": ["a"] * 1_000_000, "labels": LABELS},
    "characters": lambda: {"texts": ["a" * limits.MAX_TEXT_CHARS] * 6, "labels": LABELS},
    "body": lambda: {"text": "a" * limits.MAX_BODY_BYTES, "labels": LABELS},
    "labels": lambda: {"text": "a", "labels": names(500_000)},
    "typed labels": lambda: {"text": "a", "labels": ",".join(names(500_000))},
    "label": lambda: {"text": "a", "labels": ["a", "b" * (limits.MAX_LABEL_CHARS + 1)]},
    "fields": lambda: {"text": "a", "fields": names(limits.MAX_FIELDS + 1)},
}
FILES = {
    "size.csv": lambda: bytes(file_limits.MAX_FILE_BYTES + 1),
    "rows.csv": lambda: b"id,text\n" + b"1,a\n" * 20 * file_limits.MAX_ROWS,
    "rows.jsonl": lambda: b'{"text": "a"}\n' * 2 * file_limits.MAX_ROWS,
    "columns.csv": lambda: (b"ab," * 1_000_000 + b"a\n") * 20,
    "one row.csv": lambda: b"id,text\n" + b'"ab\n",' * 10_000_000,
    "line.txt": lambda: b"a" * 10 * file_limits.MAX_LINE_CHARS,
    "unpacked.xlsx": lambda: workbook(padding_bytes=file_limits.MAX_UNPACKED_BYTES),
    "cells.xlsx": lambda: workbook("XFD1048576"),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_request(capped, name):
    body = BODIES[name]()
    response = capped.post("/v1/extract" if "fields" in body else "/v1/classify", **body)
    assert (response.status_code, response.json()["error"]["type"]) == (413, "too_large")


@pytest.mark.parametrize("name", FILES)
def test_a_file(capped, name):
    response = create(capped, FILES[name](), name)
    assert (response.status_code, response.json()["error"]["type"]) == (413, "too_large")
