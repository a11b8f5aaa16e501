"""What a release stored still opens whole, and what it offered is still there."""

import csv
import io
import json
import sqlite3
import tarfile
from pathlib import Path

import pytest

from seqgpt import Codebook
from seqgpt.wording.phrase import in_words
from seqgpt_supervisor import audit
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.history import History
from seqgpt_webui.diagnostics.sessions import Sessions
from seqgpt_webui.jobs.export import export
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.manager import Visitor
from seqgpt_webui.jobs.revisions import Revisions
from seqgpt_webui.jobs.summary import summarize
from seqgpt_webui.projects.exchange import migrate_label_sets
from seqgpt_webui.projects.project import Project
from tests.released import make, projects
from tests.released.surface import surface
from tests.support.jobs import wait_for_state

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))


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
    return own_service.up()


def only_of(commit):
    return pytest.mark.parametrize("release", [Path(__file__).parent / commit], ids=[commit])


def is_within(old, new):
    """Keys may have been added, and nothing else."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return new == (pytest.approx(old, abs=1e-6) if isinstance(old, float) else old)


def without_confidences(text, output):
    """For several labels a row, 06dee1e gave the best label's, which was wrong."""
    rows = (
        csv.DictReader(io.StringIO(text)) if output == "csv" else map(json.loads, text.splitlines())
    )
    return [
        {k: v for k, v in row.items() if "confidence" not in k and k != "certainty"} for row in rows
    ]


def test_every_public_name_flag_and_route_is_still_there(release):
    offered = (release / "surface.txt").read_text().splitlines()
    assert len(offered) > 500
    assert sorted(set(offered).difference(surface())) == []


@pytest.mark.parametrize("name", ["finished", "paused", "learned", "several"])
def test_a_stored_job_gives_the_same_files(home, answered, name):
    folder = home / "jobs" / answered["jobs"][name]
    for output in ("csv", "jsonl"):  # it is migrated for the first, and opened as it is after that
        export(Job(folder), output, home / "out")
        released = answered["views"][f"/v1/jobs/{folder.name}/download?format={output}"]
        if name == "several":
            assert without_confidences(
                (home / "out").read_bytes().decode(), output
            ) == without_confidences(released, output)
        else:
            assert (home / "out").read_bytes().decode() == released


def test_a_stored_row_with_several_labels_is_as_sure_as_its_least_sure_decision(home, answered):
    job = Job(home / "jobs" / answered["jobs"]["several"])
    rows = [answers for answers in job.answers() if answers.model["label"].answered]
    for own in (answers.model["label"] for answers in rows):
        assert own.confidence == min(p if x in own.labels else 1 - p for x, p in own.scores.items())
    assert [stored for stored, _ in Revisions(job).confidences()] == pytest.approx(
        [a.confidence for a in rows]
    )


@only_of("06dee1e")
def test_stored_label_sets_become_projects(home):
    for _ in range(2):
        migrate_label_sets(home / "label-sets.sqlite3", home / "projects")
    (about,) = (Project(folder).about for folder in (home / "projects").iterdir())
    assert (about.name, about.owner) == ("Tickets", Visitor(*make.KEY.values()).owner)
    assert about.codebook == Codebook.from_form(
        {"labels": ["billing", "food, drink"], "fields": "城市"}
    )


def test_stored_counts_settings_and_actions_open(home, answered):
    summary = summarize(Job(home / "jobs" / answered["jobs"]["several"]), 5)
    assert dict(*summary.labels.values())["体育"] == 1
    assert ("NYC", 1) in summary.fields["城市"]
    settings = Settings.stored(Home(home))
    assert (settings.max_queue, len(settings.public_addresses)) == (32, 2)
    entries = audit.recent(Home(home), 5)
    assert len(entries) == len(Home(home).log("audit").read_text().splitlines())
    for entry in entries:
        assert entry.outcome.isascii() > in_words(entry.outcome, "zh").isascii()


def test_the_service_answers_for_stored_jobs_as_it_did_and_goes_on_with_them(
    home, answered, started, tmp_path
):
    service = started
    for path, released in answered["views"].items():
        if "download" not in path and not path.startswith(
            f"/v1/jobs/{answered['jobs']['several']}/review"
        ):
            view = json.loads(released.replace("a probability of", "a confidence of"))
            view.pop("stamp", None)  # a codebook's, which only has to change when that does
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
    for name in ("first week", "second week", "learned rows", "documents", "paused in a project"):
        for output in ("csv", "jsonl"):
            path = f"/v1/jobs/{answered['jobs'][name]}/download?format={output}"
            assert started.http.get(path).text == answered["views"][path], path

    shop, newcomer = f"/v1/projects/{answered['projects']['shop']}", {"X-Visitor-Key": "newcomer"}
    assert started.http.get(shop, headers=projects.COLLEAGUE).json()["examples"] == 3
    assert started.http.get(shop, headers=newcomer).status_code == 404
    started.http.post(f"{shop}/members", json={"secret": answered["secret"]}, headers=newcomer)
    assert started.http.get(shop, headers=newcomer).json()["members"] == 2

    copy = started.http.post("/v1/projects", content=answered["exported"]).json()
    assert (copy["name"], copy["examples"]) == ("zoo", len(projects.SEEN))
    text = projects.SEEN[0]  # its job has x1, and its example was mended later
    reply = started.post("/v1/analyze", project=answered["projects"]["mended"], text=text).json()
    assert reply["results"][0]["answers"]["label"]["label"] == "x2"


@only_of("109314a")
def test_the_stored_history_and_sign_outs_open(home, caplog):
    stored = json.loads((home / "history.json").read_text())
    history = History(Home(home))
    assert (history._verdict, len(history.minutes)) == (stored["verdict"], len(stored["minutes"]))
    assert not caplog.records
    (ended,) = json.loads((home / "signed-out.json").read_text())["sessions"]
    assert Sessions(Home(home), "token")._ended == {ended}
