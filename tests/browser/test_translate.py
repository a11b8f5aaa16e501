import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import drop, seen, step

T5 = "google-t5/t5-small"


def test_seqgpt_shows_no_translate_page(service, visit):
    page = visit(service.url)
    expect(page.locator("#task-tabs").get_by_role("tab")).to_have_text(
        ["Classify", "Extract", "Free prompt"]
    )


@pytest.mark.slow
def test_translating_in_the_page_the_api_the_terminal_and_a_file(own_service, visit, tmp_path):
    own_service.env["SEQGPT_MODEL"] = T5
    service = own_service.up()
    page = visit(service.url)
    expect(page.get_by_text("This is a translation model")).to_be_visible()
    page.locator("#translate-text textarea").fill("Thank you.\n\nThe house is wonderful.")
    page.locator("#translate-run").click()
    passage = page.locator("#translate-result .passage")
    expect(passage).to_contain_text("Das Haus ist wunderbar.")
    thanks, house = passage.inner_text().split("\n\n")

    pair = {"src_lang": "en", "tgt_lang": "de"}
    assert service.post("/translate", text="Thank you.", **pair).json() == {
        "translated_text": thanks
    }
    texts = ["The house is wonderful.", "Thank you."]
    batch = service.post("/api/translate-batch", texts=texts, **pair).json()
    assert batch == {"status": "success", "results": [house, thanks]}
    assert service.post("/v1/translate", text="a", target="zh").status_code == 422
    printed = json.loads(service.run("translate", "Thank you.", "--to", "de", "--json").stdout)
    assert printed["results"][0]["text"] == thanks

    (source := tmp_path / "a.csv").write_text("id,text\n007,The house is wonderful.\n")
    drop(page, source)
    target = page.locator("#questions").get_by_label("Translate into")
    target.select_option(label="French")
    seen(page.locator("#trial .name"), "maison")
    page.reload()
    expect(target).to_have_value("fr")
    target.select_option(label="German")
    page.locator("#start-job").click()
    seen(page.get_by_text("A translation has nothing to check"))
    step(page, "Data")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    assert download.value.path().read_text("utf-8-sig").splitlines() == [
        "id,text,translation,note",
        f"007,The house is wonderful.,{house},",
    ]
    with page.expect_download() as download:
        page.get_by_role("link", name="Label Studio").click()
    (task,) = json.loads(zipfile.Path(download.value.path(), "tasks.json").read_bytes())
    assert task["predictions"][0]["result"][0]["value"] == {"text": [house]}


@pytest.mark.slow
def test_a_model_that_only_translates_shows_no_other_task(own_service, visit):
    page = visit(own_service.up("--translator", "hy-mt").url)
    expect(page.locator("#task-tabs").get_by_role("tab")).to_have_text(["Translate", "Free prompt"])
    expect(page.locator("#translate-run")).to_be_visible()
