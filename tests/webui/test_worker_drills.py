"""What can befall the worker and supervisord, brought about in a real service."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from seqgpt.loading.options import DEFAULT_ENCODER
from seqgpt.loading.sources import fetch
from seqgpt_supervisor import audit
from seqgpt_supervisor.rpc import WATCHDOG, WEB, WORKER, Supervisor
from tests.support.faults import small_disk
from tests.support.jobs import TRUTH, downloaded, wait_for_state
from tests.support.service import Service, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_keep_supervisorctl_pointer")]

# A pass with `~` in it does what the file `fault` says, for as long as that is there.
_FAULTY_PASS = """
import sys, time
if "seqgpt_supervisor.programs.worker" in sys.orig_argv:
    from pathlib import Path
    from seqgpt.backends.tuned import TunedBackend
    from seqgpt.loading.loader import load_format

    fault = Path(__file__).with_name("fault")
    (poison,), usual = load_format(Path({model!r})).vocabulary.encode("~"), TunedBackend.run

    def run(self, work):
        if fault.exists() and any(poison in t.peek(n).tokens for t, n in work):
            kind = fault.read_text()
            fault.with_name("entered").touch()
            if kind == "deadlock":
                time.sleep(600)
            while fault.exists():
                pass
        usual(self, work)

    TunedBackend.run = run
"""

# As if every temporary folder were on the full disk too.
_ONE_DISK = "import tempfile; tempfile._candidate_tempdir_list = lambda: [{folder!r}]"


class FaultyPass:
    def __init__(self, service, folder, model):
        (folder / "sitecustomize.py").write_text(_FAULTY_PASS.format(model=str(model)))
        service.env["PYTHONPATH"] = str(folder)
        self._fault, self._entered = folder / "fault", folder / "entered"

    def arm(self, kind):
        self._fault.write_text(kind)

    def wait_until_entered(self):
        wait_for(self._entered.exists)
        self._entered.unlink()

    def mend(self):
        self._fault.unlink()


@pytest.fixture
def faulty(own_service, tmp_path, tiny_folder):
    return FaultyPass(own_service, tmp_path, tiny_folder)


@pytest.fixture
def meanwhile():
    pool = ThreadPoolExecutor(2)
    yield pool.submit
    pool.shutdown(wait=False)


def click(service, text="I love it"):
    return service.post("/v1/classify", text=text, labels="positive,negative", cache=False)


def pids(service):
    supervisor = Supervisor(service.home)
    return supervisor.pid(), {name: program.pid for name, program in supervisor.programs().items()}


def test_a_slow_pass_is_left_alone_and_no_restart_gets_its_text_blamed(
    own_service, faulty, meanwhile
):
    service = own_service.up("--hung-after-s", 4, "--timeout-s", 300)
    worker = service.process(WORKER)
    faulty.arm("spin")
    slow = meanwhile(click, service, "a ~ b")
    faulty.wait_until_entered()
    for _ in range(10):
        assert "worker_hung" not in service.findings()
        time.sleep(1)
    assert service.process(WORKER) == worker

    for _ in range(2):
        service.run("-c", service.home.config, "restart", WORKER, program="supervisorctl")
        faulty.wait_until_entered()
    for _ in range(2):  # which the watchdog ends
        service.process(WORKER).suspend()
        faulty.wait_until_entered()
    faulty.mend()
    assert slow.result().status_code == 200
    timing = slow.result().json()["timing_ms"]
    assert timing["total"] > timing["queue"] > 10_000


@pytest.mark.parametrize("kind", ["deadlock", "spin"])
def test_a_text_that_hangs_the_worker_is_blamed(own_service, faulty, kind):
    service = own_service.up("--hung-after-s", 2, "--timeout-s", 300)
    faulty.arm(kind)
    refused = click(service, "a ~ b")
    assert refused.status_code == 422
    assert "died 2 times" in refused.json()["error"]["message"]
    assert click(service).status_code == 200


def test_waiting_for_a_frozen_worker_is_queue_time(own_service, faulty, meanwhile):
    service = own_service.up()
    faulty.arm("spin")
    in_a_pass = meanwhile(click, service, "a ~ b")
    faulty.wait_until_entered()
    (worker := service.process(WORKER)).suspend()
    faulty.mend()
    at_the_socket = meanwhile(click, service)
    time.sleep(6)
    worker.resume()
    for reply in (in_a_pass, at_the_socket):
        assert reply.result().json()["timing_ms"]["queue"] > 5_000

    def queued_s():
        lines = service.http.get("/metrics", headers=service.admin).text.splitlines()
        return sum(float(x.split()[-1]) for x in lines if "_sum" in x and '"queue"' in x)

    wait_for(lambda: queued_s() > 10)
    assert "web_layer" not in service.findings()


def test_deleted_sockets_come_back(own_service):
    service = own_service.up()
    home, before = service.home, pids(service)
    for delete in (
        home.worker_socket.unlink,
        home.supervisor_socket.unlink,
        lambda: shutil.rmtree(home.run),
    ):
        delete()
        assert click(service).status_code == 200
        wait_for(lambda: pids(service) == before)
    assert home.run.stat().st_mode & 0o777 == 0o700

    (home.run / "supervisord.pid").unlink()
    service.process(WORKER).kill()
    assert click(service).status_code == 200


def test_a_frozen_worker_whose_socket_is_deleted_is_restarted(own_service):
    service = own_service.up("--hung-after-s", 4)
    assert click(service).status_code == 200
    service.process(WORKER).suspend()
    service.home.worker_socket.unlink()
    reply = click(service)
    assert reply.status_code == 200, reply.text


def test_the_service_outlives_a_full_disk(tiny_folder, tmp_path):
    with small_disk(tmp_path / "d") as disk, Service(disk.path / "home", tiny_folder) as service:
        (tmp_path / "sitecustomize.py").write_text(_ONE_DISK.format(folder=str(disk.path)))
        service.env["PYTHONPATH"] = str(tmp_path)
        home, (supervisord, before) = service.up().home, pids(service)
        for log in (home.log(WORKER), home.log("supervisord"), home.log("audit")):
            with log.open("ab") as file:  # so that its last block has no room either
                file.write(b"\n" * (4096 - file.tell() % 4096))
        disk.fill()
        assert all(click(service).status_code == 200 for _ in range(200))
        assert pids(service) == (supervisord, before)

        for program in (WORKER, WEB, WATCHDOG):
            service.process(program).kill()
            wait_for(lambda p=program: service.process(p).pid != before[p])
            disk.fill()
        service.wait_until_ready()
        assert click(service).status_code == 200
        assert service.http.get("/").status_code == 200
        disk.fill()
        assert service.run("restart").returncode == 0
        assert click(service).status_code == 200
        assert pids(service)[0] == supervisord
        assert {p.state for p in Supervisor(home).programs().values()} == {"RUNNING"}

        disk.free()
        request_id = click(service).json()["id"]
        wait_for(lambda: request_id in home.log(WORKER).read_text())
        assert service.run("restart").returncode == 0
        assert f"with pid {service.process(WORKER).pid}" in home.log("supervisord").read_text()
        assert audit.recent(home, 1)


def test_a_project_refuses_and_a_job_waits_while_the_encoder_is_lost(own_service, tmp_path):
    real = fetch(DEFAULT_ENCODER, "huggingface", print)
    own_service.env["SEQGPT_ENCODER"] = str(
        shutil.copytree(real, tmp_path / "copy", copy_function=os.symlink)
    )
    service = own_service.up()
    seen, unseen = list(TRUTH)[:64], list(TRUTH)[64:]
    project = service.post(
        "/v1/projects",
        name="Zoo",
        codebook={"questions": [{"name": "label", "kind": "choice", "labels": ["x1", "x2"]}]},
        examples=[{"text": t, "answers": {"label": {"labels": [TRUTH[t]]}}} for t in seen],
    ).json()["id"]
    (tmp_path / "copy").rename(tmp_path / "lost")
    assert service.run("restart").returncode == 0

    refused = service.post("/v1/analyze", project=project, text=unseen[0])
    assert refused.status_code == 503
    assert "encoder is not available" in refused.json()["error"]["message"]
    assert "jobs wait" in service.wait_for_verdict("encoder_down")["evidence"]
    assert click(service).status_code == 200

    file = ("week.csv", "\n".join(["text", *unseen]))
    job = service.http.post("/v1/jobs", files={"file": file}, data={"project": project}).json()
    wait_for(lambda: "encoder is not available" in service.http.get(f"/v1/jobs/{job['id']}").text)
    time.sleep(20)  # longer than it takes to give up a text that keeps failing
    (tmp_path / "lost").rename(tmp_path / "copy")
    rows = downloaded(service, wait_for_state(service, job, "done"))
    assert [row["label"] for row in rows] == [TRUTH[text] for text in unseen]
    assert service.post("/v1/analyze", project=project, text=unseen[0]).status_code == 200
