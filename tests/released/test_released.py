"""What a release stored still opens whole, and what it offered is still there."""

import csv
import io
import json
import re
import sqlite3
import tarfile
from pathlib import Path

import pytest

from seqgpt import Codebook
from seqgpt_supervisor import audit
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings_file import stored_settings
from seqgpt_webui.diagnostics.history import History
from seqgpt_webui.diagnostics.sessions import Sessions
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.jobs.export import export
from seqgpt_webui.jobs.summary import summarize
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.checking import confidences
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.migrations.label_sets import upgrade_label_sets
from seqgpt_webui.store.opening import open_job
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.repeats import find_repeats
from seqgpt_webui.workspace.visitors import Visitor
from tests.released import make, projects
from tests.released.surface import surface
from tests.support.jobs import wait_for_state
from tests.support.store import answers_of

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
# No user doc showed it, and CHANGELOG.md says what takes its place.
WITHDRAWN = re.compile(r"route GET /v1/jobs/\{job_id\}/review gives 200 \.answer(\.|$)")
# 109314a showed these wrongly. `test_what_109314a_showed_wrongly_is_right_now` has their values.
MENDED_JOBS, MENDED_PROJECTS = ("first week", "mended"), ("shop", "mended")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def home(release, tmp_path):
    with tarfile.open(release / "home.tar.xz") as archive:
        archive.extractall(tmp_path / "home", filter="data")
    return tmp_path / "home"


@pytest.fixture
def answered(home):
    return json.loads((home / "answered.json").read_text())


@pytest.fixture
def started(home, own_service, tmp_path):
    """Today's service on what the release stored, as the visitor who stored it."""
    own_service.env |= {"SEQGPT_MODEL": make.MODEL}
    own_service.env["HF_HUB_CACHE"] = make.hub_with_the_tiny_model(tmp_path / "hub")
    own_service.http.headers.update(make.KEY)
    return own_service.up("--open-access")  # which its --allowed-hosts now needs


def opened(home, job_id):
    return open_job(home / "jobs" / job_id, home / "projects")


def only_of(commit):
    return pytest.mark.parametrize("release", [Path(__file__).parent / commit], ids=[commit])


def is_within(old, new):
    """Keys may have been added, and nothing else. A stamp only has to change with its subject."""
    if isinstance(old, dict):
        kept = old.keys() - {"stamp", "answer"}
        return all(key in new and is_within(old[key], new[key]) for key in kept)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return new == (pytest.approx(old, abs=1e-6) if isinstance(old, float) else old)


def without_confidences(text, output):
    """For several labels a row, 06dee1e gave the best label's confidence, which was wrong.

    Both releases gave a corrected row the model's spans.
    """
    rows = (
        csv.DictReader(io.StringIO(text)) if output == "csv" else map(json.loads, text.splitlines())
    )
    rows = [
        {k: v for k, v in row.items() if "confidence" not in k and k != "certainty"} for row in rows
    ]
    return [row | {"spans": None} if row["source"] == "person" else row for row in rows]


def test_every_public_name_flag_and_route_is_still_there(release):
    offered = (release / "surface.txt").read_text().splitlines()
    assert len(offered) > 500
    assert [line for line in set(offered).difference(surface()) if not WITHDRAWN.match(line)] == []


@pytest.mark.parametrize("name", ["finished", "paused", "learned", "several"])
def test_a_stored_job_gives_the_same_files(home, answered, name):
    folder = home / "jobs" / answered["jobs"][name]
    for output in ("csv", "jsonl"):  # it is migrated for the first, and opened as it is after that
        export(Index(opened(home, folder.name)), output, home / "out")
        released = answered["views"][f"/v1/jobs/{folder.name}/download?format={output}"]
        if name == "several":
            assert without_confidences(
                (home / "out").read_bytes().decode(), output
            ) == without_confidences(released, output)
        else:
            assert (home / "out").read_bytes().decode() == released


def test_a_stored_row_with_several_labels_is_as_sure_as_its_least_sure_decision(home, answered):
    job = opened(home, answered["jobs"]["several"])
    rows = [answers for answers in answers_of(job) if answers.model["label"].answered]
    for own in (answers.model["label"] for answers in rows):
        assert own.confidence == min(p if x in own.labels else 1 - p for x, p in own.scores.items())
    assert [stored for stored, _ in confidences(Index(job))] == pytest.approx(
        [a.confidence for a in rows]
    )


@only_of("06dee1e")
def test_stored_label_sets_become_projects(home):
    for _ in range(2):
        upgrade_label_sets(home / "label-sets.sqlite3", home / "projects")
    (about,) = (Project(folder).settings for folder in (home / "projects").iterdir())
    assert (about.name, about.owner) == ("Tickets", Visitor.with_key(*make.KEY.values()).id)
    assert about.codebook == Codebook.from_form(
        {"labels": ["billing", "food, drink"], "fields": "城市"}
    )


def test_stored_counts_settings_and_actions_open(home, answered):
    summary = summarize(Index(opened(home, answered["jobs"]["several"])), 5)
    assert dict(*summary.labels.values())["体育"] == 1
    assert ("NYC", 1) in summary.fields["城市"]
    settings = stored_settings(Home(home))
    assert (settings.max_queue, len(settings.public_addresses)) == (32, 2)
    entries = audit.recent(Home(home), 5)
    assert len(entries) == len(Home(home).log("audit").read_text().splitlines())
    for entry in entries:
        assert entry.outcome.isascii() > in_words(entry.outcome, "zh").isascii()


def test_the_service_answers_for_stored_jobs_as_it_did_and_goes_on_with_them(
    home, answered, started, tmp_path
):
    service = started
    changed = [f"/v1/jobs/{answered['jobs']['several']}/review"]
    if "projects" in answered:
        changed += [f"/v1/jobs/{answered['jobs'][name]}" for name in MENDED_JOBS]
        changed += [
            f"/v1/projects/{answered['projects'][name]}/{view}"
            for name in MENDED_PROJECTS
            for view in ("rows", "trends")
        ]
    for path, released in answered["views"].items():
        if "download" not in path and not path.startswith(tuple(changed)):
            view = json.loads(released.replace("a probability of", "a confidence of"))
            assert is_within(view, service.http.get(path).json()), path

    # The tiny model has been trained again since, so these are its weights now.
    weights = service.http.get("/v1/diagnostics").json()["model"]["fingerprint"]
    paused = [job for name, job in answered["jobs"].items() if name.startswith("paused")]
    for folder in (*(home / "jobs" / job for job in paused), *(home / "runs").glob("*/")):
        with sqlite3.connect(folder / "job.sqlite3") as database:
            change = "UPDATE job SET progress = json_set(progress, '$.model_identity', ?)"
            database.execute(change, (f"{make.MODEL} ({weights})",))
    service.run("restart", "--web")
    for job in paused:
        service.post(f"/v1/jobs/{job}/resume")
        assert wait_for_state(service, {"id": job}, "done")["rows_done"] == 150

    (source := tmp_path / "rows.csv").write_bytes(make.slow_rows())
    said = service.run("run", source, *make.RUN, "--out", tmp_path / "out.csv").stderr
    assert "Going on after" in said
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert [row["id"] for row in rows if row["label"]] == list(map(str, range(150)))


@only_of("109314a")
def test_stored_projects_keep_their_downloads_members_link_and_export(answered, started):
    for name in ("second week", "learned rows", "documents", "paused in a project"):
        for output in ("csv",) if name == "documents" else ("csv", "jsonl"):
            path = f"/v1/jobs/{answered['jobs'][name]}/download?format={output}"
            assert started.http.get(path).text == answered["views"][path], path

    shop, newcomer = f"/v1/projects/{answered['projects']['shop']}", {"X-Visitor-Key": "newcomer"}
    assert started.http.get(shop, headers=projects.COLLEAGUE).json()["examples"] == 3
    assert started.http.get(shop, headers=newcomer).status_code == 404
    started.http.post(f"{shop}/members", json={"secret": answered["secret"]}, headers=newcomer)
    assert started.http.get(shop, headers=newcomer).json()["members"] == 2
    assert started.http.delete(shop, headers=projects.COLLEAGUE).status_code == 403

    copy = started.http.post("/v1/projects", content=answered["exported"]).json()
    assert (copy["name"], copy["examples"]) == ("zoo", len(projects.SEEN))
    text = projects.SEEN[0]  # its job has x1, and its example was mended later
    reply = started.post("/v1/analyze", project=answered["projects"]["mended"], text=text).json()
    assert reply["results"][0]["answers"]["label"]["label"] == "x2"


@only_of("109314a")
def test_what_109314a_showed_wrongly_is_right_now(home, answered):
    def downloaded(name):
        export(Index(opened(home, answered["jobs"][name])), "jsonl", home / "out")
        return [json.loads(line) for line in (home / "out").read_text().splitlines()]

    assert [
        (row["label"], row["model_label"], row["source"]) for row in downloaded("first week")
    ] == [
        ("games", "games", "person"),
        ("business", "business", "person"),
        ("business", "business", "model"),
        ("business", "business", "person"),
    ]
    assert downloaded("mended")[0]["label"] == "x2"  # the later of its two answers
    spans = downloaded("documents")[1]["spans"]
    assert [(span["text"], span["page"]) for span in spans] == [("Oslo", 2), ("12", 2)]
    weeks = [opened(home, answered["jobs"][name]) for name in ("first week", "second week")]
    found = trends(Scope.of_project(weeks[0].project, weeks, find_repeats(weeks)), Split())
    assert (found.groups[0].rows, found.repeats) == (5, 1)


@only_of("109314a")
def test_the_stored_history_and_sign_outs_open(home, caplog):
    stored = json.loads((home / "history.json").read_text())
    history = History(Home(home))
    assert (history._verdict, len(history.minutes)) == (stored["verdict"], len(stored["minutes"]))
    assert not caplog.records
    (ended,) = json.loads((home / "signed-out.json").read_text())["sessions"]
    assert Sessions(Home(home), "token")._ended == {ended}
