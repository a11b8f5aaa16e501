"""The codebook's editor, beside a text and in a project."""

import json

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
    settled,
    step,
)

TWO_ROWS = "text\nI love it\nNever again\n"
_PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def open_codebook(page, path):
    page.get_by_label("Open a codebook").locator("visible=true").set_input_files(path)


def test_a_codebook_is_tried_saved_and_opened_again_beside_a_text(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text(TWO_ROWS)
    drop(page := visit(service.url), source)
    box(page, "Labels").evaluate(_PASTE, 'Label\tDefinition\nP\tpositive\nN\t"nega\ntive"\n')
    expect(box(page, "Definition 2")).to_have_value("nega tive")
    box(page, "Definition 2").fill("negative")
    expect(page.locator("#trial .name b")).to_have_text(["P", "N"])
    box(page, "Definition 1").fill("negative ")
    box(page, "Definition 2").fill("positive")
    expect(page.locator("#trial del")).to_have_text(["P", "N"])
    box(page, "Fields").fill("city")
    click(page, "Add types and definitions")
    page.get_by_label("Type 1").select_option("date")
    for kind in ("yes_no", "choice", "values"):  # a change of mind loses nothing
        page.get_by_label("Kind of question").last.select_option(kind)
        settled(page)
    page.get_by_role("button", name="Add a question").dblclick()
    expect(page.locator("#questions .question")).to_have_count(3)
    page.get_by_label("Kind of question").last.select_option("yes_no")
    box(page, "Question").fill("Will they come again?")
    expect(page.locator("#trial")).to_contain_text("yes_no")
    assert accessibility_faults(page) == []

    page.reload()
    expect(box(page, "Question")).to_have_value("Will they come again?")
    with page.expect_download() as download:
        click(page, "Download as a codebook")
    download.value.save_as(book := tmp_path / "book.json")
    saved = json.loads(book.read_text())["questions"]
    assert [question["kind"] for question in saved] == ["choice", "values", "yes_no"]
    assert saved[1]["fields"]["city"]["type"] == "date"
    page.locator("#questions").get_by_label("Start from").select_option(label="Reviews")
    expect(box(page, "Label 1").first).to_have_value("positive")
    open_codebook(page, book)
    expect(box(page, "Label 1").first).to_have_value("P")
    expect(page.locator("#questions .question")).to_have_count(3)
    page.get_by_role("button", name="Remove this question").first.click()
    expect(page.locator("#questions .question")).to_have_count(2)
    click(page, "Undo")
    expect(box(page, "Label 1").first).to_have_value("P")

    page.get_by_role("tab", name="Analyze").click()
    page.locator("#classify-editor").get_by_text("Options").click()
    open_codebook(page, book)
    expect(page.locator("#classify-editor .question")).to_have_count(3)
    page.locator("#classify-text textarea").fill("I love it")
    page.locator("#classify-run").click()
    expect(page.locator("#classify-result h3")).to_have_text(
        ["label", "fields", "Will they come again?"]
    )
    seen(page.locator("#classify-result h2").first)
    book.write_text("questions: [{name: a}]")
    open_codebook(page, book.rename(tmp_path / "book.yaml"))
    seen(page.locator("#classify-editor .said"), "kind")
    expect(page.locator("#classify-editor .question")).to_have_count(3)


@pytest.mark.slow
def test_examples_give_back_what_was_typed(service, visit):
    page = visit(service.url)
    text = page.locator("#classify-text textarea")
    text.fill("My own text")
    box(page, "Labels").fill("mine, yours")
    for example in ("News", "Sentiment"):
        click(page, example)
        seen(page.locator("#classify-result .bars"))
    expect(box(page, "Labels")).to_have_value("positive, negative")
    page.reload()
    seen(page.get_by_role("button", name="Undo")).click()
    expect(text).to_have_value("My own text")
    expect(box(page, "Labels")).to_have_value("mine, yours")


def test_nothing_typed_or_clicked_is_lost_to_a_slow_reply(service, visit):
    page, held = visit(service.url), []
    settled(page)
    page.route("**/panels/classify-editor", lambda route: held.append(route), times=1)
    box(page, "Labels").fill("positive, ")
    while not held:
        page.wait_for_timeout(50)
    reply = held[0].fetch()
    page.locator("#classify-editor summary").hover()
    page.mouse.down()
    held[0].fulfill(response=reply)
    page.wait_for_timeout(200)
    expect(page.locator("#classify-editor .name")).to_have_count(0)  # it waits for the release
    page.mouse.up()
    seen(page.get_by_label("Several labels may apply").locator("visible=true"))
    expect(page.locator("#classify-editor .name")).to_have_text(["positive"])

    box(page, "Labels").press_sequentially("negative, a third one", delay=60)
    page.keyboard.press("Home")
    expect(page.locator("#classify-editor .name")).to_have_count(3)
    page.keyboard.type("not ")
    expect(box(page, "Labels")).to_have_value("not positive, negative, a third one")


@pytest.mark.slow
def test_saving_says_what_it_does_to_the_answers(service, visit, tmp_path):
    page = run_file(
        visit(service.url), tmp_path / "a.csv", TWO_ROWS, Labels="positive, negative, odd"
    )
    page.keyboard.press("3")
    seen(page.locator("#checked"), "1 checked")
    step(page, "Questions")
    box(page, "Label 3").fill("strange")
    click(page, "Save")
    seen(page.locator("#questions .said"), "Renaming gives it all the answers of “odd”")
    box(page, "Label 3").fill("negative")
    click(page, "Rename")
    seen(page.locator("#questions .said"), "cannot be undone")  # that was not agreed to
    box(page, "Label 3").fill("strange")
    click(page, "Save")
    click(page, "Rename")
    seen(page.locator("#questions .said"), "Saved.")
    step(page, "Findings")
    assert "strange" in [row["label"] for row in downloaded_rows(page)]
    expect(page.get_by_text("The questions have changed since")).to_have_count(0)

    step(page, "Questions")
    box(page, "Label 3").fill("negative")
    click(page, "Save and run the file")
    seen(page.locator("#questions .said"), "cannot be undone")
    click(page, "Merge them")
    expect(page.locator("#pick-job option")).to_have_count(2)
    seen(page.locator("#frame .job-state"), "Done")
    rows = downloaded_rows(page)
    assert [row["label"] for row in rows if row["source"] == "person"] == ["negative"]

    step(page, "Questions")
    box(page, "Label 1").fill("mine")
    project = page.evaluate("seqgpt.address().project")
    book = {"questions": [{"name": "label", "kind": "choice", "labels": ["theirs", "negative"]}]}
    page.request.patch(f"{service.url}/v1/projects/{project}", data={"codebook": book})
    page.reload()
    seen(page.get_by_text("Somebody has changed these questions"))
    expect(box(page, "Label 1")).to_have_value("mine")
    click(page, "Discard the changes")
    expect(box(page, "Label 1")).to_have_value("theirs")
