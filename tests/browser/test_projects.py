"""From a file with no labels to a monthly chart, and on to a project that a colleague joins."""

import csv

from playwright.sync_api import expect

from tests.support.browser import accessibility_faults

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = [
    f"{text} {n}"
    for n in range(8)
    for text in ("The team won the final", "The soup was cold", "The bank raised its rates")
]


def upload(page, path, texts):
    rows = (f"2021-0{3 + n % 2}-{1 + n},{text}" for n, text in enumerate(texts))
    path.write_text("\n".join(["day,text", *rows]))
    page.locator("#upload input[type=file]").set_input_files(path)
    expect(page.locator("#preview")).to_contain_text(f"{len(texts)} rows")


def test_from_no_labels_to_a_chart_and_a_shared_project(service, visit, tmp_path):
    page = visit(service.url)
    page.get_by_role("tab", name="File").click()
    upload(page, tmp_path / "week1.csv", TEXTS)
    page.locator("#suggest-themes").click()
    names = page.get_by_label("Theme's name")
    expect(names).to_have_count(3, timeout=90_000)
    page.locator(".theme", has_text="soup").get_by_label("Theme's name").fill(MARKUP)
    page.locator(".theme", has_text="bank").get_by_role("button", name="Drop").dblclick()
    expect(names).to_have_count(2)
    page.get_by_role("button", name="Use as labels").click()
    expect(page.locator("#file-labels-understood")).to_contain_text(MARKUP)
    page.locator("#start-job").click()

    rows = page.locator("#rows tr:has(td)")
    expect(rows).to_have_count(24)
    page.get_by_label("Search").fill("SOUP")
    page.get_by_label("Search").press("Enter")
    expect(rows).to_have_count(8)
    page.get_by_label("Tick all").check()
    page.locator("#set-ticked").select_option(label=MARKUP)
    expect(rows.filter(has_text="person")).to_have_count(8)
    rows.first.locator("select").select_option(label="No label")
    expect(page.locator("#chart svg")).to_contain_text("No label")

    page.get_by_label("Split by").select_option("day")
    expect(page.get_by_label("Group as")).to_have_value("month")
    page.get_by_role("button", name="2021-04: No label").click()
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("The soup was cold 0")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download these rows").click()
    (row,) = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    assert (row["day"], row["label"]) == ("2021-04-2", "")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a picture").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    page.get_by_role("button", name="Keep these answers in a project").click()
    expect(page.locator("#projects input")).to_have_value("week1")
    page.get_by_label("+ New label").fill("money")
    page.get_by_label("+ New label").press("Enter")
    expect(page.locator("#file-labels-understood")).to_contain_text("money")
    page.locator("#sets").get_by_text("Project", exact=True).click()
    expect(page.locator("#project")).to_contain_text("Examples: 8")
    page.get_by_label("Paste a text to try").fill("The soup was cold 3")
    page.locator("#project").get_by_role("button", name="Analyze").click()
    expect(page.locator("#tried")).to_contain_text(f"{MARKUP}person")
    assert accessibility_faults(page) == []
    page.get_by_label("New name, or one to merge into").fill("money")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator("#project")).to_contain_text("cannot be undone")
    page.get_by_role("button", name="Share by a link").click()
    expect(link := page.locator("[data-address]")).to_contain_text("#join=")

    colleague = visit(link.inner_text())
    expect(colleague.locator("#projects input")).to_have_value("week1")
    expect(colleague.locator("#file-labels-understood")).to_contain_text("money")
    assert "#" not in colleague.url
    upload(colleague, tmp_path / "week2.csv", TEXTS[:6])
    colleague.locator("#file-fields textarea").fill("city")
    colleague.locator("#start-job").click()
    expect(colleague.locator("#file-outcome")).to_contain_text("not those of “week1”")
    colleague.locator("#file-fields textarea").fill("")
    colleague.locator("#start-job").click()
    expect(colleague.locator("#job")).to_contain_text("2 rows that a person had answered")
    colleague.locator("#sets").get_by_text("Project", exact=True).click()
    expect(colleague.locator("#project")).to_contain_text("You are a reviewer")


def test_a_deleted_job_and_a_cleared_browser_both_get_their_work_back(service, visit, tmp_path):
    page = visit(service.url)
    page.get_by_role("tab", name="File").click()
    upload(page, tmp_path / "week1.csv", TEXTS[:3])
    page.locator("#file-labels textarea").fill("sports, business")
    page.locator("#start-job").click()
    expect(page.locator("#job .job-state")).to_have_text("Done")
    page.evaluate("window.confirm = () => true")
    page.locator("#delete-job").click()
    expect(page.locator("#deleted")).to_contain_text("Days left: 7")
    expect(page.locator("#rows .card, #chart .card, form.review")).to_have_count(0)
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Restore").dblclick()
    expect(page.locator("#job .job-state")).to_have_text("Done")
    page.get_by_role("button", name="My personal link").click()
    expect(link := page.locator("#personal-link")).to_contain_text("#me=")

    elsewhere = visit(link.inner_text())
    assert elsewhere.request.get(f"{service.url}/v1/jobs").json() == {"jobs": []}
    elsewhere.get_by_role("button", name="It is mine").click()
    expect(elsewhere.locator("#job")).to_contain_text("week1.csv")
