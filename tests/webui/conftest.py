import itertools

import pytest

from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Reading, Table
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.spec import Spec
from tests.support.tables import Counting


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
    root, numbers = tmp_path_factory.mktemp("jobs"), itertools.count()

    def make_job(content, name="a.csv", **choices):
        (source := root / "upload").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        spec = Spec.resolve(source, name, choices)
        return Job.create(root / str(next(numbers)), source, spec, "owner")

    return make_job


@pytest.fixture
def answerer(tiny):
    return Counting(tiny)
