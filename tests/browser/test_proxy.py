"""The page under a sub-path, behind a real nginx: as the docs have it, and as hosts do."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import box, drop, seen
from tests.support.service import free_port, wait_for

PREFIX = "/user/a@b/proxy/8080/"
MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def nginx(folder, service, location=None, port=None):
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    location = location or (Path(__file__).parents[2] / "docs" / "nginx.conf").read_text()
    port, kinds = port or free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off;"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port};\n{location.replace('7860', str(service.port))} }} }}"
    )

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_the_documented_proxy_lets_nobody_into_a_service_without_a_key(service, tmp_path):
    with nginx(tmp_path, service) as origin:
        refused = httpx.get(f"{origin}/seqgpt/", trust_env=False)
    assert refused.status_code == 403
    assert "SEQGPT_ACCESS_KEY" in refused.text


@pytest.mark.slow
def test_a_chinese_visitor_labels_a_file_and_signs_in(own_service, visit, tmp_path):
    service = own_service.up("--root-path", "/seqgpt", "--open-access")
    (source := tmp_path / f"{MARKUP}.csv").write_text(
        f"id,text{MARKUP}\n007,I love it\n8,{MARKUP}\n"
    )
    with nginx(tmp_path, service) as origin:
        page = visit(url := f"{origin}/seqgpt", locale="zh-CN")
        assert page.url == f"{url}/zh/"
        missing = []
        page.on(
            "response", lambda response: response.status == 404 and missing.append(response.url)
        )

        drop(page, source)
        expect(page.locator("#trial")).to_contain_text(MARKUP)
        box(page, "标签").fill(f"positive,negative,{MARKUP}")
        page.locator("#start-job").click()
        expect(page.locator("#frame .job-state")).to_have_text("已完成")
        with page.expect_download() as download:
            page.locator("#download").click()
        assert "007,I love it," in download.value.path().read_text("utf-8-sig")

        page.get_by_role("link", name="English").click()
        expect(page.locator("#frame .job-state")).to_have_text("Done")
        page.get_by_role("tab", name="Diagnostics").click()
        page.locator("#admin-token input").fill(service.home.admin_token())
        page.locator("#sign-in").click()
        page.locator("#run-check").click()
        expect(page.locator("#action-outcome")).to_contain_text("The same from this browser")
        expect(page.locator("#action-outcome")).not_to_contain_text("fails")
        assert (page.url, missing) == (f"{url}/#diagnostics", [])


@pytest.mark.slow
def test_a_hosts_proxy_needs_its_address_and_the_page_says_so(
    own_service, visit, chromium, tmp_path
):
    # Host becomes the service's own address, and no header tells of the public one.
    rewriting = f"location {PREFIX} {{ proxy_pass http://127.0.0.1:7860/; }}"
    stripping = rewriting.replace("; }", "; proxy_set_header Host $http_host; }")
    port = free_port()
    url = f"http://rented.localhost:{port}{PREFIX}"
    service = own_service.up()
    with nginx(tmp_path, service, rewriting, port), chromium.new_page() as page:
        page.goto(url)
        seen(page.locator(".refused"), f"--public-url {url}")
    with nginx(tmp_path, service, stripping, port), chromium.new_page() as page:
        page.goto(url)
        expect(page.locator("body")).to_contain_text("--public-url")

    assert "--open-access" in service.run("up", "--public-url", url).stderr
    assert url in service.up("--public-url", url, "--open-access").started.stdout
    (source := tmp_path / "a.csv").write_text("text\nNever again\n")
    for location, address in ((rewriting, url), (stripping, f"{url}zh/"), (stripping, service.url)):
        with nginx(tmp_path, service, location, port):
            page = visit(address)
            drop(page, source)
            expect(page.locator("#trial")).to_contain_text("Never again")
            expect(page.locator(".refused")).to_be_hidden()
            page.close()
