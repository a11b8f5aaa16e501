"""Charts that cross, open and lead to their rows, and the report."""

import re

import docx
from playwright.sync_api import expect

from seqgpt_webui.workspace.archive import write_archive
from tests.support.browser import accessibility_faults, step
from tests.support.reviews import answer_reviews, reviews_codebook, reviews_table
from tests.support.store import new_job, new_project


def test_a_chart_is_opened_crossed_and_sent_as_a_report(service, visit, tmp_path):
    (source := tmp_path / "reviews.csv").write_text(reviews_table(200))
    codebook = reviews_codebook(groups=True)
    project = new_project(tmp_path, codebook, "Shop")
    job = answer_reviews(new_job(tmp_path, source, source.name, project, column="text"))
    page = visit(service.url)
    page.get_by_role("tab", name="Projects").click()
    with page.expect_file_chooser() as choosing:
        page.locator("#open-project").click()
    write_archive(job.project, [job], archive := tmp_path / "shop.zip")
    choosing.value.set_files(archive)
    step(page, "Findings")

    def bar(name):
        return page.locator("#chart").get_by_role("button", name=name)

    bar("food, 100 · 50%").click()
    bar("salad (positive), 50").press("Enter")
    expect(page.locator("#row-range")).to_contain_text("of 50")
    page.locator("#close-group").click()

    page.get_by_label("Split by").select_option(label="again")
    bar("no: waiter, 100%▲").click()
    expect(page.locator("#row-range")).to_contain_text("of 40")
    page.get_by_label("Split by").select_option("stars")
    expect(page.locator("#change")).to_contain_text("“about: waiter” goes with a lower mean")
    assert accessibility_faults(page) == []
    with page.expect_download() as picture:
        page.get_by_role("button", name="Save as a picture").click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    with page.expect_download() as report:
        page.get_by_role("link", name="Report in Word").click()
    paragraphs = docx.Document(report.value.path()).paragraphs
    assert any(re.search("waiter.* 1.50 with it", paragraph.text) for paragraph in paragraphs)
