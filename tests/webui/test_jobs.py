"""File jobs in the real service, and through the command line."""

import json
import random
import resource
import socket
import subprocess
import time

import httpx
import psutil
import pytest

from seqgpt.codebook.questions import KINDS, settings_of
from seqgpt_supervisor.rpc import WEB, WORKER, Supervisor
from tests.released.surface import surface
from tests.support.jobs import check_rows, create, downloaded, numbered, progress, wait_for_state
from tests.support.service import BIN, wait_for

TICKETS = b"id,text\n00000,I love it\n00001,Never again"


def test_upload_to_download_and_delete(service):
    response = create(service, TICKETS, name='../工单"\r\n.csv')
    job = response.json()
    assert (response.status_code, job["rows"], job["column"]) == (201, 2, "text")
    wait_for_state(service, job, "done")
    assert [(row["id"], row["label"]) for row in downloaded(service, job)] == [
        ("00000", "positive"),
        ("00001", "negative"),
    ]
    assert service.post(f"/v1/jobs/{job['id']}/pause").status_code == 409
    assert service.http.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert service.http.get(f"/v1/jobs/{job['id']}").status_code == 404
    assert service.http.delete(f"/v1/deleted/{job['id']}").status_code == 204
    assert not list((service.home.path / "jobs").glob(f"{job['id']}*"))
    assert not list((service.home.path / "tmp").glob("*.download"))


def test_one_visitor_cannot_list_or_fetch_anothers_job(service):
    job = create(service, TICKETS).json()
    address = f"/v1/jobs/{job['id']}"
    with httpx.Client(base_url=service.url) as stranger:
        assert stranger.get("/v1/jobs").json() == {"jobs": []}
        calls = [
            ("GET", ""),
            ("GET", "/download"),
            ("POST", "/cancel"),
            ("POST", "/pause"),
            ("POST", "/retry"),
            ("DELETE", ""),
        ]
        assert {stranger.request(method, address + path).status_code for method, path in calls} == {
            404
        }
        assert "tickets.csv" not in stranger.post("/page/en/panels/home", json={}).text
        assert (
            stranger.get(address, headers={"X-Visitor-Key": job["visitor_key"]}).status_code == 200
        )
        assert stranger.get(address, headers=service.admin).status_code == 200


@pytest.mark.parametrize(
    ("form", "says"),
    [
        ({"column": "body"}, "The columns are: id, text"),
        ({"labels": ""}, "Give labels, fields, or both"),
        ({"labels": "one"}, "two different labels"),
        ({"target": "de"}, "cannot translate"),
        (
            {"labels": "a" * 199 + "," + "b" * 199, "fields": ",".join(c * 199 for c in "①②③④⑤⑥")},
            "no room for text",
        ),
        ({"encoding": "rot13"}, "no text encoding"),
        ({"header_row": "9"}, "cannot be the header"),
    ],
)
def test_a_bad_job_is_refused_with_its_cause(service, form, says):
    response = create(service, TICKETS, **form)
    assert (response.status_code, says in response.json()["error"]["message"]) == (422, True)


def test_too_large_an_upload_is_refused_before_it_is_sent(service):
    with socket.create_connection(("127.0.0.1", service.port), 30) as connection:
        connection.sendall(
            b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_pause_resume_and_cancel(service):
    job = create(service, numbered(20_000)).json()
    address = f"/v1/jobs/{job['id']}"
    wait_for(lambda: progress(service, job)["seconds_left"])
    paused = service.post(f"{address}/pause").json()
    time.sleep(0.5)
    assert progress(service, job) == paused
    assert sum(bool(row["label"]) for row in downloaded(service, job)) == paused["rows_done"]
    service.post(f"{address}/resume")
    wait_for(lambda: progress(service, job)["rows_done"] > paused["rows_done"])
    assert service.post(f"{address}/cancel").json()["state"] == "cancelled"
    assert service.post(f"{address}/resume").status_code == 409
    assert len(downloaded(service, job)) == 20_000


def test_kills_at_any_moment_and_a_full_disk_lose_and_double_no_row(own_service):
    service, rng, count = own_service.up(), random.Random(0), 800
    job = create(service, numbered(count), fields="city").json()

    def wait_for_more_rows():
        done = progress(service, job)["rows_done"]
        wait_for(lambda: progress(service, job)["rows_done"] > done, timeout_s=120)
        time.sleep(rng.random() / 4)
        assert progress(service, job)["state"] == "running"

    for victim in (WORKER, WEB):
        wait_for_more_rows()
        service.process(victim).kill()
    wait_for_more_rows()
    psutil.Process(Supervisor(service.home).pid()).kill()
    wait_for(lambda: service.state() is None)
    service.up()

    # No file may grow, which is how a full disk looks to the process.
    web = service.process(WEB)
    limits = web.rlimit(resource.RLIMIT_FSIZE)
    web.rlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    assert "The disk is full" in wait_for_state(service, job, "paused")["message"]
    assert create(service, TICKETS).status_code == 507
    web.rlimit(resource.RLIMIT_FSIZE, limits)
    service.post(f"/v1/jobs/{job['id']}/resume")

    assert wait_for_state(service, job, "done")["rows_done"] == count
    check_rows(service, job, count)

    service.up("--retention-days", 1e-6)
    wait_for(lambda: service.http.get("/v1/jobs").json() == {"jobs": []})


def test_inspect_and_run(service, tmp_path):
    (source := tmp_path / "票 据.csv").write_bytes(b"Export\n\n" + TICKETS)
    (sheet,) = json.loads(service.run("inspect", source, "--json").stdout)["sheets"]
    assert (sheet["header_row"], sheet["columns"], sheet["rows"]) == (3, ["id", "text"], 2)
    done = service.run(
        "run",
        source,
        "--column",
        "Text",
        "--labels",
        "positive,negative",
        "--out",
        tmp_path / "out.csv",
    )
    assert done.returncode == 0, done.stderr
    assert (
        (tmp_path / "out.csv")
        .read_text("utf-8-sig")
        .startswith("id,text,label,confidence,note\n00000,I love it,positive,")
    )
    for out, says in (
        (source, "being read"),
        (tmp_path / "a.pdf", "can be"),
        (tmp_path / "no" / "a.csv", "Cannot write"),
    ):
        assert says in service.run("run", source, "--labels", "a,b", "--out", out).stderr


def test_a_killed_run_goes_on_where_it_stopped(own_service, tmp_path):
    (source := tmp_path / "in.csv").write_bytes(numbered(600))
    words = ["run", source, "--labels", "positive,negative", "--out", tmp_path / "out.jsonl"]
    with subprocess.Popen(
        [BIN / "seqgpt", *words], env=own_service.env, stderr=subprocess.PIPE, text=True
    ) as first:
        next(line for line in first.stderr if line.startswith("Rows:"))
        first.kill()
    assert "Going on after" in own_service.run(*words).stderr
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 600
    assert list((own_service.home.path / "runs").iterdir()) == []


def test_every_setting_of_a_question_reaches_the_routes_the_form_and_the_commands():
    offered = surface()
    for kind in KINDS.values():
        for own in settings_of(kind):
            flag = f"--{own.name.replace('_', '-')}"
            assert {
                f"route POST /v1/{kind.task} takes .{own.name}",
                f"route POST /v1/jobs takes .{own.name}",
                f"command {kind.task} {flag}",
                f"command run {flag}",
            } <= set(offered)
