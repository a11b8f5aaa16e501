"""Follows the guide in a browser, against a running service, and saves the docs' pictures.

python docs/pictures.py http://127.0.0.1:7860
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

DOCS = Path(__file__).parent
WORDS = {
    "": ("en-US", "Use as labels", "date"),
    ".zh": ("zh-CN", "用作标签", "日期"),
}


def save(page, name, part=None):
    page.wait_for_timeout(2000)
    expect(page.locator("[data-busy]")).to_have_count(0)
    (page.locator(part) if part else page).screenshot(path=DOCS / "images" / f"{name}.png")


def first_screen(page):
    page.get_by_role("tab", name="Extract").click()
    text = "Maria Lopez of Northwind Traders opened a new shop in Lisbon on Monday."
    page.locator("#extract-text textarea").fill(text)
    page.locator("#extract-editor textarea").fill("person, company, city, day")
    page.locator("#extract-run").click()
    expect(page.locator("#extract-result mark").first).to_be_visible()
    save(page, "analyze")
    page.get_by_role("tab", name="Diagnostics").click()
    expect(page.locator("#figures table").first).to_be_attached()
    save(page, "diagnostics")


def guide(page, suffix):
    _, use, date = WORDS[suffix]
    steps = page.locator(".steps a")
    page.locator("[role=tab][data-tab-id=projects]").click()
    page.locator("#upload input[type=file]").set_input_files(DOCS / f"comments{suffix}.csv")
    steps.nth(0).click()
    save(page, f"data{suffix}")
    steps.nth(1).click()
    page.locator("#suggest-themes").click()
    expect(page.locator(".theme").first).to_be_visible()
    save(page, f"themes{suffix}", "#themes")
    page.get_by_role("button", name=use).click()
    expect(page.locator("#estimate")).to_be_visible()
    page.locator("#frame").scroll_into_view_if_needed()
    save(page, f"questions{suffix}")
    page.locator("#start-job").click()
    expect(page.locator(".review")).to_be_visible()
    save(page, f"check{suffix}")
    steps.nth(3).click()
    page.locator("#pick-by").select_option(date)
    expect(page.locator("#chart .drawing")).to_contain_text("2026-11")
    save(page, f"chart{suffix}", "#chart")


if __name__ == "__main__":
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        for suffix, (locale, *_) in WORDS.items():
            page = browser.new_page(locale=locale, viewport={"width": 1100, "height": 720})
            page.goto(sys.argv[1])
            expect(page.locator(".state.ready")).to_be_visible()
            if not suffix:
                first_screen(page)
            guide(page, suffix)
