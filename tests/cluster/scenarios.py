"""The service on a real Ray. `test_on_ray.py` runs these where only loopback exists."""

import shutil
import signal
import socket
import time
from dataclasses import asdict
from pathlib import Path

import psutil
import pytest

from seqgpt_supervisor import audit
from seqgpt_supervisor.lifecycle import is_alive
from seqgpt_supervisor.rpc import WORKER, Supervisor
from tests.support import jobs, ray_nodes
from tests.support.faults import repeating
from tests.support.namespace import is_isolated
from tests.support.service import wait_for

TEXTS = ["Ship it to Oslo", " ", "李明在杭州见到了王芳。", "Ship it to Oslo", "Tom smiled."]


@pytest.fixture(autouse=True)
def _only_loopback():
    assert is_isolated(), "run test_on_ray.py instead"


def answering(service, count):
    """The replicas, once exactly so many answer."""

    def found():
        replicas = service.http.get("/v1/diagnostics").json()["replicas"] or {"members": []}
        ready = [replica for replica in replicas["members"] if replica["state"] == "ready"]
        return len(ready) == count and ready

    return wait_for(found, timeout_s=120)


def pids(service):
    return {replica["pid"] for replica in answering(service, 2)}


def unroutable_attempts():
    """In this namespace, every try to reach another host is counted here."""
    names, values = (
        line.split()
        for line in Path("/proc/net/snmp").read_text().splitlines()
        if line.startswith("Ip:")
    )
    return int(values[names.index("OutNoRoutes")])


@pytest.mark.slow
def test_a_ray_on_this_machine(own_service, tiny):
    service = own_service.up("--replicas", 2)
    answering(service, 2)

    reply = service.post("/v1/extract", texts=TEXTS, fields=["city", "person"]).json()
    for given, expected in zip(
        reply["results"], tiny.extract(TEXTS, ["city", "person"]), strict=True
    ):
        assert given["spans"] == [
            asdict(span) | {"score": pytest.approx(span.score, abs=1e-4)} for span in expected.spans
        ]
        assert given["warnings"] == expected.warnings
    *stages, total = reply["timing_ms"].values()
    assert sum(stages) == pytest.approx(total, abs=0.05)
    refusal = service.post("/v1/generate", prompt="a b " * 3000)
    assert refusal.status_code == 413
    assert refusal.json()["error"]["message"].startswith("The prompt has")

    listening = {c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN"}
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert unroutable_attempts() == 0

    supervisord = psutil.Process(Supervisor(service.home).pid())
    everyone = supervisord.children(recursive=True)
    supervisord.kill()
    wait_for(lambda: not any(map(is_alive, everyone)))
    service.run("down")
    assert not service.home.ray.exists()


@pytest.mark.slow
def test_rolling_restarts_and_a_frozen_replica(own_service, tiny_folder, tmp_path):
    shutil.copytree(tiny_folder, folder := tmp_path / "model")
    service = own_service.up("--replicas", 2, "--model", folder, "--hung-after-s", 6)
    first = pids(service)
    statuses, worker = [], service.process(WORKER)

    def click():
        statuses.append(
            service.post("/run", data=["I love it", ["positive", "negative"]]).status_code
        )
        statuses.append(service.http.get("/health").status_code)
        time.sleep(0.1)

    with repeating(click, most=3_000):
        assert service.http.post("/v1/admin/restart", headers=service.admin).status_code == 202
        wait_for(lambda: "was restarted" in audit.recent(service.home, 1)[0].outcome, timeout_s=240)
    wait_for(lambda: not first & pids(service))
    assert set(statuses) == {200}
    assert service.process(WORKER) == worker

    frozen = psutil.Process(min(pids(service)))
    frozen.send_signal(signal.SIGSTOP)
    wait_for(lambda: frozen.pid not in pids(service))

    (folder / "tokenizer.json").write_bytes(b"damaged")
    assert "Could not load the model" in service.run("restart").stderr
    assert service.post("/run", data=["I love it", ["positive", "negative"]]).status_code == 200


@pytest.mark.slow
def test_a_users_ray_that_loses_a_replica_and_then_a_node(own_service):
    with ray_nodes.RayNodes() as ray:
        assert "No Ray answers at" in own_service.run("up", "--ray-address", ray.address).stderr
        ray.add()
        second_node = ray.add()
        own_service.env |= ray_nodes.ENV
        service = own_service.up("--ray-address", ray.address, "--replicas", 2)
        assert len({replica["node"] for replica in answering(service, 2)}) == 2
        strays = service.http.get("/v1/admin/strays", headers=service.admin).json()
        assert strays == {"host": socket.gethostname(), "processes": [], "doubt": ""}

        count = 1200
        job = jobs.create(service, jobs.numbered(count), fields="city").json()

        def wait_for_more_rows():
            done = jobs.progress(service, job)["rows_done"]
            wait_for(lambda: jobs.progress(service, job)["rows_done"] > done)

        wait_for(lambda: all(replica["texts"] for replica in answering(service, 2)))
        psutil.Process(victim := min(pids(service))).kill()
        wait_for_more_rows()
        service.post(f"/v1/jobs/{job['id']}/pause")  # or it would end before the new replica is up
        wait_for(lambda: victim not in pids(service))
        service.post(f"/v1/jobs/{job['id']}/resume")
        wait_for_more_rows()
        assert jobs.progress(service, job)["state"] == "running"
        ray.kill(second_node)
        assert service.wait_for_verdict("replicas_missing")["evidence"] == "1 of 2 replicas answer."

        jobs.wait_for_state(service, job, "done")
        jobs.check_rows(service, job, count)

        assert service.run("down").stderr == ""
        assert ray.ask("serve.status().applications, ray.available_resources()['CPU']") == "{} 1.0"
