"""A job reads its file as it did when it was made, although a new job would read it otherwise."""

import json
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from seqgpt_webui.files.formats import Format, Reading
from seqgpt_webui.files.table import Layout
from seqgpt_webui.store.job import Job
from seqgpt_webui.workspace.same_run import is_same_run
from tests.support.store import OWNER, new_project, reopened, spec_of
from tests.support.tables import Counting, advance, csv_rows, download

MOODS = ("positive", "negative")
# A file's name and content, and the format, header row and rows that 109314a found in it.
FILES = {
    "totals": (
        "a.csv",
        "text,cost\nI love it,20\nNever again,30\nTotal,50\n",
        {"kind": "csv", "dialect": {"separator": ","}},
        1,
        [["text", "cost"], ["I love it", "20"], ["Never again", "30"], ["Total", "50"]],
    ),
    "title": (
        "a.csv",
        "Customer feedback\nComment\nI love it\n",
        {"kind": "csv"},
        1,
        [["Customer feedback"], ["Comment"], ["I love it"]],
    ),
    "spaces and Ctrl-Z": (
        "a.csv",
        "text, shop\nI love it, Leeds\x1a",
        {"kind": "csv", "dialect": {"separator": ","}},
        1,
        [["text", "shop"], ["I love it", " Leeds\x1a"]],
    ),
    "nested": (
        "a.json",
        '[{"data": {"text": "I love it"}, "label.by": 1}]',
        {"kind": "jsonl", "is_array": True},
        None,
        [["data", "label.by"], ['{"text": "I love it"}', "1"]],
    ),
    "under a key": (
        "a.json",
        '{"rows": [{"text": "a"}, {"text": "b"}]}',
        {"kind": "jsonl"},
        None,
        [["rows"], ['[{"text": "a"}, {"text": "b"}]']],
    ),
}


def specs(folder, kind, **said):
    """The file, what 109314a stored for it, and what is found today."""
    name, content, read_as, header_row, rows = FILES[kind]
    (source := folder / name).write_text(content)
    today = spec_of(source, name, labels=MOODS, **said)
    layout = {"sheet": "Sheet1", "header_row": header_row, "first_row": (header_row or 0) + 1}
    stored = replace(
        today,
        format=TypeAdapter(Format).validate_json(json.dumps({"encoding": "utf-8", **read_as})),
        layout=TypeAdapter(Layout).validate_json(json.dumps({"columns": rows[0], **layout})),
        column=0,
    )
    return source, stored, today


@pytest.mark.parametrize("kind", FILES)
def test_a_stored_job_goes_on_with_the_rows_that_it_had(tiny, tmp_path, kind):
    source, stored, today = specs(tmp_path, kind)
    assert (stored.format, stored.layout) != (today.format, today.layout)
    project, rows = new_project(tmp_path, stored.codebook), FILES[kind][-1]
    job = reopened(Job.create(tmp_path / "jobs" / "old", source, stored, project, OWNER.id))
    header, *exported = csv_rows(advance(job, Counting(tiny)))
    assert header == [*rows[0], "label", "confidence", "note"]
    assert [row[:-3] for row in exported] == rows[1:]
    assert all(row[-3] in MOODS for row in exported)
    assert len(download(job, "jsonl").read_text().splitlines()) == len(exported)


@pytest.mark.parametrize("kind", FILES)
def test_the_same_command_finds_the_run_that_an_earlier_release_began(tmp_path, kind):
    _, stored, today = specs(tmp_path, kind)
    assert is_same_run(stored, today, Reading())
    assert not is_same_run(stored, replace(today, language="zh"), Reading())


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("totals", {"last_row": 3}),
        ("totals", {"column": "cost"}),
        ("title", {"header_row": 2}),
        ("nested", {"column": "data.text"}),
    ],
)
def test_a_command_that_overrules_that_reading_begins_anew(tmp_path, kind, said):
    _, stored, today = specs(tmp_path, kind, **said)
    assert not is_same_run(stored, today, Reading(**said))
