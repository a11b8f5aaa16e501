"""One visitor, one file or one fault must not cost the others anything."""

import io
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from seqgpt_supervisor import audit
from seqgpt_supervisor.rpc import WATCHDOG, WEB, WORKER
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.diagnostics.endings import endings
from seqgpt_webui.diagnostics.gpu import Gpu, GpuReport
from seqgpt_webui.diagnostics.strays import doubt
from seqgpt_webui.jobs.quota import Quota
from seqgpt_webui.store.database import DiskFullError
from tests.support.jobs import create, numbered, progress, wait_for_state
from tests.support.service import wait_for
from tests.support.tables import as_xlsx

LONG = "".join(f"{n} slow " for n in range(15_000))


def click(service, text="I love it"):
    return service.post("/v1/classify", text=text, labels="positive,negative", cache=False)


def diagnostics(service):
    with suppress(httpx.TransportError):
        return service.http.get("/v1/diagnostics", headers=service.admin).json()
    return {"incidents": [], "work": []}


def control(service, *words):
    service.run("-c", service.home.config, *words, program="supervisorctl")


@pytest.mark.slow
def test_faults_fail_no_request_and_leave_their_cause(own_service):
    service = own_service.up("--access-key", "open sesame", "--retention-days", 9)
    service.http.headers["Authorization"] = "Bearer open sesame"
    jobs = [
        wait_for_state(service, create(service, b"text\nI love it\n").json(), "done")
        for _ in range(3)
    ]
    service.home.settings.write_text(service.home.settings.read_text()[:99])

    with ThreadPoolExecutor() as pool:
        under_way = pool.submit(click, service, LONG)
        wait_for(lambda: diagnostics(service)["queue"]["running"] or under_way.done())
        service.process(WORKER).kill()
        wait_for(lambda: service.state() == "loading")
        assert (click(service).status_code, under_way.result().status_code) == (200, 200)
    control(service, "stop", WORKER, WATCHDOG)
    assert (click(service).status_code, service.state()) == (503, "stopped")
    wait_for(lambda: diagnostics(service)["queue"]["refusals"] == 1)
    assert 'outcome="not_ready",task="classify"} 1.0' in service.http.get("/metrics").text
    wait_for(lambda: "watchdog_down" in service.findings())

    databases = [service.home.path / "jobs" / job["id"] / "job.sqlite3" for job in jobs]
    for path, content in zip(databases, (b"", b"garbage" * 999), strict=False):
        path.write_bytes(content)
    assert "damaged" in service.http.get(f"/v1/jobs/{jobs[1]['id']}/download").text
    service.process(WEB).suspend()
    assert (status := service.run("status")).returncode == 3
    assert "does not answer" in status.stdout
    said = service.up("--keep", "--max-queue", 32).started.stderr
    assert [line for line in said.splitlines() if line.startswith("--")] == [
        "--max-queue was 64, and is now 32."
    ]
    listed = service.http.get("/v1/jobs").json()["jobs"]
    assert sorted((job["state"], job["file_name"]) for job in listed) == [
        *[("damaged", "tickets.csv")] * 2,
        ("done", "tickets.csv"),
    ]
    assert databases[0].read_bytes() == b""
    assert service.http.delete(f"/v1/jobs/{jobs[0]['id']}").status_code == 204
    assert service.http.delete(f"/v1/deleted/{jobs[0]['id']}").status_code == 204
    assert not databases[0].parent.exists()
    *_, stop, crash = (own for own in diagnostics(service)["incidents"] if own["program"] == WORKER)
    assert (crash["signal"], crash["actor"], stop["actor"]) == ("SIGKILL", None, None)
    assert (crash["is_crash"], stop["is_crash"]) == (False, False)
    assert crash["seconds"] > 0 < len(crash["log"])
    assert not any(own["log"] for own in service.http.get("/v1/diagnostics").json()["incidents"])


@pytest.mark.slow
def test_a_text_that_keeps_killing_the_model_is_given_up_and_a_restart_is_waited_out(
    own_service, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'seqgpt_supervisor.programs.worker' in sys.orig_argv:\n"
        "    from seqgpt.engine import engine\n"
        "    engine.check_text = lambda text: text == 'poison' and os.abort()\n"
    )
    own_service.env["PYTHONPATH"] = str(tmp_path)
    service = own_service.up()
    with ThreadPoolExecutor() as pool:
        innocent, poison = (pool.submit(click, service, text) for text in (LONG, "poison"))
        assert (innocent.result().status_code, poison.result().status_code) == (200, 422)
        assert click(service).status_code == 200
        worker = service.process(WORKER)
        assert "died 2 times" in click(service, "poison").text
        assert service.process(WORKER) == worker
        restart, codes = pool.submit(control, service, "restart", WORKER), set()
        while not restart.done() or service.process(WORKER) == worker:
            codes.add(click(service).status_code)
        assert codes | {click(service).status_code} == {200}


def test_an_admin_sees_and_pauses_a_job_and_its_owner_is_told(service):
    job = create(service, numbered(20_000)).json()
    (listed,) = wait_for(
        lambda: [
            w for w in diagnostics(service)["work"] if w["job"] == job["id"] and w["model_share"]
        ]
    )
    assert (listed["file_name"], listed["rows"]) == ("tickets.csv", 20_000)
    assert "tickets.csv" not in service.http.get("/v1/diagnostics").text
    httpx.post(f"{service.url}/v1/jobs/{job['id']}/pause", headers=service.admin, trust_env=False)
    assert "An admin has paused" in progress(service, job)["message"]
    assert job["id"] in audit.recent(service.home, 1)[0].action

    with suppress(httpx.TimeoutException):
        service.http.get(f"/v1/jobs/{job['id']}/download?format=xlsx", timeout=0.5)
    wait_for(
        lambda: (
            {own["state"] for own in diagnostics(service)["work"]} == {"paused"}
            and not list(service.home.path.glob("tmp/tmp*"))
        )
    )
    service.http.delete(f"/v1/jobs/{job['id']}")


def test_a_small_workbook_that_stands_for_gigabytes_is_refused(service):
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 100_001))
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts = {
        "xl/sharedStrings.xml": f"<sst {main}><si><t>{'word ' * 6400}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
    }
    plain = zipfile.ZipFile(io.BytesIO(as_xlsx(Sheet=[["a"]])))
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in {*plain.namelist(), *parts}:
            archive.writestr(name, parts.get(name) or plain.read(name))
    assert create(service, bomb.getvalue(), "a.xlsx").status_code == 413
    assert service.process(WEB).memory_info().rss < 500 * 2**20
    assert create(service, b"text\nI love it\n").status_code == 201


def test_signing_out_ends_the_session_on_the_server(service):
    with httpx.Client(base_url=service.url, trust_env=False) as http:
        assert (
            str(service.home.token_file) in http.post("/v1/admin/session", json={"token": "x"}).text
        )
        http.post("/v1/admin/session", json={"token": service.home.admin_token()})
        copy = {"Cookie": "; ".join(map("=".join, http.cookies.items()))}
        assert http.get("/v1/admin/report", headers=copy).status_code == 200
        http.delete("/v1/admin/session")
        assert http.get("/v1/admin/report", headers=copy).status_code == 401


def test_quotas_count_what_is_stored_and_what_is_arriving(tmp_path):
    quota = Quota(
        Settings.read(home=tmp_path, disk_quota_gb=300 / 2**30, visitor_quota_gb=200 / 2**30)
    )
    (upload := tmp_path / "uploads" / "me-1").mkdir(parents=True)
    (upload / "a.csv").write_bytes(bytes(150))
    quota.check("you", 100)
    with pytest.raises(DiskFullError, match="your quota"):
        quota.check("me", 100)
    with quota.arriving("you", 100, stays=False), pytest.raises(DiskFullError, match="its quota"):
        quota.check("them", 100)
    (tmp_path / "tmp" / "gradio").mkdir(parents=True)
    for name, age_s in (("gradio/left", 999), ("gradio/arriving", 0)):
        (path := tmp_path / "tmp" / name).touch()
        os.utime(path, (time.time() - age_s,) * 2)
    quota.sweep()
    assert [path.name for path in tmp_path.glob("tmp/*/*")] == ["arriving"]


def test_stopping_the_whole_service_is_no_incident():
    lines = [
        "WARN exited: seqgpt-web (exit status 1; not expected)",
        "WARN received SIGTERM indicating exit request",
        "INFO stopped: seqgpt560m (exit status 0)",
        "INFO supervisord started with pid 7",
        "WARN exited: seqgpt560m (terminated by SIGSEGV (core dumped); not expected)",
    ]
    found = endings([f"2026-01-01 10:00:0{n},000 {line}" for n, line in enumerate(lines)], [], 0)
    assert [(own.program, own.exit_code, own.signal) for own in found] == [
        (WEB, 1, None),
        (WORKER, None, "SIGSEGV"),
    ]


@pytest.mark.parametrize(
    ("report", "says"),
    [
        (GpuReport("no_gpu"), ""),
        (GpuReport("ok", [Gpu(0, memory_used_bytes=2**28, processes=[])]), ""),
        (GpuReport("ok", [Gpu(0, memory_used_bytes=15 * 2**30, processes=[])]), "15.0 GB on GPU 0"),
        (GpuReport("hung"), "The GPU driver does not"),
        (None, "The GPU driver does not"),
    ],
)
def test_no_strays_is_only_said_where_it_is_known(report, says):
    assert (doubt(report).startswith(says), bool(doubt(report))) == (True, bool(says))
