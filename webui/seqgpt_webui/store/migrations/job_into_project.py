"""`job.sqlite3` from version 3 to 4: people's answers move to the project, and labels get ids.

The project is written first, in a way that can be repeated, and then the job in one transaction.

Version 3 wrote each answer to a job's project before it wrote it to the job. So where the two
disagree, the project's is the later one, also where that is a deletion.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.codebook.questions import Choice
from seqgpt_webui.store import schema
from seqgpt_webui.store.answer_data import AnswerData, as_data
from seqgpt_webui.store.answer_json import ANSWERS_BY_QUESTION
from seqgpt_webui.store.database import Database, begin_migration, connect
from seqgpt_webui.store.examples import Example, Signature, changing_examples
from seqgpt_webui.store.job import SOURCE, read_header
from seqgpt_webui.store.keys import digest_of_file, key_of, key_of_blank
from seqgpt_webui.store.labels import Labels
from seqgpt_webui.store.project import Project, ProjectSettings

_TABLES_OF_4 = """
ALTER TABLE job ADD indexed INTEGER;
ALTER TABLE texts ADD key BLOB;
ALTER TABLE texts ADD is_blank INTEGER;
UPDATE texts SET key = key_of(text), is_blank = is_blank(text);
CREATE INDEX by_key ON texts (key);
UPDATE answers SET answer = with_ids(answer);
UPDATE learned SET result = with_ids(result);
DELETE FROM learned WHERE result = '{}';
DROP TABLE corrections;
DROP TABLE added_labels;
DROP TABLE certainties;
DROP TABLE findings;
CREATE TABLE asked_labels (question TEXT NOT NULL, name TEXT NOT NULL, label_id INTEGER NOT NULL);
CREATE TABLE scans (
    number INTEGER, page INTEGER, chars INTEGER, scanned BLOB, PRIMARY KEY (number, page)
);
CREATE TABLE waiting (text_id INTEGER PRIMARY KEY);
CREATE TABLE lesson (id INTEGER PRIMARY KEY CHECK (id = 1), npz BLOB NOT NULL);
CREATE TABLE findings (text_id INTEGER, question TEXT, field TEXT, value TEXT, copies INTEGER);
CREATE INDEX findings_by_text ON findings (text_id);
CREATE INDEX by_answer ON findings (question, field, value, text_id);
CREATE TABLE standings (
    text_id INTEGER PRIMARY KEY, confidence REAL NOT NULL, source TEXT NOT NULL,
    is_checked INTEGER NOT NULL, is_failed INTEGER NOT NULL
);
CREATE INDEX by_confidence ON standings (confidence);
CREATE INDEX by_source ON standings (source);
CREATE INDEX checked ON standings (text_id) WHERE is_checked;
CREATE INDEX failed ON standings (text_id) WHERE is_failed;
CREATE TABLE fingerprints (number INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL);
"""


def upgrade_to_4(folder: Path, projects: Path, unnamed: Path) -> None:
    """A job that has no project in `projects` gets the one at `unnamed`."""
    job = _Job3(folder)
    had_project = bool(job.spec.project) and (projects / job.spec.project).exists()
    if had_project:
        project = Project(projects / job.spec.project)
    elif unnamed.exists():
        project = Project(unnamed)
    else:
        project = Project.create(unnamed, ProjectSettings("", job.codebook, job.progress.owner))
    label_ids = _label_ids(job, project)
    _move_answers(job, project, label_ids, had_project=had_project)
    _rewrite(job, project, label_ids)


class _Job3:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spec, self.progress = read_header(self.folder)
        self.path = self.folder / schema.JOB_FILE
        self.file_digest = digest_of_file(self.folder / SOURCE)
        # With the labels that a review added.
        self.codebook = self.spec.codebook
        for question, label in self.select("SELECT * FROM added_labels ORDER BY rowid"):
            self.codebook = self.codebook.with_label(question, label)

    def select(self, query: str, *values: object) -> list[Any]:
        with connect(self.path) as database:
            return database.execute(query, values).fetchall()

    def blank_key(self, row: int) -> bytes:
        return key_of_blank(self.file_digest, self.spec.layout.sheet, row)

    def corrections(self) -> Iterator[Example]:
        """The oldest first. All rows with no text shared one, and each now gets its own."""
        query = """
            SELECT text_id, text, correction, at, author, answer FROM corrections
            JOIN texts ON texts.id = text_id JOIN answers USING (text_id) ORDER BY at
        """
        for text_id, text, correction, at, author, model in self.select(query):
            answers = {
                name: _with_rejected(AnswerData(**parts), json.loads(model).get(name, {}))
                for name, parts in json.loads(correction).items()
            }
            visitor = author or self.progress.owner
            signature = Signature(visitor, visitor[:8], at, self.folder.name)
            example = Example(text, answers, signatures=dict.fromkeys(answers, signature))
            if text.strip() and len(text) < MAX_TEXT_CHARS:
                yield example
                continue
            rows = [n for (n,) in self.select("SELECT number FROM rows WHERE text_id = ?", text_id)]
            for row in rows[:1] if text.strip() else rows:
                key = example.key if text.strip() else self.blank_key(row)
                yield replace(example, text="", key=key, place=f"{self.spec.file_name}:{row}")

    def remembered(self) -> Iterator[Example]:
        """The job's copies of what its project knew."""
        query = "SELECT text, result FROM learned JOIN texts ON texts.id = text_id"
        signature = Signature(self.progress.owner, self.progress.owner[:8], None)
        for text, result in self.select(f"{query} WHERE instr(result, '\"person\"')"):
            stored = ANSWERS_BY_QUESTION.validate_json(result)
            answers = {name: as_data(a) for name, a in stored.items() if a.source == "person"}
            if answers:
                yield Example(text, answers, signatures=dict.fromkeys(answers, signature))


def _with_rejected(data: AnswerData, model_answer: dict[str, Any]) -> AnswerData:
    rejected: dict[str, list[str]] = defaultdict(list)
    for span in model_answer.get("spans", ()):
        field, text = span["field"], span["text"]
        if text not in data.values.get(field, ()) and text not in rejected.get(field, ()):
            rejected[field].append(text)
    return replace(data, rejected=dict(rejected))


def _label_ids(job: _Job3, project: Project) -> dict[tuple[str, str], int]:
    """A label is what it was first renamed to after the job began. One that has gone is retired."""
    labels = [(q.name, name) for q in job.codebook.of_kind(Choice) for name in q.outcomes]
    renamed: dict[tuple[str, str], int] = {}
    for former in sorted(project.state.labels.merged, key=lambda label: label.merged_at or 0):
        if (former.merged_at or 0) > job.progress.created_at:
            renamed.setdefault((former.question, former.name), former.id)
    with project.changing() as change:
        for question, name in set(labels).difference(renamed):
            change.add_retired_labels({question: [name]})
    return {label: renamed.get(label) or project.state.labels.id_of(*label) for label in labels}


def _move_answers(
    job: _Job3, project: Project, label_ids: dict[tuple[str, str], int], *, had_project: bool
) -> None:
    given = [*job.corrections()] if had_project else [*job.remembered(), *job.corrections()]
    with changing_examples(project) as examples:
        for example in given:
            example = _in_todays_names(example, label_ids, examples.state.labels)
            kept = examples.with_key(example.key)
            if not had_project or not example.text:  # no project had an example without a text
                if not (kept and _latest(kept) > _latest(example)):
                    examples.add(example)
            elif kept:
                for question, signature in _signatures_for(kept, example).items():
                    examples.sign(kept, question, signature)


def _latest(example: Example) -> float:
    return max((signature.at or 0 for signature in example.signatures.values()), default=0)


def _in_todays_names(
    example: Example, label_ids: dict[tuple[str, str], int], labels: Labels
) -> Example:
    answers = {}
    for question, data in example.answers.items():
        ids = (label_ids[question, x] for x in data.labels if (question, x) in label_ids)
        answers[question] = replace(data, labels=list(dict.fromkeys(map(labels.name_of, ids))))
    return replace(example, answers=answers)


def _signatures_for(kept: Example, correction: Example) -> dict[str, Signature]:
    """For the project's answers that came from this correction, which alone has their time."""
    signatures = {}
    for question in kept.answers.keys() & correction.answers.keys():
        before, signature = kept.signatures[question], correction.signatures[question]
        is_same = kept.answers[question].says_the_same(correction.answers[question])
        if is_same and before.visitor == signature.visitor and before.job in ("", signature.job):
            signatures[question] = signature
    return signatures


def _rewrite(job: _Job3, project: Project, label_ids: dict[tuple[str, str], int]) -> None:
    def with_ids(stored: str) -> str:
        answers = {n: a for n, a in json.loads(stored).items() if a.get("source") != "person"}
        for name, answer in answers.items():
            if answer["kind"] == "classify":
                _put_ids(answer, {x: str(n) for (q, x), n in label_ids.items() if q == name})
        return json.dumps(answers, ensure_ascii=False)

    with connect(job.path) as database:
        database.create_function("key_of", 1, key_of)
        database.create_function("is_blank", 1, lambda text: not text.strip())
        database.create_function("with_ids", 1, with_ids)
        if not begin_migration(database, 4, _TABLES_OF_4):
            return
        _part_blank_texts(database, job)
        asked = [(q.name, x) for q in job.spec.codebook.of_kind(Choice) for x in q.outcomes]
        rows = [(*label, label_ids[label]) for label in asked]
        database.executemany("INSERT INTO asked_labels VALUES (?, ?, ?)", rows)
        if not job.progress.has_ended:
            database.execute(
                "INSERT INTO waiting SELECT id FROM texts "
                "WHERE id NOT IN (SELECT text_id FROM answers)"
            )
        database.execute(
            "UPDATE job SET spec = json_set(spec, '$.project', ?), progress = json_set(progress, "
            "'$.texts', (SELECT count(*) FROM texts), "
            "'$.texts_done', (SELECT count(*) FROM answers))",
            (project.id,),
        )


def _put_ids(answer: dict[str, Any], ids: dict[str, str]) -> None:
    answer["scores"] = {ids[label]: score for label, score in answer["scores"].items()}
    answer["labels"] = [ids[label] for label in answer["labels"]]
    answer["label"] = next(iter(answer["labels"]), None)


def _part_blank_texts(database: Database, job: _Job3) -> None:
    query = "SELECT number, text_id FROM rows JOIN texts ON texts.id = text_id WHERE is_blank"
    blank_rows = database.execute(query).fetchall()
    for number, shared_id in blank_rows:
        copying = "INSERT INTO texts SELECT NULL, text, ?, 1 FROM texts WHERE id = ?"
        text_id = database.execute(copying, (job.blank_key(number), shared_id)).lastrowid
        copying = "INSERT INTO answers SELECT ?, answer FROM answers WHERE text_id = ?"
        database.execute(copying, (text_id, shared_id))
        database.execute("UPDATE rows SET text_id = ? WHERE number = ?", (text_id, number))
    for shared_id in {shared_id for _, shared_id in blank_rows}:
        database.execute("DELETE FROM texts WHERE id = ?", (shared_id,))
        for table in ("answers", "learned", "vectors"):
            database.execute(f"DELETE FROM {table} WHERE text_id = ?", (shared_id,))
