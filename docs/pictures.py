"""Follows the guide in a browser, against a running service, and saves the docs' pictures.

python docs/pictures.py http://127.0.0.1:7860
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

DOCS = Path(__file__).parent
WORDS = {
    "": ("en-US", "File", "Fewer", "Use as labels", "Split by", "date"),
    ".zh": ("zh-CN", "文件", "更少", "用作标签", "分组依据", "日期"),
}


def save(part, name):
    part.screenshot(path=DOCS / "images" / f"{name}.png")


def first_screen(page):
    page.get_by_role("tab", name="Extract").click()
    text = "Maria Lopez of Northwind Traders opened a new shop in Lisbon on Monday."
    page.locator("#extract-text textarea").fill(text)
    page.locator("#extract-fields textarea").fill("person, company, city, day")
    page.locator("#extract-run").click()
    expect(page.locator("#extract-result mark").first).to_be_visible()
    save(page, "analyze")
    page.get_by_role("tab", name="Diagnostics").click()
    expect(page.locator("#figures table").first).to_be_attached()
    save(page, "diagnostics")


def guide(page, suffix):
    _, file, fewer, use, split, date = WORDS[suffix]
    page.get_by_role("tab", name=file).click()
    page.locator("#upload input[type=file]").set_input_files(DOCS / f"comments{suffix}.csv")
    expect(page.locator("#preview")).to_contain_text("120")
    page.locator("#suggest-themes").click()
    expect((themes := page.locator(".theme")).first).to_be_visible()
    while (count := themes.count()) > 4:
        page.get_by_role("button", name=fewer, exact=True).click()
        expect(
            page.locator(f"#themes .theme:first-child:nth-last-child(-n+{count - 1})")
        ).to_be_visible()
    save(page.locator("#themes"), f"themes{suffix}")
    page.get_by_role("button", name=use).click()
    expect(page.locator("#file-labels-understood .name").first).to_be_visible()
    page.locator("#start-job").click()
    expect(card := page.locator("form.review")).to_be_visible()
    save(card, f"review{suffix}")
    page.get_by_label(split).select_option(date)
    expect(page.locator("#chart svg")).to_contain_text("2026-11")
    save(page.locator("#chart"), f"chart{suffix}")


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
                page.get_by_role("tab", name="Analyze").click()
            guide(page, suffix)
