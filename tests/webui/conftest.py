from contextlib import closing

import pytest

from seqgpt_webui.files.formats import Reading
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from tests.support.store import new_job
from tests.support.tables import Counting
from tests.support.workspace import Bench


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Gives the header's row, the columns and the rows that are not blank."""
    path = tmp_path_factory.mktemp("tables") / "upload"

    def read_content(content, name="a.csv", **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = Table.open(path, name, said := Reading(**options))
        sheet = table.sheet(said)
        rows = [row for _, row in table.records(sheet.layout) if not is_blank(row)]
        assert len(rows) == sheet.rows
        return sheet.layout.header_row, sheet.layout.columns, rows

    return read_content


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")

    def make_job(content, name="a.csv", **form):
        (source := home / "upload").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return new_job(home, source, name, **form)

    return make_job


@pytest.fixture
def answerer(tiny):
    return Counting(tiny)


@pytest.fixture
def bench(tiny, tmp_path):
    with closing(Bench(tmp_path / "home", tiny)) as running:
        yield running
