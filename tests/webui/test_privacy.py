"""What other users of the machine can read, and what one visitor can learn of another."""

import json
import os
import stat
from pathlib import Path

import httpx
import pytest

from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WEB, WORKER
from tests.support.jobs import TRUTH, create, downloaded, wait_for_state


@pytest.fixture
def open_home(tmp_path):
    """It exists already, and the user has the usual umask."""
    before = os.umask(0o022)
    (home := tmp_path / "home").mkdir(0o755)
    yield home
    os.umask(before)


def with_any_mode_for_others(paths):
    return [path for path in paths if path.lstat().st_mode & 0o077]


def umask(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1], 8) for line in lines if line.startswith("Umask:"))


def test_what_a_release_or_a_backup_left_open_is_closed_and_nothing_else(open_home):
    for name in ("logs", "jobs", "projects", "runs", "uploads", "tmp", "photos"):
        (open_home / name).mkdir()
    for name in ("admin.token", "settings.json", "history.json", "label-sets.sqlite3"):
        (open_home / name).write_text("secret")
    Home(open_home).create()
    assert with_any_mode_for_others(open_home.iterdir()) == [open_home / "photos"]
    assert stat.S_IMODE(open_home.stat().st_mode) == 0o755


def test_the_service_writes_privately_but_downloads_models_as_its_user_would(service):
    web = service.process(WEB)
    assert (umask(web), umask(web.parent())) == (0o077, 0o077)
    os.umask(users := os.umask(0o077))
    assert umask(service.process(WORKER)) == users


@pytest.mark.slow
def test_nothing_of_the_services_is_open_to_others(open_home, own_service):
    service = own_service.up("--access-key", "open sesame")
    service.http.headers.update(service.admin)
    job = create(service, b"text\nI love it").json()
    wait_for_state(service, job, "done")
    assert downloaded(service, job)
    assert service.http.post("/gradio_api/upload", files={"files": ("a.csv", b"text")}).is_success
    assert service.http.get("/v1/admin/report").is_success
    # The model's socket is in a private folder, and is made under the user's own umask.
    stored = [path for path in open_home.rglob("*") if not path.is_socket()]
    assert {"job.sqlite3", "project.sqlite3", "a.csv", "audit.log"} <= {p.name for p in stored}
    assert with_any_mode_for_others(stored) == []
    service.run("down")
    assert with_any_mode_for_others(open_home.iterdir()) == []


@pytest.mark.slow
def test_commands_keep_texts_in_private_folders(open_home, own_service, tmp_path):
    rows = "".join(f"{text},{label}\n" for text, label in TRUTH.items())
    (known := tmp_path / "known.csv").write_text(f"text,label\n{rows}")
    question = {"name": "label", "kind": "choice", "labels": ["x1", "x2"]}
    (book := tmp_path / "book.json").write_text(json.dumps({"version": 1, "questions": [question]}))
    learnt = own_service.run("learn", known, "--codebook", book, "--column", "text")
    assert learnt.returncode == 0, learnt.stderr
    (project,) = (open_home / "projects").iterdir()
    for words in (
        ["run", known, "--column", "text", "--project", project.name, "--out", tmp_path / "o.csv"],
        ["report", project.name, "--out", tmp_path / "report.html"],
    ):
        done = own_service.run(*words)
        assert done.returncode == 0, done.stderr
    own_service.run("doctor")
    assert list(open_home.glob("jobs/*/job.sqlite3"))
    assert with_any_mode_for_others(open_home.iterdir()) == []
    # A result is the user's own file, which they may be writing to a team's folder.
    assert stat.S_IMODE((tmp_path / "o.csv").stat().st_mode) == 0o644


def test_a_reply_does_not_tell_that_somebody_else_has_sent_the_text(service):
    def seems_known(key):
        body = {"text": "I am leaving the firm in May", "labels": "positive,negative"}
        headers = {"X-Visitor-Key": key} if key else {}
        reply = httpx.post(
            f"{service.url}/v1/classify", json=body, headers=headers, trust_env=False
        ).json()
        return reply["results"][0]["cached"] or not reply["timing_ms"]["generate"]

    # All come from one address, as they would through a proxy.
    assert [seems_known(key) for key in ("ann", "bob", None, None)] == [False] * 4
    assert seems_known("ann")
