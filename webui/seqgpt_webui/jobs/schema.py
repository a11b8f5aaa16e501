"""The tables of `job.sqlite3`, as the steps that lead from one version to the next."""

import json
from typing import Any

from seqgpt.tasks.choice import decisions
from seqgpt.wording.format_1 import recognise
from seqgpt.wording.phrase import to_data

STEPS = [
    """
    CREATE TABLE job (spec TEXT NOT NULL, progress TEXT NOT NULL);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE rows (number INTEGER PRIMARY KEY, text_id INTEGER NOT NULL);
    CREATE INDEX rows_by_text ON rows (text_id);
    CREATE TABLE answers (text_id INTEGER PRIMARY KEY, answer TEXT NOT NULL);
    -- What charts count, kept narrow. A NULL field is a label, and an empty label is none.
    CREATE TABLE findings (text_id INTEGER, field TEXT, value TEXT, copies INTEGER);
    CREATE INDEX findings_by_text ON findings (text_id);
    CREATE TABLE certainties (text_id INTEGER PRIMARY KEY, certainty REAL NOT NULL);
    CREATE TABLE corrections (text_id INTEGER PRIMARY KEY, correction TEXT NOT NULL, at REAL);
    CREATE TABLE learned (text_id INTEGER PRIMARY KEY, result TEXT NOT NULL);
    CREATE TABLE vectors (text_id INTEGER PRIMARY KEY, encoder TEXT, float16 BLOB);
    -- Rows in a random order that is drawn once.
    CREATE TABLE sample (position INTEGER PRIMARY KEY, number INTEGER NOT NULL)
    """,
    # A codebook and answers by name, in place of three slots. Messages by code.
    """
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
    """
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
]

# The key in a spec and in an answer of version 1, and the question's name and kind.
_SLOTS = [
    ("classify", "classification", "label", "choice"),
    ("extract", "extraction", "fields", "values"),
    ("translate", "translation", "translation", "translation"),
]


def _spec_2(spec: dict[str, Any]) -> object:
    asked = [(spec.pop(key, None), {"name": name, "kind": kind}) for key, _, name, kind in _SLOTS]
    return spec | {"codebook": {"questions": [task | named for task, named in asked if task]}}


def _progress_2(progress: dict[str, Any]) -> object:
    return progress | {"message": to_data(recognise(progress["message"]))}


def _answers_2(slots: dict[str, Any], spec: dict[str, Any]) -> object:
    if spec["codebook"]["questions"][0].get("multi_label"):  # its best label stood for them all
        own = slots["classification"]
        own["confidence"] = min(decisions(own["scores"], own["labels"]).values(), default=None)
    return {name: _with_codes(slots[key]) for _, key, name, _ in _SLOTS if slots.get(key)}


def _learned_2(answer: dict[str, Any]) -> object:
    return {"label": _with_codes(answer) | {"source": "learned"}}


def _correction_2(correction: dict[str, Any], spec: dict[str, Any]) -> object:
    keys = {"label": "labels", "fields": "values"}
    names = (question["name"] for question in spec["codebook"]["questions"])
    return {name: {keys[name]: correction[keys[name]]} for name in names if name in keys}


def _with_codes(answer: dict[str, Any]) -> dict[str, Any]:
    return answer | {"warnings": [to_data(recognise(said)) for said in answer["warnings"]]}


FUNCTIONS = {
    f.__name__[1:]: lambda *cells, f=f: json.dumps(f(*map(json.loads, cells)), ensure_ascii=False)
    for f in (_spec_2, _progress_2, _answers_2, _learned_2, _correction_2)
}
