"""From a file with no labels to a monthly chart, and on to a second week with a colleague."""

import csv

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    accessibility_faults,
    box,
    click,
    downloaded_rows,
    drop,
    run_file,
    seen,
    step,
)

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = [
    f"{text} {n}"
    for n in range(8)
    for text in ("The team won the final", "The soup was cold", "The bank raised its rates")
]


def table(texts):
    rows = (f"2021-0{3 + n % 2}-{1 + n},{text}" for n, text in enumerate(texts))
    return "\n".join(["day,text", *rows])


def test_from_no_labels_to_a_chart(service, visit, tmp_path):
    (source := tmp_path / "week1.csv").write_text(table(TEXTS))
    drop(page := visit(service.url), source)
    page.locator("#suggest-themes").click()
    seen(page.locator("#themes .working, #themes .card").locator("visible=true").first)
    names = page.get_by_label("Theme's name")
    expect(names).to_have_count(3, timeout=90_000)
    seen(names.first)
    page.locator(".theme", has_text="soup").get_by_label("Theme's name").fill(MARKUP)
    page.locator(".theme", has_text="bank").get_by_role("button", name="Drop").dblclick()
    expect(names).to_have_count(2)
    click(page, "Use as labels")
    expect(page.locator("#trial .name")).to_have_count(8)
    expect(page.locator("#questions .entries tr:has(input)")).to_have_count(2)
    expect(names).to_have_count(0)
    page.locator("#start-job").click()
    seen(page.locator(".review"))
    step(page, "Findings")

    rows = page.locator("#rows li")
    expect(rows).to_have_count(24)
    page.get_by_label("Search").fill("SOUP")
    page.get_by_label("Search").press("Enter")
    expect(rows).to_have_count(8)
    page.get_by_label("Tick all").check()
    page.locator("#set-ticked").select_option(label=MARKUP)
    expect(rows.filter(has_text="person")).to_have_count(8)
    expect(page.locator("#rows :checked:not(option)")).to_have_count(0)
    rows.first.locator("select").select_option(label="No label")
    expect(page.locator("#chart svg")).to_contain_text("No label")

    page.get_by_label("Split by").select_option("day")
    expect(page.get_by_label("Group as")).to_have_value("month")
    page.get_by_role("button", name="2021-04: No label").click()
    expect(rows).to_have_count(1)
    seen(rows, "The soup was cold 0")
    page.reload()
    expect(rows).to_have_count(1)
    expect(page.get_by_label("Split by")).to_have_value("day")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download these rows").click()
    (row,) = csv.DictReader(download.value.path().open(encoding="utf-8-sig"))
    assert (row["day"], row["label"]) == ("2021-04-2", "")
    with page.expect_download() as download:
        click(page, "Save as a picture")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    assert accessibility_faults(page) == []
    page.go_back()
    expect(rows).to_have_count(8)

    step(page, "Questions")
    box(page, "Paste a text to try").fill("The soup was cold 3")
    click(page, "Try it")
    seen(page.locator("#tried-text"), f"{MARKUP} · person")


@pytest.mark.slow
def test_rows_that_fit_no_label_become_a_new_one(service, visit, tmp_path):
    texts = [f"The car park was {how}" for how in ("full", "dark", "closed", "tiny")]
    page = run_file(visit(service.url), tmp_path / "a.csv", table(texts), Labels="sports, business")
    step(page, "Findings")
    expect(page.locator("#rows li")).to_have_count(4)
    page.get_by_label("Tick all").check()
    page.locator("#set-ticked").select_option(label="No label")
    seen(page.locator("#unfitted"), "4 rows fit no label")
    click(page, "Suggest new themes")
    expect(page.get_by_label("Theme's name")).to_have_value("parking", timeout=90_000)
    click(page, "Add to the labels")
    for number, label in enumerate(("sports", "business", "parking"), 1):
        expect(box(page, f"Label {number}")).to_have_value(label)
    click(page, "Put labels in groups")
    box(page, "Group 3").fill("the site")
    click(page, "Save")
    seen(page.get_by_text("Saved"))
    page.reload()
    expect(box(page, "Group 3")).to_have_value("the site")
    assert accessibility_faults(page) == []


@pytest.mark.slow
def test_the_second_week_with_a_colleague(service, visit, tmp_path):
    page = run_file(
        visit(service.url), tmp_path / "week1.csv", table(TEXTS[:3]), Labels="sports, business"
    )
    page.get_by_label("+ New label").fill("food")
    page.get_by_label("+ New label").press("Enter")
    expect(page.locator(".review input:checked")).to_have_value("food")
    click(page, "Confirm")
    seen(page.locator("#checked"), "1 checked")
    expect(page.locator("#frame h2")).to_have_text("week1")
    page.get_by_role("link", name="Invite a colleague").click()
    click(page, "Share by a link")
    box(page, "Your name, for your colleagues").fill("Bo")
    page.keyboard.press("Enter")
    seen(page.get_by_text("signed “Bo ("))
    link = seen(page.locator("#secret-link"), "#join=").inner_text()
    assert accessibility_faults(page) == []

    page.get_by_role("link", name="Projects", exact=True).click()
    page.locator("#my-projects").get_by_role("link", name="week1").click()
    seen(page.locator("#files"), "week1.csv")
    longer = (
        f"{text},A longer remark than any text in column {n}" for n, text in enumerate(TEXTS[:6])
    )
    (source := tmp_path / "week2.csv").write_text("\n".join(["Text,remark", *longer]))
    drop(page, source)
    seen(page.locator("#start-job")).click()
    seen(page.locator(".review .passage"), "The ")
    step(page, "Data")
    expect(page.locator(".job").first).to_contain_text("1 rows that a person had answered")
    step(page, "Check")
    mine = seen(page.locator(".review .passage")).inner_text()

    colleague = visit(link)
    assert seen(colleague.locator(".review .passage")).inner_text() != mine
    assert "join" not in colleague.url
    seen(box(colleague, "Your name, for your colleagues")).fill(f"Ann {MARKUP}")
    colleague.keyboard.press("Enter")
    seen(page.locator("#others"), f"Also checking: Ann {MARKUP}")
    colleague.locator(".review .options label").first.click()
    seen(page.locator("#checked"), "2 checked")

    step(page, "Findings")
    click(page, "All files")
    expect(page.locator("#rows li")).to_have_count(9)
    assert len(downloaded_rows(page)) == 9
    colleague.goto(f"{page.url}&from_row=1.5")
    expect(colleague.locator("#rows li")).to_have_count(9)
    step(colleague, "Questions")
    seen(colleague.get_by_text("You are a reviewer"))
    expect(box(colleague, "Label 3")).to_be_disabled()

    step(page, "Settings")
    seen(page.locator("#links"), "Ann")
    page.evaluate("window.confirm = () => true")
    click(page, "Revoke")
    seen(colleague.get_by_text("You are not in this project"))
    expect(box(colleague, "Label 3")).to_be_hidden()


@pytest.mark.slow
def test_a_project_begun_with_no_file_is_archived_and_imported(service, visit, tmp_path):
    page = visit(f"{service.url}/#projects")
    page.get_by_role("link", name="New project").click()
    box(page, "Labels").fill("positive, negative")
    box(page, "The project's name").fill("moods")
    click(page, "Create the project")
    seen(page.locator("#files"), "No file has been run")
    (source := tmp_path / "known.csv").write_text("text,label\nI love it,negative\n")
    drop(page, source)
    click(page, "Keep them as examples")
    seen(page.locator("#preview .said"), "New examples: 1")
    step(page, "Settings")
    with page.expect_download() as download:
        page.get_by_role("link", name="Archive it all").click()
    download.value.save_as(archive := tmp_path / "moods.zip")

    other = visit(f"{service.url}/#projects")
    with other.expect_file_chooser() as choosing:
        other.locator("#open-project").click()
    choosing.value.set_files(archive)
    seen(other.locator("#frame"), "1 checked")
    other.get_by_role("link", name="Projects", exact=True).click()
    drop(other, source)
    seen(other.get_by_role("button", name="moods")).click()
    seen(other.locator(".review"), "Every row here has been checked")
