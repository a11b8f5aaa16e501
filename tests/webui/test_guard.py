"""Which hosts, origins and forwarded requests get in."""

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from seqgpt_supervisor.errors import ServiceError
from seqgpt_supervisor.home import Home
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.api.guard import Guard

PUBLIC = {"public_url": "https://Box.example:8443/user/a@b/proxy/7860/"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQGPT_HOME", str(tmp_path))
    (home := Home(tmp_path)).token_file.write_text("the admin's token")
    return home


def post(settings, **headers):
    client = TestClient(Guard(Response(), Settings.read(**settings)), "http://127.0.0.1:7860")
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.post("/v1/classify", headers=sent)


def gets_in(settings, **headers):
    """By its Host and Origin alone."""
    return post(settings | {"open_access": True}, **headers).is_success


@pytest.mark.parametrize(
    "settings",
    [
        PUBLIC,
        *(
            {"allowed_hosts": f"other.test, {spelling}"}
            for spelling in (
                "box.example",
                "*.example",
                ".example",
                "box.example:8443",
                "https://box.example:8443/",
            )
        ),
    ],
)
def test_every_spelling_lets_its_own_page_in_and_no_other(settings):
    assert gets_in(settings, host="box.example:8443", origin="https://box.example:8443")
    assert gets_in(settings, origin="https://box.example:8443")  # Host was rewritten
    for name in ("box.example.evil.test", "badexample", "null"):
        assert not gets_in(settings, host=name)
        assert not gets_in(settings, origin=f"https://{name}:8443")


@pytest.mark.parametrize("origin", ["https://box.example", "http://box.example:8443"])
def test_a_public_url_is_one_origin(origin):
    assert not gets_in(PUBLIC, origin=origin)
    assert gets_in({"allowed_hosts": "https://box.example"}, origin="https://box.example")


def test_a_wildcard_does_not_let_the_neighbours_pages_in():
    assert not gets_in(
        {"allowed_hosts": "*.example"}, origin="https://next.example", sec_fetch_site="same-site"
    )
    assert not gets_in({"allowed_hosts": "*.example"}, origin="http://next.example")
    assert not gets_in({"allowed_hosts": "*.*"}, origin="https://other.test")
    assert gets_in({"allowed_hosts": "fd00::5"}, origin="http://[fd00::5]:8080")
    assert gets_in({"allowed_hosts": "*"}, host="any.test", origin="http://any.test")
    assert not gets_in({"allowed_hosts": "*"}, host="any.test", origin="http://other.test")


def test_the_sub_path_as_people_give_it():
    for settings in (PUBLIC, {"root_path": "/user/a@b/proxy/7860/"}):
        assert Settings.read(**settings).sub_path == "/user/a@b/proxy/7860"
    assert Settings.read(root_path="/").sub_path == ""


@pytest.mark.parametrize(
    "settings",
    [{"public_url": "box.example"}, {"public_url": "https://box/?a=1"}, {"root_path": "a b"}],
)
def test_a_wrong_address_names_its_flag(settings):
    with pytest.raises(ServiceError, match=f"--{next(iter(settings)).replace('_', '-')}"):
        Settings.read(**settings)


@pytest.mark.parametrize(
    "sign",
    [
        {"forwarded": "for=192.0.2.7"},
        {"x_forwarded_for": "192.0.2.7"},
        {"x_forwarded_proto": "https"},
        {"x_real_ip": "192.0.2.7"},
        {"via": "1.1 gateway"},
        {"host": "192.0.2.1:8080"},
    ],
)
def test_a_forwarded_request_needs_a_key_a_user_or_the_waiver(sign):
    assert post({}).is_success
    refused = post({}, **sign)
    assert refused.status_code == 403
    assert all(word in refused.text for word in ("proxy", "SEQGPT_ACCESS_KEY", "--open-access"))
    assert post({"open_access": True}, **sign).is_success

    keyed = {"access_key": "open sesame", "open_access": True, "user_header": "User"}
    assert post(keyed, user="ann", **sign).status_code == 401
    assert post(keyed, authorization="Bearer open sesame", **sign).is_success

    assert post({"user_header": "User"}, user="ann", **sign).is_success
    assert "has no User" in post({"user_header": "User"}, user=" ", **sign).text


@pytest.mark.parametrize(
    "settings",
    [PUBLIC, {"allowed_hosts": "box.example"}, {"root_path": "/a"}, {"host": "0.0.0.0"}],
)
def test_settings_that_let_others_in_shut_the_door_however_the_service_was_started(settings, home):
    """Some proxies leave no sign in a request."""
    assert "--open-access" in post(settings).json()["error"]["message"]
    assert post(settings, authorization=f"Bearer {home.admin_token()}").is_success
    signing_in = settings | {"user_header": "User"}
    assert post(signing_in).status_code == 403
    assert post(signing_in, user="ann").is_success == ("host" not in settings)
