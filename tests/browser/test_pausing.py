import pytest
from playwright.sync_api import expect

from tests.browser.test_diagnostics import open_diagnostics
from tests.support.jobs import create, numbered, progress, wait_for_state


@pytest.mark.slow
def test_an_admin_pauses_by_a_click_that_can_be_called_off_and_resumes(service, visit):
    page = open_diagnostics(visit, service.url, service.home.admin_token())
    job = create(service, numbered(20_000)).json()
    button = page.locator(f'[data-job="{job["id"]}"]')

    def press_over_two_ticks():
        button.hover()
        page.mouse.down()
        page.wait_for_timeout(200)
        shown = page.locator("#figures .prose").inner_text()
        page.wait_for_timeout(4000)
        assert page.locator("#figures .prose").inner_text() == shown
        assert progress(service, job)["state"] == "running"

    try:
        press_over_two_ticks()
        page.mouse.move(0, 0)
        page.mouse.up()
        press_over_two_ticks()
        page.mouse.up()
        expect(button).to_have_text("Resume")
        assert "An admin has paused" in wait_for_state(service, job, "paused")["message"]
        button.click()
        expect(button).to_have_text("Pause")
        assert progress(service, job)["state"] == "running"

        button.hover()
        page.mouse.down()
        page.context.clear_cookies()
        page.mouse.up()
        expect(page.locator("#sign-in-outcome .notice.bad")).to_be_visible()
        assert progress(service, job)["state"] == "running"
    finally:
        service.http.delete(f"/v1/jobs/{job['id']}")
