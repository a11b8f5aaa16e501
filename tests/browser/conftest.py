import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import find_chromium

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    path = find_chromium()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(chromium):
    """A new visitor's page. An injected script, an outside request or an error fails the test."""
    contexts, origins, faults = [], [], []

    def note(request):
        if not request.url.startswith((*origins, "data:", "blob:")):
            faults.append(request.url)

    def open_page(url, **options):
        origins.append("/".join(url.split("/")[:3]) + "/")
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", note)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        expect(page.locator(".state.ready")).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
