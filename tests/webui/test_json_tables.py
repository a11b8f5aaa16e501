"""JSON as APIs write it: rows under a key, and objects inside the rows."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.files import json_stream
from seqgpt_webui.files.table import Table
from tests.support.tables import advance, csv_rows, download

TICKETS = [{"id": 1, "comment": "I love it"}, {"id": 2, "comment": "Never again"}]
AS_TABLE = (None, ["id", "comment"], [["1", "I love it"], ["2", "Never again"]])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"tickets": TICKETS, "next_page": None, "count": 2},
        {"message": "All went well, thanks", "errors": [], "data": {"page": {"items": TICKETS}}},
        {"fields": ["id", "comment"], "meta": {"a": {"n": 1}, "b": {"n": 2}}, "rows": TICKETS},
    ],
)
def test_rows_under_a_key(read, document, indent):
    content = json.dumps(document, indent=indent)
    assert read(content, "a.json") == read(content.encode("utf-16"), "export") == AS_TABLE


def test_texts_under_a_key_and_an_object_that_is_one_row(read):
    assert read('{"reviews": ["Good", "Bad"]}', "a.json")[1:] == (["text"], [["Good"], ["Bad"]])
    assert read('{"text": "Good", "tags": ["a"]}', "a.json")[2] == [["Good", '["a"]']]
    assert read('{"text": "Good", "tags": [{"n": 1}]}', "a.jsonl")[2] == [["Good", '[{"n": 1}]']]


def test_one_of_several_lists_is_chosen_as_a_sheet_is(read):
    content = json.dumps({"users": [{"name": "Ann"}], "data": {"tickets": TICKETS}})
    with pytest.raises(InvalidInputError, match=r"several lists.*--sheet.*users, data\.tickets"):
        read(content, "a.json")
    assert read(content, "a.json", sheet="data.tickets") == AS_TABLE


@pytest.mark.parametrize(
    ("document", "says"),
    [
        ({"t1": TICKETS[0], "t2": TICKETS[1]}, "object of objects"),
        ({"count": 2, "tickets": {"t1": TICKETS[0], "t2": TICKETS[1]}}, "object of objects"),
        ({"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}, "object of objects"),
        ({f"t{n}": "a text" for n in range(3_000)}, "object of objects"),
        ({"id": [1, 2], "text": ["a", "b"]}, "a list for each column: id, text"),
        ({"columns": ["id", "text"], "data": [[1, "a"]]}, "rows as lists"),
        ([["id", "text"], [1, "a"]], "Row 1 of the JSON is a list"),
        ({"text": "It came late", "tags": [{"name": "x"}]}, "text in “text” and a list in “tags”"),
        ({"tickets": [], "count": 0}, "no list of rows"),
        ([], "no rows"),
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_other_shapes_are_named(read, document, says, indent):
    with pytest.raises(InvalidInputError, match=says):
        read(json.dumps(document, indent=indent), "a.json")


def test_damage_is_named_with_its_line(read):
    content = json.dumps({"tickets": TICKETS}, indent=1)
    with pytest.raises(InvalidInputError, match="after line 6"):
        read(content[:-30], "a.json")
    with pytest.raises(InvalidInputError, match="after line 1"):
        read('{"a": ' * 5_000 + "1" + "}" * 5_000, "a.json")


def test_too_many_rows_are_refused_before_the_rest_is_read(read, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_LINES", 2)
    with pytest.raises(TooLargeError, match="rows"):
        read('{"rows": [{}, {}, {}, damage', "a.json")


def test_nested_objects_become_dotted_columns(read):
    rows = [
        {"id": 1, "data": None, "by": "web"},
        {"id": 2, "data": {"text": "Late", "shop": {"zip": "007"}, "tags": [1]}, "by": {"app": 2}},
    ]
    expected = (
        ["id", "by", "data.text", "data.shop.zip", "data.tags", "by.app"],
        [["1", "web", "", "", "", ""], ["2", "", "Late", "007", "[1]", "2"]],
    )
    assert read(json.dumps(rows), "a.json")[1:] == expected
    assert read("\n".join(map(json.dumps, rows)), "a.jsonl")[1:] == expected


def test_an_object_whose_keys_never_repeat_stays_one_column(read):
    rows = [{"data": {"text": "a"}, "votes": {f"u{n}": 1}} for n in range(2_500)]
    _, columns, found = read(json.dumps(rows), "a.json")
    assert (columns, found[7]) == (["data.text", "votes"], ["a", '{"u7": 1}'])


def test_json_comes_back_nested_and_no_key_is_doubled(make, answerer):
    rows = [{"label": {"by": "Ann"}, "data": {"text": "I love it"}}]
    content = json.dumps({"rows": rows}, indent=1)
    job = advance(make(content, "a.json", labels=("positive", "negative")), answerer)
    written = json.loads(download(job, "jsonl").read_text())
    assert (written | rows[0], written["label_2"]) == (written, "positive")
    assert csv_rows(job)[0][:3] == ["label.by", "data.text", "label_2"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=4), VALUES, st.integers(1, 20), st.sampled_from([None, 1]))
def test_blocks_may_end_anywhere(tmp_path_factory, rows, other, block_chars, indent):
    path = tmp_path_factory.getbasetemp() / "blocks.json"
    path.write_text(json.dumps({"before": other, "rows": rows, "after": other}, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_BLOCK_CHARS", block_chars)
        assert list(map(json.loads, json_stream.array_lines(path, "utf-8", ("rows",)))) == rows


def test_a_large_file_is_not_held_whole(tmp_path):
    rows = [{"data": {"text": "word " * 1_000}}] * 2_000
    (path := tmp_path / "a.json").write_text(json.dumps({"rows": rows}))
    table = Table.open(path, path.name)
    tracemalloc.start()
    count = table.sheet().rows
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2_000
    assert peak_bytes < path.stat().st_size / 2
