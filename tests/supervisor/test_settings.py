"""What stays from one `up` to the next, and what is printed of it."""

import json

import pytest
from pydantic import Field

from seqgpt.errors import first_line
from seqgpt_supervisor import carrying_over, lifecycle
from seqgpt_supervisor.carrying_over import carried_over, kept_flags
from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.rpc import WEB
from seqgpt_supervisor.settings import Settings
from seqgpt_supervisor.settings_file import store_settings, stored_settings
from tests.support.service import wait_for

KEY = {"access_key": "open sesame"}
PUBLIC = {"public_url": "https://box.example/"}


def after(before, *, reset=False, unset=(), **given):
    return carried_over(Settings.read(**before), Settings.read(**given), reset=reset, unset=unset)


def changes(before, **options):
    return carrying_over.changes(Settings.read(**before), after(before, **options))


def test_settings_stay_until_they_are_changed_unset_or_reset():
    before = KEY | {"retention_days": 9, "disk_quota_gb": 3}
    assert changes(before) == []
    assert changes(before, slow_s=7) == ["--slow-s was 5.0, and is now 7.0."]
    for spelling in ("retention-days", "--retention-days", "retention_days"):
        assert changes(before, unset=[spelling]) == ["--retention-days was 9.0, and is now none."]
    assert changes(before, reset=True, retention_days=9) == [
        "--disk-quota-gb was 3.0, and is now 50.0."
    ]
    assert kept_flags(Settings.read(slow_s=7), after(before, slow_s=7, retention_days=9)) == [
        "--access-key (hidden)",
        "--retention-days 9.0",
        "--disk-quota-gb 3.0",
    ]


@pytest.mark.parametrize(
    ("name", "says"), [("prot", "no setting"), ("home", "no setting"), ("port", "it is given")]
)
def test_what_cannot_be_unset_is_refused(name, says, monkeypatch):
    monkeypatch.setenv("SEQGPT_PORT", "8123")
    with pytest.raises(ServiceError, match=says):
        after({}, unset=[name])


def test_the_key_goes_only_when_that_is_asked_for():
    assert after(KEY | PUBLIC, reset=True).access_key == "open sesame"
    assert changes(KEY, open_access=True)[0] == "--access-key was (hidden), and is now none."
    assert after(KEY, unset=["access-key"]).access_key is None
    assert after(KEY | PUBLIC, unset=["access-key"]).access_problem


def test_an_old_waiver_opens_nothing_new():
    waived = {"open_access": True}
    assert not after(waived | PUBLIC, slow_s=7).access_problem
    assert after(waived | PUBLIC, reset=True, **PUBLIC).access_problem
    assert after(waived, host="0.0.0.0").access_problem
    assert after(waived, **PUBLIC).access_problem
    assert not after(waived | PUBLIC, **KEY).open_access
    assert after(waived | PUBLIC | KEY, unset=["access-key"]).access_problem


def test_one_servers_key_is_not_sent_to_another():
    before = {"engine_url": "http://one.example:8000", "engine_key": "its-key"}
    assert after(before, engine_url="http://one.example:8001").engine_key == "its-key"
    assert after(before, engine_url="http://two.example:8000").engine_key is None


@pytest.mark.parametrize("options", [{}, {"reset": True}])
def test_damaged_settings_may_have_had_a_key_and_are_not_replaced_unasked(tmp_path, options):
    (tmp_path / "settings.json").write_text(json.dumps({"version": 1})[:-1])
    with pytest.raises(ServiceError, match=r"is damaged.*--reset"):
        lifecycle.start(Settings.read(home=tmp_path, model="/nowhere"), **options)


def test_a_variable_does_not_pass_for_a_setting_that_a_release_did_not_store(tmp_path, monkeypatch):
    (tmp_path / "settings.json").write_text(json.dumps({"version": 1, "settings": PUBLIC}))
    monkeypatch.setenv("SEQGPT_USER_HEADER", "User")
    assert stored_settings(Home(tmp_path)).access_problem


def test_a_new_setting_is_hidden_until_it_is_known_to_be_safe():
    class Later(Settings):
        webhook: str = Field("")

    settings = Later.read(webhook="hunter2", engine_url="http://a.example/hunter2", max_queue=32)
    printed = [settings.shown(), repr(settings), kept_flags(Later.read(), settings)]
    printed.append(carrying_over.changes(Later.read(), settings))
    for text in map(str, printed):
        assert ("32" in text, "webhook" in text, "hunter2" in text) == (True, True, False)


def test_a_quoted_error_keeps_only_the_server_of_an_address():
    error = OSError("Server error for url 'https://me:p@ss@a.example:8443/token/api?key=1' (500)")
    assert first_line(error) == "Server error for url 'https://a.example:8443' (500)"


@pytest.mark.slow
def test_up_keeps_unsets_and_resets(own_service):
    def stored():
        settings = stored_settings(service.home)
        return settings.retention_days, settings.max_queue, settings.slow_s

    service = own_service.up("--access-key", "open sesame", "--retention-days", 9, "--max-queue", 8)
    service.run("down")
    assert "--retention-days 9.0" in service.up("--slow-s", 7).started.stderr
    assert stored() == (9, 8, 7)
    assert "Stopped" not in service.started.stderr
    assert "Stopped" in service.up("--keep", "--unset", "max-queue").started.stderr
    assert stored() == (9, 64, 7)
    service.up("--reset")
    assert stored() == (None, 64, 5)
    assert service.http.get("/v1/jobs").status_code == 401
    assert "already running" in service.up("--reset").started.stderr


@pytest.mark.slow
def test_a_released_proxy_setting_without_a_key_never_comes_up_open(own_service):
    service = own_service.up()
    store_settings(stored_settings(service.home).model_copy(update=PUBLIC))
    service.run("-c", service.home.config, "restart", WEB, program="supervisorctl")
    wait_for(service.state)
    refused = service.http.get("/v1/jobs")
    assert (refused.status_code, "--public-url" in refused.text) == (403, True)
    for words in (["restart", "--web"], ["status"], ["up"]):
        done = service.run(*words)
        assert (done.returncode > 0, "--open-access" in done.stderr) == (True, True), words
    assert service.http.get("/v1/jobs").status_code == 403
    assert service.up("--open-access").http.get("/v1/jobs").status_code == 200


@pytest.mark.parametrize(
    ("url", "address"),
    [(None, ""), ("https://llm.example.com:8443/t0ken/v1?key=1", "https://llm.example.com:8443")],
)
def test_visitors_see_a_remote_engines_address_without_its_path(url, address):
    assert Settings.read(engine_url=url).engine_address == address
