"""From a dropped file to its download."""

import csv
import re
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, box, click, drop, run_file, seen, step
from tests.support.documents import write_docx, write_pdf
from tests.support.scans import write_scan
from tests.support.service import wait_for

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_file_is_run_once_in_three_clicks(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text("id,text\n1,I love it\n2,Never again\n")
    page = visit(service.url)
    page.get_by_role("tab", name="Projects").click()
    drop(page, source)
    seen(box(page, "Labels")).fill("positive, negative")
    seen(page.locator("#start-job")).dblclick()
    seen(page.locator("#frame .job-state"), "Done")
    with page.expect_download() as download:
        seen(page.locator("#download")).click()
    rows = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    assert [row["label"] for row in rows] == ["positive", "negative"]
    assert len(page.request.get(f"{service.url}/v1/jobs").json()["jobs"]) == 1
    assert page.request.get(f"{service.url}/v1/projects").json()["projects"] == []

    page.go_back()
    seen(page.get_by_text("This file has been run."))
    page.get_by_role("link", name="Open its project").click()
    seen(page.locator(".review"))


@pytest.mark.slow
def test_a_workbook_is_read_as_its_user_says(service, visit, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    book.active.append(["Nothing here"])
    sheet = book.create_sheet("Tickets")
    sheet.append(["December's tickets"])
    sheet.append(["id", "mood", MARKUP])
    for n in range(30):
        mood = ["I love it", "Never again", "Never again"][n % 3]
        sheet.append([f"{n:03}", mood, f"{MARKUP} {n}"])
    book.save(source := tmp_path / "工单.xlsx")

    page = visit(service.url)
    drop(page, source)
    seen(page.locator("#preview"), "Nothing here")
    page.get_by_label("Sheet").select_option("Tickets")
    seen(page.locator("#preview h2"), "30 rows")
    expect(page.locator("#pick-header_row")).to_have_value("2")
    expect(page.locator("#preview th.picked")).to_have_text(MARKUP)
    page.get_by_label("Text column").select_option("mood")
    expect(page.locator("#preview th.picked")).to_have_text("mood")
    page.reload()
    expect(page.locator("#preview th.picked")).to_have_text("mood")
    expect(page.get_by_label("Sheet")).to_have_value("Tickets")
    assert accessibility_faults(page) == []

    page.get_by_role("link", name="Next: the questions").click()
    page.locator("#start-job").click()
    seen(page.locator("#questions .said"), "Give labels, fields, or both")
    box(page, "Labels").fill("positive, negative")
    seen(page.locator("#estimate"), "(2 different texts) will take")
    page.locator("#start-job").click()
    seen(page.locator("#frame .job-state"), "Done")
    step(page, "Findings")
    for bar in ("negative, 20 · 67%", "positive, 10 · 33%"):
        expect(page.get_by_role("button", name=bar)).to_be_visible()
    step(page, "Data")
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    assert download.value.suggested_filename == "工单.seqgpt.xlsx"
    download.value.save_as(result := tmp_path / "result.xlsx")
    rows = list(openpyxl.load_workbook(result)["Tickets"].values)
    assert [(row[0], row[3]) for row in rows[1:4]] == [
        ("id", "label"),
        ("000", "positive"),
        ("001", "negative"),
    ]

    stranger = visit(page.url)
    seen(stranger.get_by_text("You are not in this project"))
    stranger.get_by_role("link", name="All my projects").click()
    seen(stranger.locator("#recent-files"), "Files that you run appear here")
    assert "工单" not in stranger.content()


@pytest.mark.slow
def test_an_unreadable_file_names_its_cause_and_can_be_put_right(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_bytes(b"id,text\n1,a:x\n2,b,c:y\n3,d:z\n")
    page = visit(service.url, locale="zh-CN")
    drop(page, source)
    seen(page.locator("#preview .notice"), "第 3 行有 3 个单元格")
    seen(page.locator("#pick-separator")).select_option(label="制表符")
    seen(page.locator("#preview table"), "2,b,c:y")

    source.write_text('id,text\n1,"so-so\n2,fine\n3,good\n')
    drop(page, source)
    seen(page.locator("#preview .notice"), "第 2 行")
    page.locator("#pick-quotes").select_option("none")
    expect(page.locator("#preview td.picked")).to_have_text(['"so-so', "fine", "good"])

    (source := tmp_path / "a.zip").write_bytes(b"PK\x03\x04 and no more")
    page.get_by_role("link", name="项目", exact=True).click()
    with page.expect_file_chooser() as choosing:
        page.locator("#open-project").click()
    choosing.value.set_files(source)
    seen(page.locator("#upload-refusal .notice"))


def test_documents_are_opened_one_or_a_folder(service, visit, tmp_path):
    write_pdf(tmp_path / "order.pdf", "Thank you.", "Ship it to Oslo")
    write_pdf(tmp_path / "secret.pdf", "Secret", is_locked=True)
    page = visit(f"{service.url}/#extract")
    with page.expect_file_chooser() as choosing:
        page.locator("#extract-document").click()
    choosing.value.set_files(tmp_path / "secret.pdf")
    seen(page.locator("#extract-note .notice"), "password")
    with page.expect_file_chooser() as choosing:
        page.locator("#extract-document").click()
    choosing.value.set_files(tmp_path / "order.pdf")
    expect(page.locator("#extract-text textarea")).to_have_value(re.compile("Oslo"))
    box(page, "Fields").fill("city")
    page.locator("#extract-run").click()
    seen(page.locator("#extract-result"), "page 2")

    page.get_by_role("tab", name="Projects").click()
    with page.expect_file_chooser() as choosing:
        page.locator("#folder").click()
    choosing.value.set_files(tmp_path)
    seen(page.locator("#not-read"), "secret.pdf The document is protected")
    page.get_by_role("link", name="Next: the questions").click()
    seen(page.locator("#trial"), "2 of 2 rows")
    box(page, "Fields").fill("city")
    page.locator("#start-job").click()
    seen(page.locator(".review h2"), "order.pdf")
    seen(page.locator("#incomplete"), "not read in full: 1")
    seen(page.locator("#progress"), "2 left")
    page.keyboard.press("s")
    seen(page.locator(".review .notice"), "protected by a password")
    step(page, "Data")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    order, secret = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    assert (order["file"], order["city"], order["city_page"]) == ("order.pdf", "Oslo", "2")
    assert "password" in secret["note"]
    step(page, "Findings")
    expect(page.locator("#rows li").last).to_contain_text("secret.pdf")


def test_a_scan_is_tried_run_and_checked_beside_its_page(service, visit, tmp_path):
    drop(page := visit(service.url), write_scan(tmp_path / "a.tif", "Thank you", "Ship it to Oslo"))
    seen(page.locator("#trial .tried"), "Thank you")
    box(page, "Fields").fill("city")
    page.locator("#start-job").click()
    seen(page.locator(".review .passage mark"), "Oslo")
    first, second = (page.get_by_role("img", name=f"Page {number}") for number in (1, 2))
    expect(first).to_have_js_property("naturalWidth", 640)
    mark, picture = seen(page.locator(".scans i")).bounding_box(), second.bounding_box()
    assert 0.25 < (mark["x"] - picture["x"]) / picture["width"] < 0.3
    assert picture["y"] < mark["y"] < picture["y"] + picture["height"]
    assert accessibility_faults(page) == []


@pytest.mark.slow
def test_a_deleted_file_and_a_cleared_browser_both_get_their_work_back(service, visit, tmp_path):
    page = run_file(visit(service.url), tmp_path / "week1.csv", "text\nI love it\n", Labels="a, b")
    page.evaluate("window.confirm = () => true")
    step(page, "Data")
    click(page, "Delete")
    seen(page.locator("#deleted"), "Days left: 7")
    expect(page.locator("#recent-files a")).to_have_count(0)
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Restore").dblclick()
    seen(page.locator("#recent-files"), "week1.csv")
    click(page, "My personal link")
    link = seen(page.locator("#secret-link"), "#me=")

    elsewhere = visit(link.inner_text())
    assert elsewhere.request.get(f"{service.url}/v1/jobs").json() == {"jobs": []}
    click(elsewhere, "It is mine")
    seen(elsewhere.locator("#recent-files"), "week1.csv")


@pytest.mark.slow
def test_reading_an_upload_ends_with_its_page(service, visit, tmp_path):
    document = write_docx(tmp_path / "a.docx", *["Ship it to Oslo"] * 3000)
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as many:
        for n in range(1500):  # minutes of reading, which the wait below would not outlast
            many.write(document, f"{n}.docx")

    def under_way():
        return service.http.get("/v1/diagnostics", headers=service.admin).json()["work"]

    drop(page := visit(service.url), tmp_path / "many.zip")
    wait_for(under_way)
    page.reload()
    wait_for(lambda: not under_way())
