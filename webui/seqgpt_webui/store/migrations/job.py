"""`job.sqlite3` from version 1 to 3, and from 4 to 5. `job_into_project.py` has the rest."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from seqgpt.tasks.choice import decisions
from seqgpt.wording.format_1 import recognise
from seqgpt.wording.phrase import to_data
from seqgpt_webui.store import schema
from seqgpt_webui.store.database import begin_migration, connect, version_of

# By the version that each leads to.
_STEPS = {
    # A codebook and answers by name, in place of three slots. Messages by code.
    2: """
    UPDATE job SET spec = spec_2(spec), progress = progress_2(progress);
    UPDATE answers SET answer = answers_2(answer, (SELECT spec FROM job));
    UPDATE certainties SET certainty = min(certainty, ifnull((
        SELECT json_extract(answer, '$.label.confidence') FROM answers
        WHERE text_id = certainties.text_id
    ), 1));
    UPDATE learned SET result = learned_2(result);
    UPDATE corrections SET correction = correction_2(correction, (SELECT spec FROM job));
    ALTER TABLE findings ADD question TEXT;
    UPDATE findings SET question = iif(field IS NULL, 'label', 'fields')
    """,
    # Browsing, splitting by a column, and labels that a review added.
    3: """
    ALTER TABLE certainties ADD source TEXT NOT NULL DEFAULT 'model';
    UPDATE certainties SET source = 'learned' WHERE text_id IN (SELECT text_id FROM learned);
    UPDATE certainties SET source = 'person' WHERE text_id IN (SELECT text_id FROM corrections);
    CREATE INDEX IF NOT EXISTS by_certainty ON certainties (certainty);
    CREATE INDEX by_source ON certainties (source);
    CREATE INDEX by_answer ON findings (question, field, value, text_id);
    ALTER TABLE corrections ADD author TEXT;
    CREATE TABLE splits (key TEXT PRIMARY KEY);
    CREATE TABLE groups (split, number, name, PRIMARY KEY (split, number)) WITHOUT ROWID;
    CREATE INDEX by_group ON groups (split, name);
    CREATE TABLE added_labels (question TEXT, label TEXT, UNIQUE (question, label))
    """,
}

# A confidence may be unknown, here and in the answers' JSON.
_TO_5 = """
ALTER TABLE standings RENAME COLUMN confidence TO sureness;
ALTER TABLE standings ADD has_confidence INTEGER NOT NULL DEFAULT 1
"""

# The key in a spec and in an answer of version 1, and the question's name and kind.
_SLOTS = [
    ("classify", "classification", "label", "choice"),
    ("extract", "extraction", "fields", "values"),
    ("translate", "translation", "translation", "translation"),
]


def upgrade_to_3(path: Path) -> int:
    """Returns the version that it then has, which may be a later one."""
    version = version_of(path, schema.JOB_VERSION)
    for number, step in _STEPS.items():
        if number > version:
            with connect(path) as database:
                for function in (_spec_2, _progress_2, _answers_2, _learned_2, _correction_2):
                    database.create_function(function.__name__[1:], -1, partial(_on_json, function))
                begin_migration(database, number, step)
    return max(version, 3)


def upgrade_to_5(path: Path) -> None:
    with connect(path) as database:
        begin_migration(database, 5, _TO_5)


def _on_json(function: Callable[..., object], *cells: str) -> str:
    return json.dumps(function(*map(json.loads, cells)), ensure_ascii=False)


def _spec_2(spec: dict[str, Any]) -> object:
    asked = [(spec.pop(key, None), {"name": name, "kind": kind}) for key, _, name, kind in _SLOTS]
    return spec | {"codebook": {"questions": [task | named for task, named in asked if task]}}


def _progress_2(progress: dict[str, Any]) -> object:
    return progress | {"message": to_data(recognise(progress["message"]))}


def _answers_2(slots: dict[str, Any], spec: dict[str, Any]) -> object:
    if spec["codebook"]["questions"][0].get("multi_label"):  # its best label stood for them all
        answer = slots["classification"]
        sureness = decisions(answer["scores"], answer["labels"])
        answer["confidence"] = min(sureness.values(), default=None)
    return {name: _with_codes(slots[key]) for _, key, name, _ in _SLOTS if slots.get(key)}


def _learned_2(answer: dict[str, Any]) -> object:
    return {"label": _with_codes(answer) | {"source": "learned"}}


def _correction_2(correction: dict[str, Any], spec: dict[str, Any]) -> object:
    keys = {"label": "labels", "fields": "values"}
    names = (question["name"] for question in spec["codebook"]["questions"])
    return {name: {keys[name]: correction[keys[name]]} for name in names if name in keys}


def _with_codes(answer: dict[str, Any]) -> dict[str, Any]:
    return answer | {"warnings": [to_data(recognise(said)) for said in answer["warnings"]]}
