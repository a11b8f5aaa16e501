"""This machine's Chromium, axe in it, and what tests do with the page."""

import csv
import os
import shutil

from playwright.sync_api import expect

# The headless shell loads a page for under half the CPU time of the whole browser.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def find_chromium():
    return next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *NAMES])), None)


def accessibility_faults(page):
    """What axe finds against WCAG 2 A and AA."""
    from axe_playwright_python.sync_playwright import Axe

    options = {"runOnly": ["wcag2a", "wcag2aa"], "resultTypes": ["violations"]}
    found = Axe().run(page, options=options).response["violations"]
    return [(rule["id"], node["html"][:120]) for rule in found for node in rule["nodes"]]


def seen(part, text=None):
    """On the screen, where its user is looking, and not merely in the page."""
    if text is not None:
        expect(part).to_contain_text(text)
    expect(part).to_be_in_viewport()
    return part


def settled(page):
    """Until no panel is asking, or about to."""
    page.wait_for_function("Object.values(seqgpt.panels).every((p) => !p.waiting && !p.typing)")


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def step(page, name):
    page.locator("#frame").get_by_role("link", name=name).click()


def drop(page, *paths):
    if not page.locator("#upload").is_visible():
        page.locator("#main-tabs [role=tab][data-tab-id=projects]").click()
    expect(page.locator("#upload")).to_be_visible()
    page.locator("#upload input[type=file]").set_input_files(paths)


def run_file(page, path, content, **typed):
    """From the list of projects to the first row of Check."""
    path.write_text(content)
    drop(page, path)
    for name, words in typed.items():
        box(page, name).fill(words)
    page.locator("#start-job").click()
    expect(page.locator(".review")).to_be_visible()
    return page


def downloaded_rows(page):
    with page.expect_download() as download:
        page.locator("#download").click()
    return list(csv.DictReader(download.value.path().open(encoding="utf-8-sig")))
