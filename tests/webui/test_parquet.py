"""Parquet in and out."""

import datetime
import io
import random
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.child import Child
from seqgpt_webui.files import parquet
from seqgpt_webui.files import table as table_module
from seqgpt_webui.files.parquet_writer import write_parquet
from seqgpt_webui.files.table import Table
from seqgpt_webui.jobs.export import natural_output
from seqgpt_webui.subprocesses import MEMORY_BYTES
from tests.support.tables import advance, download

MOODS = ("positive", "negative")
DAY = datetime.date(2026, 1, 5)
TYPED = pa.table(
    {
        "id": [2**60 + 1, None, 3],
        "data": [{"text": "I love it", "zip": "007"}, None, {"text": "Never again", "zip": None}],
        "price": [Decimal("1.50"), None, Decimal("20.00")],
        "share": pa.array([0.1, None, float("nan")], pa.float32()),
        "count": [31001.0, None, 2.5],
        "day": [DAY, None, DAY],
        "at": pa.array([1_767_607_200_000_000_001, None, 0], pa.timestamp("ns", "Asia/Taipei")),
        "paid": [True, None, False],
        "shop": pa.array(["Leeds", None, "Leeds"]).dictionary_encode(),
        "tags": [["a", "好"], None, []],
        "raw": [b"text", None, b"\xff\xd8"],
    }
)


def as_parquet(table, **options):
    pq.write_table(table, data := io.BytesIO(), **options)
    return data.getvalue()


def test_each_type_is_read_as_text(read):
    _, columns, (first, last) = read(as_parquet(TYPED), "misnamed.csv")
    assert list(zip(columns, first, last, strict=True)) == [
        ("id", "1152921504606846977", "3"),
        ("data.text", "I love it", "Never again"),
        ("data.zip", "007", ""),
        ("price", "1.50", "20.00"),
        ("share", "0.1", ""),
        ("count", "31001", "2.5"),
        ("day", "2026-01-05", "2026-01-05"),
        ("at", "2026-01-05 18:00:00+08:00", "1970-01-01 08:00:00+08:00"),
        ("paid", "TRUE", "FALSE"),
        ("shop", "Leeds", "Leeds"),
        ("tags", '["a", "好"]', "[]"),
        ("raw", "text", "<2 bytes>"),
    ]


def test_the_files_own_columns_come_back_as_they_were(make, answerer):
    original = pa.concat_tables([TYPED.drop_columns("share")] * 100)
    job = advance(
        make(as_parquet(original, row_group_size=70), "a.parquet", labels=MOODS), answerer
    )
    assert (natural_output(job), job.spec.column_name) == ("parquet", "data.text")
    result = pq.read_table(download(job, "parquet"))
    assert result.select(original.column_names).schema == original.schema
    for name in original.column_names:
        assert result[name].combine_chunks().equals(original[name].combine_chunks()), name
    assert result["label"].to_pylist() == ["positive", "", "negative"] * 100
    assert result["confidence"].type == pa.float64()
    assert result["note"][1].as_py() == "The text is blank."


def test_texts_stored_as_categories_come_back_no_larger(tmp_path):
    noise = random.Random(0)
    texts = [noise.randbytes(100).hex() if n % 100 else None for n in range(60_000)]
    original = pa.table({"text": pa.array(texts).dictionary_encode()})
    (source := tmp_path / "in").write_bytes(as_parquet(original))
    write_parquet(out := tmp_path / "out", ["label"], [""], [["good"]] * len(texts), source)
    result = pq.read_table(out)["text"]
    assert (result.type, result.to_pylist()) == (original["text"].type, texts)
    assert out.stat().st_size < 1.2 * source.stat().st_size


def test_categories_are_copied_no_more_often_in_a_longer_file(tmp_path):
    def copies(rows):
        table = pa.table({"text": pa.array(map(str, range(rows))).dictionary_encode()})
        (path := tmp_path / "in").write_bytes(as_parquet(table))
        return sum(len(batch["text"].dictionary) for batch in parquet.batches(path)) / rows

    assert copies(200_000) <= copies(20_000)


def test_other_files_give_text_and_confidences_are_numbers_before_any_is_known(make):
    job = make("id,text,text\n007,I love it,x\n", column="2", labels=MOODS)
    result = pq.read_table(download(job, "parquet"))
    assert result.column_names[:3] == ["id", "text (column 2)", "text (column 3)"]
    assert (result["id"][0].as_py(), result["confidence"].type) == ("007", pa.float64())


def test_the_last_row_holds_for_parquet_too(make):
    job = make(as_parquet(TYPED), "a.parquet", labels=MOODS, last_row=1)
    assert pq.read_table(download(job, "parquet")).num_rows == 1


def test_an_added_column_has_the_type_that_its_values_share(tmp_path):
    rows = [[1, DAY, 1.5, 10**20]] * 500 + [[2.5, "", "2; 3", ""]]
    write_parquet(path := tmp_path / "out", list("abcd"), [""] * 4, rows)
    assert pq.read_table(path).slice(499).to_pydict() == {
        "a": [1.0, 2.5],
        "b": [DAY, None],
        "c": ["1.5", "2; 3"],
        "d": [str(10**20), ""],
    }


@pytest.mark.parametrize(
    ("columns", "says"),
    [
        ({"text": pa.nulls(1_000_001)}, "more than 1,000,000 rows"),
        ({f"c{n}": [1] for n in range(2_001)}, "more than 2,000 columns"),
        ({f"c{n}": pa.nulls(1_000_000) for n in range(51)}, "more than 50,000,000 values"),
        ({"text": ["a" * 2**21]}, "unpacks to more than 1 MB"),
    ],
)
def test_limits_are_told_from_the_index_alone(read, monkeypatch, columns, says):
    monkeypatch.setattr(parquet, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.delattr(parquet, "batches")
    with pytest.raises(TooLargeError, match=says):
        read(as_parquet(pa.table(columns)))


def test_cells_that_share_one_text_count_it_each(read, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_SHEET_CHARS", 100_000)
    with pytest.raises(TooLargeError, match="100,000 characters"):
        read(as_parquet(pa.table({"text": ["a" * 1_000] * 1_000})))


def test_damage_is_named_and_a_header_that_begins_alike_is_none(read):
    whole = as_parquet(TYPED)
    for content in (whole[:-20], whole[:8] + bytes(200) + whole[208:]):
        with pytest.raises(InvalidInputError, match="Parquet file is damaged"):
            read(content)
    with pytest.raises(InvalidInputError, match="no rows"):
        read(as_parquet(TYPED.slice(0, 0)))
    assert read("PAR1,text\n1,Fine")[1] == ["PAR1", "text"]


def test_it_is_read_under_the_services_cap_on_memory(tmp_path):
    (path := tmp_path / "a.parquet").write_bytes(as_parquet(TYPED))
    with closing(Child(MEMORY_BYTES)) as child:
        assert child.call(child.call(partial(Table.open, path, path.name)).sheet).rows == 2


def test_other_files_do_not_import_pyarrow():
    code = "import sys, seqgpt_webui.jobs.export; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
