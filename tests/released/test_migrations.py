"""Migrations end where a new database begins, lose nothing, and can be killed at any point."""

import itertools
import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from seqgpt_webui.jobs.export import export
from seqgpt_webui.store import schema
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.database import create
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.opening import open_job
from seqgpt_webui.workspace.registry import Registry
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.visitors import Visitor
from tests.released import make
from tests.support.store import answers_of, examples_of, failed_rows

OWNER = Visitor.with_key(*make.KEY.values())


def unpack(commit, home, only=None):
    """Gives the folders of its jobs, by their names."""
    with tarfile.open(Path(__file__).parent / commit / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    named = json.loads((home / "answered.json").read_text())["jobs"]
    for name in named.keys() - set(only or named):
        shutil.rmtree(home / "jobs" / named.pop(name))
    return {name: home / "jobs" / job_id for name, job_id in named.items()}


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def opened(folder):
    return open_job(folder, folder.parent.with_name("projects"))


def shape_of(path):
    query = """
        SELECT thing.name, ifnull(of_table.name, of_index.name) FROM sqlite_master AS thing
        LEFT JOIN pragma_table_info(thing.name) AS of_table
        LEFT JOIN pragma_index_info(thing.name) AS of_index ON thing.type = 'index'
        WHERE thing.name NOT LIKE 'sqlite_%' ORDER BY 1, of_table.cid, of_index.seqno
    """
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall(), database.execute(
            "PRAGMA user_version"
        ).fetchone()


@pytest.mark.parametrize("commit", ["06dee1e", "109314a"])
def test_a_migrated_database_has_the_tables_of_a_new_one(tmp_path, commit):
    create(tmp_path / schema.JOB_FILE, schema.JOB, schema.JOB_VERSION)
    create(tmp_path / schema.PROJECT_FILE, schema.PROJECT, schema.PROJECT_VERSION)
    unpack(commit, tmp_path / "home")
    Registry(tmp_path / "home").load()
    paths = [*tmp_path.glob("home/jobs/*/*.sqlite3"), *tmp_path.glob("home/projects/*/*.sqlite3")]
    assert len(paths) > 8
    for path in paths:
        assert shape_of(path) == shape_of(tmp_path / path.name)


def test_a_migrated_correction_can_be_taken_back_by_whoever_gave_it(tmp_path):
    job = opened(unpack("109314a", tmp_path)["first week"])
    review = Review(job, OWNER)
    assert review.last_checked().number == 5
    review.take_back(5)
    assert [answers.source for answers in answers_of(job)] == ["person", "person", "model", "model"]


def test_an_example_that_was_deleted_later_stays_deleted(tmp_path):
    folders = unpack("109314a", tmp_path)
    for path in tmp_path.glob("projects/*/project.sqlite3"):
        change(path, "DELETE FROM examples WHERE text = 'We tasted the wine'")
    reviewed, remembered = opened(folders["first week"]), opened(folders["second week"])
    assert answers_of(reviewed)[3].source == "model"
    assert failed_rows(remembered) == 1  # the model was never asked, and now it can be


def test_an_answer_that_a_rename_left_behind_has_the_new_name(tmp_path):
    folders = unpack("109314a", tmp_path)
    for path in tmp_path.glob("projects/*/project.sqlite3"):
        change(path, "UPDATE examples SET answers = replace(answers, 'games', 'sports')")
    assert answers_of(opened(folders["first week"]))[0].person["label"].labels == ["games"]


def test_of_two_jobs_answers_for_one_unread_document_the_later_stands(tmp_path):
    later = unpack("109314a", tmp_path)["documents"]
    earlier = shutil.copytree(later, later.with_name("earlier"))
    for folder, city, at in ((later, "Lima", 2), (earlier, "Rome", 1)):
        correction = json.dumps({"facts": {"values": {"city": [city]}}})
        adding = f"INSERT INTO corrections VALUES (3, '{correction}', {at}, NULL)"
        change(folder / schema.JOB_FILE, adding)
        job = opened(folder)
    assert answers_of(job)[2].person["facts"].values("city") == ["Lima"]


def test_a_job_whose_project_has_gone_keeps_all_that_people_said(tmp_path):
    folders = unpack("109314a", tmp_path)
    shutil.rmtree(tmp_path / "projects")
    assert len(examples_of(opened(folders["first week"]).project)) == 3
    assert answers_of(opened(folders["second week"]))[0].source == "person"


def test_rows_that_shared_an_empty_text_each_keep_its_correction_and_then_differ(tmp_path):
    folder = unpack("109314a", tmp_path)["documents"]
    with (folder / "source").open("a") as table:
        table.write('{"seqgpt_document": 1, "file": "more.pdf", "text": "", "note": ""}\n')
    correction = json.dumps({"facts": {"values": {"city": ["Rome"]}}})
    change(
        folder / schema.JOB_FILE,
        "INSERT INTO rows VALUES (4, 3);"
        f"INSERT INTO corrections VALUES (3, '{correction}', 1, NULL)",
    )

    def cities():
        return [answers.person["facts"].values("city") for answers in answers_of(job)[2:]]

    job = opened(folder)
    assert cities() == [["Rome"], ["Rome"]]
    given = {"facts": AnswerData(values={"city": ["Lima"]}), "homes": AnswerData()}
    Review(job, OWNER).record(4, given)
    assert cities() == [["Rome"], ["Lima"]]


def all_that_is_shown(home):
    (registry := Registry(home)).load()
    shown = {}
    for job in registry.jobs.values():
        export(Index(job), "jsonl", home / "out")
        shown[job.id] = (job.project.id, job.progress, (home / "out").read_text())
    for project in registry.projects.values():
        examples = [(e.id, e.text, e.answers, e.signatures) for e in examples_of(project)]
        shown[project.id] = (project.settings, project.state.links, project.state.members, examples)
    return shown


def load_until_killed(home, commits):
    """In a process that dies just before that many commits, or just after. Says whether it did."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 9
    connect, left = sqlite3.connect, itertools.count(commits, -0.5)

    def dying(*arguments, **options):
        database, has_written = connect(*arguments, **options), []

        def trace(statement):
            word = statement.split()[0].rstrip(";")
            is_commit = word == "COMMIT" and has_written
            if (is_commit or pending) and next(left) <= 0:
                os._exit(9)
            pending[:] = [word] if is_commit else []
            if word not in ("BEGIN", "SELECT", "PRAGMA", "COMMIT"):
                has_written.append(word)

        database.set_trace_callback(trace)
        return database

    pending, sqlite3.connect = [], dying
    try:
        Registry(home).load()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.long
@pytest.mark.parametrize(
    ("commit", "jobs"),
    [("06dee1e", ["several"]), ("109314a", ["several", "first week", "documents", "mended"])],
)
def test_a_kill_at_any_commit_of_the_migration_changes_nothing(tmp_path, commit, jobs):
    unpack(commit, stored := tmp_path / "stored", jobs)
    due = all_that_is_shown(shutil.copytree(stored, tmp_path / "undisturbed"))
    for kills in itertools.count():
        home = shutil.copytree(stored, tmp_path / str(kills))
        if not load_until_killed(home, kills / 2):
            break
        assert all_that_is_shown(home) == due, kills
        shutil.rmtree(home)
    assert kills > 10
