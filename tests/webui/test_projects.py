"""Projects in the real service, with the real encoder. The tiny model only guesses here."""

import asyncio
import csv
import json
import subprocess
import sys
from contextlib import closing

import httpx
import pandas
import pytest

import seqgpt
from seqgpt.codebook.questions import Choice
from seqgpt_supervisor.rpc import WEB
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.gateway import Gateway
from seqgpt_webui.learning.advice import alike_labels
from tests.support.jobs import TRUTH, downloaded, wait_for_state

BOOK = {"questions": [{"name": "label", "kind": "choice", "labels": ["x1", "x2"]}]}
SEEN, UNSEEN = list(TRUTH)[:64], list(TRUTH)[64:]


def example(text, label=None):
    return {"text": text, "answers": {"label": {"labels": [label or TRUTH[text]]}}}


def new_project(service, texts=(), book=BOOK):
    made = service.post(
        "/v1/projects", name="Zoo", codebook=book, examples=list(map(example, texts))
    )
    assert made.status_code == 201, made.text
    return made.json()["id"]


def answers(service, project, texts):
    results = service.post("/v1/analyze", project=project, texts=texts).json()["results"]
    return [own["answers"]["label"] for own in results]


def run(service, project, texts):
    file = ("week.csv", "\n".join(["text", *texts]))
    job = service.http.post("/v1/jobs", files={"file": file}, data={"project": project}).json()
    return wait_for_state(service, job, "done")


def correct(http, job, row, label, **more):
    return http.put(f"/v1/jobs/{job['id']}/review/{row}", json={"labels": [label], **more})


def examples(service, project, **query):
    found = service.http.get(f"/v1/projects/{project}/examples", params=query).json()["examples"]
    return {own["text"]: own for own in found}


@pytest.fixture
def stranger(service):
    with httpx.Client(
        base_url=service.url, headers={"X-Visitor-Key": "other"}, trust_env=False
    ) as own:
        yield own


def test_it_learns_remembers_skips_and_gives_the_same_answers_after_an_export(service, tmp_path):
    project = new_project(service, SEEN)
    (gain,) = service.post(f"/v1/projects/{project}/learn").json()["gains"]
    assert gain["before"] < 0.7 < 0.9 < gain["after"]
    learned = answers(service, project, UNSEEN)
    assert [(a["label"], a["source"]) for a in learned] == [(TRUTH[t], "learned") for t in UNSEEN]
    known, blank = answers(service, project, [f" {SEEN[0]}\n", ""])
    assert (known["label"], known["source"], blank["answered"]) == ("x1", "person", False)

    job = run(service, project, [*SEEN[:3], *UNSEEN])
    assert (job["rows_remembered"], job["rows_skipped"] > 8) == (3, True)
    rows = downloaded(service, job)
    assert [(r["label"], r["source"]) for r in rows] == [
        (TRUTH[r["text"]], "person" if r["text"] in SEEN else "learned") for r in rows
    ]
    waiting = service.http.get(f"/v1/jobs/{job['id']}/review?order=teaching").json()["rows"]
    assert sorted(row["text"] for row in waiting) == sorted(UNSEEN)

    (file := tmp_path / "zoo.json").write_bytes(
        service.http.get(f"/v1/projects/{project}/export").content
    )
    copy = service.post("/v1/projects", **json.loads(file.read_text())).json()["id"]
    for ours, theirs in zip(learned, answers(service, copy, UNSEEN), strict=True):
        assert theirs["scores"] == pytest.approx(ours["scores"], abs=5e-3)
    (source := tmp_path / "a.csv").write_text("\n".join(["text", *UNSEEN]))
    service.run("run", source, "--project", file, "--out", out := tmp_path / "out.csv")
    assert [r["label"] for r in csv.DictReader(out.open())] == [TRUTH[t] for t in UNSEEN]

    service.http.patch(f"/v1/projects/{project}", json={"learns": False})
    assert [a["source"] for a in answers(service, project, [SEEN[0], UNSEEN[0]])] == [
        "person",
        "model",
    ]


def test_a_review_adds_to_it_and_labels_can_change_without_losing_a_correction(service):
    project = new_project(service)
    address, job = f"/v1/projects/{project}", run(service, project, SEEN[:4])
    for row, label in ((2, "x1"), (3, "x2"), (4, "x2")):
        assert correct(service.http, job, row, label).status_code == 204
    service.http.delete(f"/v1/jobs/{job['id']}/review/4")
    service.post(f"{address}/labels", question="label", label="animal", in_place_of="x1")
    correct(service.http, job, 4, "x1")  # its former name will do
    service.post(f"{address}/labels", question="label", label="spare")
    service.post(f"{address}/labels", question="label", label="spare", in_place_of="x2")
    again = wait_for_state(service, service.post(f"/v1/jobs/{job['id']}/again").json(), "done")
    assert again["labels"] == ["animal", "spare"]
    assert [r["label"] for r in downloaded(service, again) if r["source"] == "person"] == [
        "animal",
        "spare",
        "animal",
    ]
    assert service.http.get(f"{address}/rows").json()["count"] == 4  # the file counts once

    (found,) = examples(service, project, search="TRUCK").values()
    change = {"answers": example("", "animal")["answers"], "stamp": found["stamp"]}
    assert service.http.put(f"{address}/examples/{found['id']}", json=change).status_code == 204
    change["answers"] = found["answers"]
    assert service.http.put(f"{address}/examples/{found['id']}", json=change).status_code == 409
    service.http.delete(f"{address}/examples/{found['id']}")
    assert list(examples(service, project)) == [SEEN[2], SEEN[0]]
    assert (
        b"truck" not in (service.home.path / "projects" / project / "project.sqlite3").read_bytes()
    )


def test_a_link_lets_a_colleague_in_until_it_is_revoked(service, stranger):
    project = new_project(service)
    address = f"/v1/projects/{project}"
    ours, theirs = run(service, project, SEEN[:2]), run(service, project, SEEN[:3])

    def seen():
        paths = ["", "/export", "/examples", "/rows", "/trends"]
        replies = [
            *(stranger.get(address + path) for path in paths),
            stranger.get(f"/v1/jobs/{ours['id']}"),
        ]
        replies.append(stranger.post("/v1/analyze", json={"project": project, "text": "a"}))
        return {reply.status_code for reply in replies}

    assert stranger.post(f"{address}/members", json={"secret": ""}).status_code == 404
    link = service.post(f"{address}/link").json()
    assert (seen(), stranger.delete(address).status_code) == ({404}, 404)
    stranger.post(f"{address}/members", json=link)
    assert seen() == {200}

    def stamp():
        rows = stranger.get(f"/v1/jobs/{theirs['id']}/rows").json()["rows"]
        return next(row["stamp"] for row in rows if row["row"] == 2)

    before = stamp()
    correct(service.http, ours, 2, "x1")
    for unaware in ({}, {"stamp": before}):
        assert correct(stranger, theirs, 2, "x2", **unaware).status_code == 409
    assert correct(stranger, theirs, 2, "x2", stamp=stamp()).status_code == 204

    service.http.delete(f"{address}/link")
    assert (seen(), stranger.post(f"{address}/members", json=link).status_code) == ({404}, 404)
    files = [path for path in service.home.path.rglob("*") if path.is_file()]
    assert not any(link["secret"].encode() in path.read_bytes() for path in files)
    service.http.delete(address)
    service.http.delete(f"/v1/deleted/{project}")
    left = {path.name for path in service.home.path.glob("*/*")}
    assert not left & {project, ours["id"], theirs["id"]}


def test_links_have_roles_and_are_revoked_one_by_one(service, stranger):
    address = f"/v1/projects/{new_project(service)}"
    first, second = (
        service.post(f"{address}/link").json(),
        service.post(f"{address}/link", role="owner").json(),
    )
    assert stranger.post(f"{address}/members", json=first).json()["role"] == "reviewer"
    refused = [
        stranger.delete(address),
        stranger.post(f"{address}/link"),
        stranger.delete(f"{address}/link"),
    ]
    assert [reply.status_code for reply in refused] == [403] * 3
    assert stranger.post(f"{address}/members", json=second).json()["role"] == "owner"
    service.http.delete(f"{address}/link/{second['id']}")
    assert stranger.get(address).json()["role"] == "reviewer"
    (link,) = service.http.get(address).json()["links"]
    assert (link["id"], len(link["members"]), stranger.get(address).json()["links"]) == (
        first["id"],
        1,
        [],
    )


def test_an_archive_and_a_deletion_both_come_back(service, stranger):
    project = new_project(service, SEEN[:1])
    address, job = f"/v1/projects/{project}", run(service, project, SEEN[:3])
    correct(service.http, job, 3, "x1")
    file = {"file": ("zoo.zip", service.http.get(f"{address}/archive").content)}
    copy = stranger.post("/v1/projects/archive", files=file).json()
    assert (copy["examples"], copy["visitor_key"]) == (2, "other")
    original = service.http.get(f"/v1/jobs/{job['id']}/download").text
    assert stranger.get(f"/v1/jobs/{copy['jobs'][0]}/download").text == original
    assert "archive" in stranger.post("/v1/projects/archive", files={"file": b"text"}).text

    service.http.delete(address)
    assert service.http.get(f"/v1/jobs/{job['id']}").status_code == 404
    assert service.http.get("/v1/deleted").json()["deleted"][0]["id"] == project
    assert stranger.post(f"/v1/deleted/{project}/restore").status_code == 404
    assert service.post(f"/v1/deleted/{project}/restore").status_code == 204
    assert service.http.get(f"/v1/jobs/{job['id']}/download").text == original


def test_a_header_names_the_visitor_only_where_the_service_is_told_so(service, own_service):
    def listed(at, **headers):
        reply = httpx.get(f"{at.url}/v1/projects", headers=headers, trust_env=False)
        return [project["id"] for project in reply.json()["projects"]]

    own_service.up("--user-header", "User")
    body = {"name": "Zoo", "codebook": BOOK, "examples": [example(SEEN[0])]}
    _, made = (
        httpx.post(
            f"{at.url}/v1/projects", json=body, headers={"User": "ann"}, trust_env=False
        ).json()["id"]
        for at in (service, own_service)
    )
    assert (listed(service, User="ann"), listed(own_service, User="ann")) == ([], [made])
    assert listed(own_service, User="bob") == listed(own_service, **{"X-Visitor-Key": "ann"}) == []
    own_service.http.headers["User"] = "ann"
    assert examples(own_service, made)[SEEN[0]]["given_by"]["label"]["name"] == "ann"
    assert "signed “ann”" in own_service.post("/page/en/panels/home").json()["html"]
    assert "signed in as “ann”" in own_service.post("/page/en/me", key="k" * 32).text


def test_known_answers_are_imported_as_people_type_them(service):
    ask = {"name": "Big one", "kind": "yes_no", "ask": "Is it big?"}
    project = new_project(service, book={"questions": [*BOOK["questions"], ask]})

    def send(content):
        return service.http.post(
            f"/v1/projects/{project}/examples/file", files={"file": ("a.csv", content)}
        )

    assert "Row 3: “x3”" in send("text;LABEL\nA dog went past;x1\nA van went past;x3\n").text
    assert "No column has known" in send("text,other\nA dog went past,x1\n").text
    send("text;LABEL;big_one\nA dog went past; X1 ;TRUE\nA van went past;;否\nA cat went past;;\n")
    assert {text: own["answers"] for text, own in examples(service, project).items()} == {
        "A dog went past": {"label": {"labels": ["x1"]}, "Big one": {"labels": ["yes"]}},
        "A van went past": {"Big one": {"labels": ["no"]}},
    }
    job = run(service, project, ["A van went past"])
    assert [(r["Big one"], r["source"]) for r in downloaded(service, job)] == [
        ("no", "person; model")
    ]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"version": 2}, "newer release"),
        ({"name": " "}, "a name"),
        ({"examples": [example("a", "x1"), example("b", "x9")]}, "Example 2: “x9”"),
        ({"examples": [example(" ", "x1")]}, "Example 1"),
        ({"examples": [{"text": "a", "answers": {"mood": {}}}]}, "no question “mood”"),
    ],
)
def test_a_bad_project_is_refused_with_its_cause(service, body, says):
    before = service.http.get("/v1/projects").json()
    assert says in service.post("/v1/projects", **{"name": "a", "codebook": BOOK} | body).text
    assert service.http.get("/v1/projects").json() == before


def test_a_scheduled_run_shows_in_the_project_and_a_job_can_start_one(service, tmp_path):
    file = {"file": ("a.csv", "\n".join(["text", *SEEN[:2]]))}
    job = service.http.post("/v1/jobs", files=file, data={"labels": "x1,x2"}).json()
    correct(service.http, wait_for_state(service, job, "done"), 2, "x2")
    project = service.post(f"/v1/jobs/{job['id']}/project", name="Later").json()["id"]
    (source := tmp_path / "b.csv").write_text("\n".join(["text", *SEEN[:3]]))
    assert "1 rows remembered" in service.run("run", source, "--project", project).stderr
    first, second = service.http.get(f"/v1/projects/{project}").json()["jobs"]
    assert (first, len(service.http.get(f"/v1/jobs/{second}/review").json()["rows"])) == (
        job["id"],
        2,
    )


def test_connect_has_the_librarys_methods_and_takes_a_column(service, tiny):
    column = pandas.Series(
        ["I love it", None, pandas.NA, *["Ship it to Oslo"] * 1200], dtype="string"
    )
    column.index += 5
    project = new_project(service, SEEN[:1])
    with seqgpt.connect(service.url, visitor_key=service.http.cookies["seqgpt_visitor"]) as served:
        frame = served.classify(column, "positive, negative").to_frame()
        assert (list(frame.index), frame.label[5]) == (list(column.index), "positive")
        assert frame.label.isna().sum() == frame.note.astype(bool).sum() == 2
        remote, local = (own.extract(column[:4], "city") for own in (served, tiny))
        assert remote.to_frame().equals(local.to_frame())
        assert remote[3].spans[0] == seqgpt.Span("city", "Oslo", 11, 15, remote[3].confidence)
        assert served.generate(["a", ""])[0].text == tiny.generate("a").text
        assert served.analyze(SEEN[0], project)["label"].source == "person"
        with pytest.raises(seqgpt.InvalidInputError, match=r"blank|empty"):
            served.classify(" ", "a, b")
    call = f"seqgpt.connect('{service.url}').classify('a', 'b, c')"
    script = f"import seqgpt, sys; {call}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_kill_loses_no_correction_and_a_client_waits_it_out(own_service):
    service = own_service.up()
    project = new_project(service)
    job = run(service, project, SEEN[:9])
    for row in range(2, 11):
        assert correct(service.http, job, row, "x1").status_code == 204
    service.process(WEB).kill()
    with closing(
        seqgpt.connect(service.url, visitor_key=service.http.cookies["seqgpt_visitor"])
    ) as served:
        assert {own["label"].source for own in served.analyze(SEEN[:9], project)} == {"person"}


def test_themes_are_suggested_for_a_file(service, tmp_path):
    (source := tmp_path / "a.csv").write_text(
        "\n".join(["id,text", *(f"1,{t}" for t in TRUTH), "2,"])
    )
    found = json.loads(service.run("themes", source, "--count", 2, "--json").stdout)
    assert (
        len({(theme, label) for theme, label in zip(found["rows"], TRUTH.values(), strict=False)})
        == 2
    )
    assert (found["rows"][-1], [theme["size"] for theme in found["themes"]]) == (None, [40, 40])
    assert {theme["name"] for theme in found["themes"]} == {"animals", "cars"}
    source.write_text("\n".join(f"The parcel has not come{'!' * n}" for n in range(1, 15)))
    assert "too alike" in service.run("themes", source).stderr


def test_labels_that_mean_the_same_are_pointed_out_and_opposites_are_not(service):
    labels = ("positive", "negative", "late delivery", "delayed delivery", "refund", "好评", "差评")
    gateway = Gateway(Settings.read(home=service.home.path))
    (said,) = asyncio.run(alike_labels(gateway.ask, seqgpt.Codebook((Choice(labels),))))
    assert "“late delivery” and “delayed delivery”" in said
