import json

import pytest

from seqgpt.engine.status import Load
from seqgpt.errors import LoadError
from seqgpt.loading.options import Options
from seqgpt.serving.protocol import Status
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.programs.watchdog import Watch
from seqgpt_supervisor.programs.worker import load_unless_it_kills
from seqgpt_supervisor.settings_file import stored_settings


def working(stalled_s):
    return Status("ready", load=Load(50, 5, 0, stalled_s, 72, 0, 0, 0, 0))


def restarts(status):
    watch = Watch(hung_after_s=30)
    return [now for now in range(2000) if watch.should_restart(now, status)]


@pytest.mark.parametrize(
    "status", [working(5), Status("loading"), Status("stopped"), Status("failed")]
)
def test_the_watchdog_leaves_a_busy_loading_or_stopped_worker_alone(status):
    assert restarts(status) == []


def test_the_watchdog_backs_off():
    assert restarts(None) == [30, 90, 210, 450, 930, 1530]
    assert restarts(working(31))[:3] == [0, 60, 180]


def test_a_worker_that_keeps_dying_while_it_loads_stops_trying(tmp_path):
    deaths = tmp_path / "loading"
    deaths.write_bytes(b"xxxxx")
    with pytest.raises(LoadError, match="killed 5 times"):
        load_unless_it_kills(deaths, Options(model="/nowhere"), print)
    assert not deaths.exists()


def test_stored_settings_of_version_1_open_and_newer_ones_are_refused(tmp_path, monkeypatch):
    home = Home(tmp_path)
    home.settings.write_text(json.dumps({"version": 1, "settings": {"port": 8123, "model": None}}))
    monkeypatch.setenv("SEQGPT_MODEL", "not/what-runs")
    assert (stored_settings(home).port, stored_settings(home).model) == (8123, None)
    home.settings.write_text(json.dumps({"version": 99}))
    with pytest.raises(ServiceError, match="newer release"):
        stored_settings(home)


def test_a_socket_folder_that_others_can_enter_is_refused(tmp_path):
    home = Home(tmp_path)
    home.create()
    home.run.chmod(0o777)
    with pytest.raises(ServiceError, match="belong to you alone"):
        _ = home.worker_socket
    home.run.rmdir()
