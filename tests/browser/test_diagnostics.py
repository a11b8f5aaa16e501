import json
import re

import pytest
from playwright.sync_api import expect

from seqgpt_supervisor.home import MARKER
from seqgpt_supervisor.rpc import WEB, WORKER
from tests.support.browser import seen
from tests.support.faults import GB, bystander, delaying_proxy

MARKUP = "<img src=x onerror=alert(1)>"
GREEN = "rgb(13, 106, 99)"


def open_diagnostics(visit, url, token=None):
    page = visit(url)
    page.get_by_role("tab", name="Diagnostics").click()
    expect(page.locator(".verdict")).to_be_visible()
    if token:
        page.locator("#admin-token input").fill(token)
        page.locator("#sign-in").click()
        expect(page.locator("#restart")).to_be_visible()
    return page


def test_a_visitor_sees_figures_only_and_polling_stops_with_the_tab(service, visit):
    page = open_diagnostics(visit, service.url)
    expect(page.locator(".tile")).not_to_have_count(0)
    expect(page.locator("#restart, .log")).to_have_count(0)
    page.locator("#admin-token input").fill("wrong")
    page.locator("#sign-in").click()
    seen(page.locator("#sign-in-outcome .notice"), "admin.token on")

    page.get_by_role("tab", name="Analyze").click()
    page.wait_for_timeout(2500)
    bodies = []
    page.on("response", lambda reply: "ping" in reply.url or bodies.append(reply.text()))
    page.wait_for_timeout(4500)
    assert bodies  # the status bar goes on
    assert [body for body in bodies if "data-cause" in body] == []


@pytest.mark.slow
def test_the_browser_times_every_request_that_is_answered(service, visit):
    page = open_diagnostics(visit, service.url, service.home.admin_token())

    def probe_ms():
        return json.loads(page.evaluate("seqgpt.timeProbe()"))["probe_ms"]

    # The whole page shares one buffer of timings, which fills up and can be emptied.
    page.evaluate("void setInterval(() => performance.clearResourceTimings())")
    assert probe_ms() > 0
    page.evaluate("performance.setResourceTimingBufferSize(0)")
    assert probe_ms() > 0
    page.evaluate("void (PerformanceObserver.prototype.observe = () => {})")  # a private browser
    assert probe_ms() > 0
    page.context.clear_cookies()
    assert probe_ms() is None


@pytest.mark.slow
def test_figures_are_marked_stale_while_the_server_hangs(service, visit):
    page = open_diagnostics(visit, service.url)
    page.route("**/v1/ping*", lambda _: None)
    expect(page.locator("body.unreachable")).to_be_attached()
    page.unroute_all()
    expect(page.locator("body.unreachable")).not_to_be_attached()


@pytest.mark.slow
def test_an_admin_checks_restarts_and_clears_strays(own_service, nvml, visit):
    own_service.env |= nvml.env
    service = own_service.up()
    page = open_diagnostics(visit, service.url, service.home.admin_token())
    outcome = page.locator("#action-outcome")

    page.locator("#run-check").click()
    expect(
        outcome.locator("tr", has_text="from this browser").locator("td").nth(1)
    ).to_contain_text(re.compile(r"\d m?s"))

    worker = service.process(WORKER)
    page.locator("#restart").click()
    seen(outcome, "five seconds to finish")
    assert service.process(WORKER) == worker
    page.locator("#restart-model").click()
    seen(outcome, "The model was restarted")
    assert service.process(WORKER) != worker
    expect(page.locator("line.restart").first).to_be_attached()

    with (
        bystander(env={MARKER: str(service.home.path)}, arguments=[MARKUP]) as orphan,
        bystander() as unrelated,
    ):
        live = service.process(WORKER).pid
        nvml.set(
            pid0=orphan.pid, bytes0=2 * GB, pid1=unrelated.pid, bytes1=GB, pid2=live, bytes2=GB
        )
        expect(page.locator(".gpu")).to_contain_text("ours 1.0 GB · others 3.0 GB")
        page.locator("#strays").click()
        for text in (
            "Our orphan",
            MARKUP,
            "Our live worker · protected",
            "Unidentifiable · protected",
        ):
            expect(outcome).to_contain_text(text)
        expect(page.locator("#stray-picks input")).to_have_count(1)
        expect(page.locator("#stray-picks input")).to_be_checked()
        page.locator("#strays-end").click()
        expect(outcome).to_contain_text(f"Ended: {orphan.pid}.")
        expect(outcome).to_contain_text("freed: 2.0 GB")
        assert (orphan.wait(), unrelated.poll()) == (-15, None)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download a report").click()
    assert "clear strays" in download.value.path().read_text()

    web = service.process(WEB)
    page.locator("#restart").click()
    with page.expect_event("load", timeout=60_000):
        page.locator("#restart-web").click()
    expect(page.locator("#figures")).to_contain_text("restart seqgpt-web")
    assert service.process(WEB) != web


@pytest.mark.alone
@pytest.mark.slow
def test_word_of_a_success_stays_beside_a_fault_but_not_in_green(own_service, visit):
    service = own_service.up()
    page = open_diagnostics(visit, service.url, service.home.admin_token())
    page.locator("#restart").click()
    page.locator("#restart-model").click()
    notice = seen(page.locator("#action-outcome .notice"), "The model was restarted")
    expect(page.locator(".verdict.good")).to_be_visible()
    expect(notice).to_have_css("border-left-color", GREEN)

    service.run("-c", service.home.config, "stop", WORKER, program="supervisorctl")
    expect(page.locator(".verdict.bad")).to_be_visible()
    expect(notice).not_to_have_css("border-left-color", GREEN)
    page.wait_for_timeout(1000)
    seen(notice, "The model was restarted")


@pytest.mark.slow
def test_a_click_after_a_reload_wins_over_the_tab_that_was_open(service, visit):
    page = visit(service.url)
    page.locator("#classify-text textarea").fill("kept")
    page.route("**/gradio_api/run/*", lambda _: None)  # held, so the page is not yet connected
    page.reload()
    page.get_by_role("tab", name="Diagnostics").click()
    page.unroute_all()
    expect(page.locator("#classify-text textarea")).to_have_value("kept")
    page.wait_for_timeout(1000)  # the status comes, and with it the tabs that the model serves
    assert page.get_by_role("tab", name="Diagnostics").get_attribute("aria-selected") == "true"


@pytest.mark.alone
@pytest.mark.slow
def test_a_slow_network_is_a_measured_verdict(own_service, visit):
    service = own_service.up()
    with delaying_proxy(service.port, 0.8) as port:
        page = open_diagnostics(visit, f"http://127.0.0.1:{port}", service.home.admin_token())
        service.wait_for_verdict("network")
        expect(page.locator(".verdict h2")).to_have_text("The network is slow")
        page.locator("#run-check").click()
        expect(page.locator("#action-outcome")).to_contain_text(
            "jumps at this step: The same from this browser"
        )
        page.close()
