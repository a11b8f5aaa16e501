"""The tables of today's two databases. `migrations` brings older ones to the same."""

PROJECT_FILE, PROJECT_VERSION = "project.sqlite3", 2
PROJECT = """
-- `edition` counts the changes to settings, labels, links and members. `revision` counts those
-- that can change a best answer or a lesson. `gains` are the last lesson's.
CREATE TABLE project (
    settings TEXT NOT NULL, edition INTEGER NOT NULL, revision INTEGER NOT NULL, gains TEXT
);
-- One that the codebook does not name is retired. A former name is a row that was merged into its
-- label.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT, question TEXT NOT NULL, name TEXT NOT NULL,
    merged_into INTEGER, merged_at REAL
);
-- Where no text could be read, `text` is empty and `place` says which row or document is meant.
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE NOT NULL, text TEXT NOT NULL,
    place TEXT NOT NULL, bytes INTEGER NOT NULL
);
CREATE INDEX by_size ON examples (place, bytes);
-- A person's, by label id. The latest for a question stands, and taking it back uncovers the last.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, example_id INTEGER NOT NULL, question TEXT NOT NULL,
    answer TEXT NOT NULL, visitor TEXT NOT NULL, visitor_name TEXT NOT NULL, at REAL,
    job TEXT NOT NULL
);
CREATE INDEX by_example ON answers (example_id);
CREATE INDEX by_job ON answers (job, visitor);
-- The revision at which each example last changed or went. A job's index catches up by it.
CREATE TABLE changes (key BLOB PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX by_revision ON changes (revision);
CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL, role TEXT NOT NULL, made_at REAL
);
CREATE TABLE members (
    visitor TEXT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL, link_id INTEGER NOT NULL,
    UNIQUE (visitor, link_id)
);
-- What the encoder or the model made of an example's text, which can be computed again.
CREATE TABLE computed (key BLOB, source TEXT, float16 BLOB, PRIMARY KEY (key, source))
"""

JOB_FILE, JOB_VERSION = "job.sqlite3", 5
JOB = """
-- `indexed` is the project's revision that the index below has caught up with.
CREATE TABLE job (spec TEXT NOT NULL, progress TEXT NOT NULL, indexed INTEGER);
-- The id of each label that the model is asked about, by its name in the spec.
CREATE TABLE asked_labels (question TEXT NOT NULL, name TEXT NOT NULL, label_id INTEGER NOT NULL);
-- Each distinct text once, with the key of its example. Every blank one stands alone.
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL, key BLOB, is_blank INTEGER);
CREATE INDEX by_key ON texts (key);
CREATE TABLE rows (number INTEGER PRIMARY KEY, text_id INTEGER NOT NULL);
CREATE INDEX rows_by_text ON rows (text_id);
-- The scanned pages that have been read, until all have and their text is in the job's file.
CREATE TABLE scans (
    number INTEGER, page INTEGER, chars INTEGER, scanned BLOB, PRIMARY KEY (number, page)
);
-- The texts that are still to be answered.
CREATE TABLE waiting (text_id INTEGER PRIMARY KEY);
-- The model's and the learner's, by label id.
CREATE TABLE answers (text_id INTEGER PRIMARY KEY, answer TEXT NOT NULL);
CREATE TABLE learned (text_id INTEGER PRIMARY KEY, result TEXT NOT NULL);
-- The lesson that the job began with, until it ends.
CREATE TABLE lesson (id INTEGER PRIMARY KEY CHECK (id = 1), npz BLOB NOT NULL);
-- Rows in a random order that is drawn once.
CREATE TABLE sample (position INTEGER PRIMARY KEY, number INTEGER NOT NULL);

-- The index of best answers. A NULL field goes with a label's id, or with '' for no label.
-- A label's sentiment is a further row, with the polarity as its field.
CREATE TABLE findings (text_id INTEGER, question TEXT, field TEXT, value TEXT, copies INTEGER);
CREATE INDEX findings_by_text ON findings (text_id);
CREATE INDEX by_answer ON findings (question, field, value, text_id);
-- `sureness` orders the rows. It is their confidence only where they have one.
CREATE TABLE standings (
    text_id INTEGER PRIMARY KEY, sureness REAL NOT NULL, source TEXT NOT NULL,
    is_checked INTEGER NOT NULL, is_failed INTEGER NOT NULL,
    has_confidence INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX by_confidence ON standings (sureness);
CREATE INDEX by_source ON standings (source);
CREATE INDEX checked ON standings (text_id) WHERE is_checked;
CREATE INDEX failed ON standings (text_id) WHERE is_failed;

-- Computed when first needed.
CREATE TABLE vectors (text_id INTEGER PRIMARY KEY, encoder TEXT, float16 BLOB);
CREATE TABLE fingerprints (number INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL);
CREATE TABLE splits (key TEXT PRIMARY KEY);
CREATE TABLE groups (split, number, name, PRIMARY KEY (split, number)) WITHOUT ROWID;
CREATE INDEX by_group ON groups (split, name)
"""
