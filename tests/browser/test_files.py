import csv
import re
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.documents import write_docx, write_pdf
from tests.support.service import wait_for

MARKUP = "<img src=x onerror=alert(1)>"


def open_file_page(page):
    page.get_by_role("tab", name="File").click()
    return page


def choose(page, dropdown, option):
    page.locator(f"#{dropdown} input").click()
    page.get_by_role("option", name=option).click()


def test_from_upload_to_download(service, visit, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    book.active.append(["Nothing here"])
    sheet = book.create_sheet("Tickets")
    sheet.append(["December's tickets"])
    sheet.append(["id", "mood", MARKUP])
    for n in range(30):
        sheet.append(
            [f"{n:03}", ["I love it", "Never again", "Never again"][n % 3], f"{MARKUP} {n}"]
        )
    book.save(source := tmp_path / "工单.xlsx")

    page = open_file_page(visit(service.url))
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("Nothing here")
    choose(page, "sheet", "Tickets")
    expect(page.locator("#preview")).to_contain_text("30 rows")
    expect(page.locator("#header-row input")).to_have_value("2")
    expect(page.locator("#preview th.picked")).to_have_text(MARKUP)
    choose(page, "column", "mood")
    expect(page.locator("#preview th.picked")).to_have_text("mood")
    page.get_by_text("Does it look wrong?").click()
    for name in ("sheet", "column", "encoding", "separator"):  # into the list, and out again
        page.locator(f"#{name} input").click()
        page.locator("#file-labels textarea").focus()
    page.wait_for_timeout(500)
    expect(page.locator("#preview th.picked")).to_have_text("mood")

    page.locator("#start-job").click()
    expect(page.locator("#file-outcome")).to_contain_text("Give labels, fields, or both")
    page.locator("#file-labels textarea").fill("positive, negative")
    page.locator("#sets").get_by_text("Project", exact=True).click()
    page.locator("#set-name input").fill("moods")
    page.locator("#save-set").click()
    expect(page.locator("#set-outcome")).to_contain_text("Saved as “moods”")
    expect(page.locator("#project")).to_contain_text("moods")
    page.locator("#file-fields textarea").fill("city")
    page.locator("#save-set").click()
    expect(page.locator("#set-outcome")).to_contain_text("already a project called “moods”")
    expect(page.locator("#replace-set")).to_be_visible()
    page.locator("#file-fields textarea").fill("")
    page.locator("#try-rows").click()
    expect(page.locator("#trial")).to_contain_text("All 30 rows (2 different texts) will take")
    page.locator("#start-job").dblclick()
    expect(page.locator("#job .job-state")).to_have_text("Done")
    page.locator("#start-job").click()
    expect(page.locator("#file-outcome")).to_contain_text("already been run")
    assert len(page.request.get(f"{service.url}/v1/jobs").json()["jobs"]) == 1

    page.reload()
    expect(page.locator("#preview th.picked")).to_have_text("mood")
    expect(page.locator("#sheet input")).to_have_value("Tickets")
    page.locator("#file-labels textarea").fill("a, b")
    expect(page.locator("#job .bars .bar")).to_contain_text(["negative20", "positive10"])
    choose(page, "projects", "No project")
    choose(page, "projects", "moods")
    expect(page.locator("#file-labels textarea")).to_have_value("positive, negative")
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

    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#trial")).not_to_contain_text("All 30 rows")
    expect(page.locator("#job")).to_contain_text("Jobs appear here")
    choose(page, "jobs", "工单")
    expect(page.locator("#job .job-state")).to_have_text("Done")

    stranger = open_file_page(visit(service.url))
    expect(stranger.locator("#job")).to_contain_text("Jobs appear here")
    page.evaluate("window.confirm = () => true")
    page.locator("#delete-job").click()
    expect(page.locator("#job")).to_contain_text("Jobs appear here")


def test_an_unreadable_file_names_its_cause_and_can_be_put_right(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_bytes(b"id,text\n1,a:x\n2,b,c:y\n3,d:z\n")
    page = visit(service.url, locale="zh-CN")
    page.get_by_role("tab", name="文件").click()
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("第 3 行有 3 个单元格")
    choose(page, "separator", "制表符")
    expect(page.locator("#preview")).to_contain_text("2,b,c:y")

    source.write_text('id,text\n1,"so-so\n2,fine\n3,good\n')
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("第 2 行")
    choose(page, "quotes", "普通字符")
    expect(page.locator("#preview td.picked")).to_have_text(['"so-so', "fine", "good"])


def test_documents_are_opened_one_or_many(service, visit, tmp_path):
    write_pdf(tmp_path / "order.pdf", "Thank you.", "Ship it to Oslo")
    write_pdf(tmp_path / "scan.pdf", "")
    page = visit(service.url)
    page.get_by_role("tab", name="Extract").click()
    for name, shown in (("scan.pdf", "scan"), ("order.pdf", "")):
        with page.expect_file_chooser() as choosing:
            page.locator("#extract-document").click()
        choosing.value.set_files(tmp_path / name)
        expect(page.locator("#extract-note")).to_contain_text(shown)
    expect(page.locator("#extract-text textarea")).to_have_value(re.compile("Oslo"))
    page.locator("#extract-fields textarea").fill("city")
    page.locator("#extract-run").click()
    expect(page.locator("#extract-result")).to_contain_text("page 2")

    open_file_page(page).locator("#upload input[type=file]").set_input_files([*tmp_path.iterdir()])
    page.locator("#file-fields textarea").fill("city")
    expect(page.locator("#preview")).to_contain_text("2 rows")
    page.locator("#start-job").click()
    expect(page.locator("#job .job-state")).to_have_text("Done")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    order, scan = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    assert (order["file"], order["city"], order["city_page"]) == ("order.pdf", "Oslo", "2")
    assert "scan" in scan["note"]
    expect(page.locator("#rows tr").last).to_contain_text("scan.pdf")


@pytest.mark.slow
def test_review_by_keyboard(service, visit, tmp_path):
    rows = [
        f"{['I love it', 'Never again'][n % 2]} {n},{['positive', 'negative'][n % 2]}"
        for n in range(24)
    ]
    (source := tmp_path / "a.csv").write_text("\n".join(["text,truth", *rows]))
    page = open_file_page(visit(service.url))
    page.locator("#upload input[type=file]").set_input_files(source)
    choose(page, "known-column", "truth")
    page.locator("#file-labels textarea").fill("positive, negative")
    page.locator("#start-job").click()
    expect(page.locator("#accuracy .confusion")).to_contain_text("negative")
    card = page.locator("form.review")

    def press(key, checked):
        page.keyboard.press(key)
        expect(card.locator(".heading")).to_contain_text(f"{checked} checked")

    expect(card.locator(".heading")).to_contain_text("0 checked")
    card.scroll_into_view_if_needed()
    first = card.locator(".passage").inner_text()
    press("Enter", 1)
    press("u", 0)
    expect(card.locator(".passage")).to_have_text(first)
    press("2", 1)
    page.get_by_role("radio", name="A random sample").click()
    expect(card.locator(".reason")).to_contain_text("Drawn at random")
    for checked in range(2, 22):
        press("Enter", checked)
    expect(page.locator("#threshold")).to_contain_text("No rows can be accepted unseen")
    page.locator("#target input").fill("50")
    expect(page.locator("#threshold")).to_contain_text("Accept the 3 unchecked rows")

    page.reload()
    expect(page.locator("#target input")).to_have_value("50")
    expect(card.locator(".reason")).to_contain_text("Drawn at random")

    page.locator("#learn").click()
    expect(page.locator("#lesson")).to_contain_text("does not clearly help")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    written = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["text"] for row in written if row["label"] != row["model_label"]] == [first]


def test_values_are_corrected_in_the_review(service, visit, tmp_path):
    (source := tmp_path / "a.txt").write_text("Ship it to Oslo\nSend it to Lima\n")
    page = open_file_page(visit(service.url))
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("2 rows")
    page.locator("#file-fields textarea").fill("city")
    page.locator("#start-job").click()
    box = page.locator("form.review [data-field]")
    box.fill(f"{MARKUP}; Rome")
    box.press("Enter")
    expect(page.locator("form.review .heading")).to_contain_text("1 checked")
    expect(box).to_have_value(page.locator("form.review .passage").inner_text().split()[-1])
    expect(page.locator("#job .names").first).to_contain_text(f"{MARKUP} · 1")


def test_only_the_row_on_screen_is_ever_answered(service, visit, tmp_path):
    (source := tmp_path / "a.txt").write_text("\n".join(f"I love it {n}" for n in range(10)))
    page = open_file_page(
        visit(service.url, viewport={"width": 360, "height": 600}, timezone_id="Asia/Kathmandu")
    )
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("10 rows")
    page.locator("#file-labels textarea").fill("positive, negative")
    page.locator("#start-job").click()
    card = page.locator("form.review")
    expect(card.locator("#threshold")).to_contain_text("Check the last 10")
    (job,) = page.request.get(f"{service.url}/v1/jobs").json()["jobs"]
    began = datetime.fromtimestamp(job["created_at"], ZoneInfo("Asia/Kathmandu"))
    expect(page.locator("#jobs input")).to_have_value(f"a.txt · {began:%m-%d %H:%M:%S}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert accessibility_faults(page) == []

    def checked():
        page.wait_for_timeout(600)
        return page.request.get(f"{service.url}/v1/jobs/{job['id']}/threshold").json()["checked"]

    page.evaluate("scrollTo(0, 0)")
    for key in ("1", "Enter"):
        page.keyboard.press(key)
    card.locator("[data-key='1']").focus()
    page.keyboard.press("ArrowDown")
    assert checked() == 0

    card.locator(".options label").first.hover()
    for count in (1, 2):  # a double click, so slow that the next row is there for its second half
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(card.locator(".heading")).to_contain_text("1 checked")
    assert checked() == 1

    row = card.locator("h3").inner_text().split()[-1]
    page.request.put(
        f"{service.url}/v1/jobs/{job['id']}/review/{row}", data={"labels": ["negative"]}
    )
    page.keyboard.press("1")
    expect(card).to_contain_text(f"Row {row} was changed elsewhere")
    rows = page.request.get(f"{service.url}/v1/jobs/{job['id']}/download").text().splitlines()
    assert ",negative,,person" in rows[int(row)]


def test_several_questions_with_definitions(service, visit, tmp_path):
    (source := tmp_path / "a.txt").write_text("I love it\nNever again\n")
    page = open_file_page(visit(service.url))
    page.locator("#upload input[type=file]").set_input_files(source)
    expect(page.locator("#preview")).to_contain_text("2 rows")
    page.locator("#file-labels textarea").fill("P\tpositive\nN\tnegative")
    page.get_by_text("More questions").click()
    page.get_by_role("button", name="Add a question").dblclick()
    page.locator(".question [data-key=name]").fill("again")
    page.locator(".question [data-key=kind]").select_option("yes_no")
    page.locator(".question [data-key=ask]").fill("Will they come again?")
    page.locator("#try-rows").click()
    expect(page.locator("#trial")).to_contain_text("again_confidence")
    assert accessibility_faults(page) == []
    page.locator("#file-labels textarea").fill("P = negative\nN = positive")
    page.locator("#try-rows").click()
    expect(page.locator("#trial del")).to_have_text(["P", "N"])

    page.reload()
    page.get_by_text("More questions").click()
    expect(page.locator(".question [data-key=ask]")).to_have_value("Will they come again?")
    page.locator("#save-book").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the codebook").click()
    download.value.save_as(book := tmp_path / "book.json")
    page.locator("#start-job").click()
    card = page.locator("form.review")
    text = card.locator(".passage").inner_text()
    card.locator("[data-question=label] label:has([value=N])").click()
    card.locator("[data-question=again] label:has([value=no])").click()
    card.locator(".confirm").click()
    expect(card.locator(".heading")).to_contain_text("1 checked")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    checked = [(r["column 1"], r["label"], r["again"]) for r in rows if r["source"] == "person"]
    assert checked == [(text, "N", "no")]

    with page.expect_file_chooser() as choosing:
        page.locator("#open-book").click()
    choosing.value.set_files(book)
    expect(page.locator(".question [data-key=names]").first).to_have_value(
        "P = negative\nN = positive"
    )
    page.evaluate("window.confirm = () => true")
    page.get_by_role("button", name="Contracts").click()
    expect(page.locator(".question")).to_have_count(3)
    page.locator(".question [data-remove]").first.click()
    expect(page.locator(".question [data-key=name]").first).to_have_value("terms")


def test_reading_an_upload_ends_with_its_page(service, visit, tmp_path):
    document = write_docx(tmp_path / "a.docx", *["Ship it to Oslo"] * 3000)
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as many:
        for n in range(1500):  # minutes of reading, which the wait below would not outlast
            many.write(document, f"{n}.docx")

    def under_way():
        return service.http.get("/v1/diagnostics", headers=service.admin).json()["work"]

    page = open_file_page(visit(service.url))
    page.locator("#upload input[type=file]").set_input_files(tmp_path / "many.zip")
    wait_for(under_way)
    page.reload()
    wait_for(lambda: not under_way())
