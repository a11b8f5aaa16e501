"""The step Check."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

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
from tests.support.invoices import invoice
from tests.support.tables import as_csv

MARKUP = "<img src=x onerror=alert(1)>"
MOODS = "positive, negative"
TEN_ROWS = "text\n" + "\n".join(f"I love it {n}" for n in range(10))
_SELECT = """(words) => {
  const passage = document.querySelector(".review .passage");
  const nodes = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
  while (!nodes.nextNode().data.includes(words));
  const at = nodes.currentNode.data.indexOf(words);
  getSelection().setBaseAndExtent(nodes.currentNode, at, nodes.currentNode, at + words.length);
}"""


def press(page, key, checked):
    page.keyboard.press(key)
    seen(page.locator("#checked"), f"{checked} checked")


def select(page, words):
    settled(page)
    page.evaluate(_SELECT, words)
    return seen(page.get_by_role("toolbar", name="Use as"))


def test_all_of_a_rows_questions_by_keyboard_and_undo_as_far_as_one_likes(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text(TEN_ROWS)
    drop(page := visit(service.url), source)
    box(page, "Labels").fill("P\tpositive\nN\tnegative")
    page.get_by_label("Kind of question").last.select_option("yes_no")
    box(page, "Question").fill("Will they come again?")
    page.locator("#start-job").click()
    passage, texts = seen(page.locator(".review .passage")), []
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport(ratio=1)
    assert accessibility_faults(page) == []
    for checked, keys in enumerate(("22", "11", "12"), 1):
        texts.append(passage.inner_text())
        page.keyboard.type(keys)
        press(page, "Enter", checked)
    page.keyboard.press("s")
    page.reload()
    seen(page.locator(".review"))

    page.keyboard.type("uu")
    seen(page.locator("#checked"), "1 checked")
    expect(passage).to_have_text(texts[1])
    expect(page.locator(".review input:checked").last).to_have_value("yes")
    rows = downloaded_rows(page)
    checked = [(r["text"], r["label"], r["yes_no"]) for r in rows if r["source"] == "person"]
    assert checked == [(texts[0], "N", "no")]
    seen(page.locator("#gained"), "1 in 1 checked rows")
    press(page, "Control+z", 0)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_value_is_corrected_by_selecting_it(service, visit, tmp_path):
    text = f"Ship it to Oslo or Bergen; ask Maria {MARKUP}\n"
    page = run_file(visit(service.url), tmp_path / "a.txt", text, Fields="city, note [one]")
    cities = page.get_by_role("textbox", name="city")
    select(page, "Oslo")
    page.keyboard.press("1")
    expect(cities).to_have_value("Oslo")
    select(page, "Berg").get_by_role("button", name="Add another city").click()
    expect(cities.last).to_have_value("Bergen")
    select(page, f"; ask Maria {MARKUP}").get_by_role("button", name="note").click()
    expect(page.locator(".review mark")).to_have_text(["Oslo", "Bergen", f"; ask Maria {MARKUP}"])
    click(page, "Remove Oslo")
    expect(cities).to_have_count(1)
    cities.fill("Rome")
    seen(page.get_by_text("These words are not in the text."))
    page.reload()
    expect(cities).to_have_value("Rome")
    click(page, "Undo")
    expect(cities).to_have_count(2)
    click(page, "Remove Oslo")
    expect(cities).to_have_count(1)
    cities.fill("Rome")
    cities.press("Enter")
    seen(page.locator(".review"), "Every row here has been checked")
    step(page, "Findings")
    expect(page.locator("#overview .name")).to_have_text(["Rome · 1", f"; ask Maria {MARKUP} · 1"])
    page.get_by_role("link", name="Open in Check").click()
    expect(seen(cities)).to_have_value("Rome")


@pytest.mark.slow
def test_a_row_stays_under_its_reviewer_whatever_others_do(service, visit, tmp_path):
    page = run_file(visit(service.url), tmp_path / "a.csv", TEN_ROWS, Labels=MOODS, Fields="city")
    at, heading = page.evaluate("seqgpt.address()"), page.locator(".review h2")
    project, job = (f"{service.url}/v1/{kind}s/{at[kind]}" for kind in ("project", "job"))
    page.goto(f"{service.url}/#check?project={at['project']}")
    row = seen(heading).inner_text()
    page.get_by_label("+ New label").press_sequentially("so so", delay=350)
    expect(page.get_by_label("+ New label")).to_have_value("so so")

    page.request.post(f"{job}/again")
    rename = {"question": "label", "label": "bad", "in_place_of": "negative"}
    page.request.post(f"{project}/labels", data=rename)
    page.locator(".options label", has_text="negative").click()
    expect(page.locator(".review input:checked")).to_have_value("bad")

    theirs = {"labels": ["positive"], "values": {"city": ["Lima"]}}
    page.request.put(f"{job}/review/{row.split()[-1]}", data=theirs)
    box(page, "city").fill("Oslo")
    settled(page)
    expect(heading).to_have_text(row)
    page.keyboard.press("Enter")
    seen(page.locator("#check .said"), "was changed elsewhere")
    expect(box(page, "city")).to_have_value("Lima")
    click(page, "Undo")
    expect(box(page, "city")).to_have_value("Oslo")


def test_no_answer_is_confirmed_unseen(service, visit, tmp_path):
    fields = ", ".join(f"field {n}" for n in range(12))
    page = run_file(visit(service.url), tmp_path / "a.csv", TEN_ROWS, Fields=fields)
    expect(box(page, "field 11")).not_to_be_in_viewport()
    page.keyboard.press("Enter")
    seen(box(page, "field 11"))
    expect(page.locator("#checked")).to_have_text("0 checked")
    press(page, "Enter", 1)

    page.route("**/panels/**", lambda route: route.abort())
    expect(page.locator("#frame")).to_contain_text("No answer came back")
    expect(page.locator(".steps a")).to_have_count(4)
    page.unroute_all()
    expect(page.locator("#frame")).not_to_contain_text("No answer came back")


@pytest.mark.slow
def test_only_the_row_on_screen_is_ever_answered(service, visit, tmp_path):
    phone = {"viewport": {"width": 390, "height": 700}, "timezone_id": "Asia/Kathmandu"}
    page = run_file(
        visit(service.url, color_scheme="dark", **phone), tmp_path / "a.csv", TEN_ROWS, Labels=MOODS
    )
    card = page.locator(".review")
    for part in (".passage", ".options", "[data-move=record]"):
        expect(card.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#threshold")).to_contain_text("Check the last 10")
    (job,) = page.request.get(f"{service.url}/v1/jobs").json()["jobs"]

    def checked():
        settled(page)
        return page.request.get(f"{service.url}/v1/jobs/{job['id']}/threshold").json()["checked"]

    card.locator("[data-digit='1']").focus()
    page.keyboard.press("ArrowDown")
    assert checked() == 0

    card.locator(".options label").first.hover()
    for count in (1, 2):  # a double click, so slow that the next row is there for its second half
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        seen(page.locator("#frame"), "1 checked")
    assert checked() == 1

    row = card.locator("h2").inner_text().split()[-1]
    review = f"{service.url}/v1/jobs/{job['id']}/review/{row}"
    page.request.put(review, data={"labels": ["negative"]})
    page.keyboard.press("1")
    seen(page.locator("#check .said"), f"Row {row} was changed elsewhere")
    assert downloaded_rows(page)[int(row) - 2]["label"] == "negative"

    for name in ("Data", "Questions", "Check", "Findings", "Settings"):
        step(page, name)
        settled(page)
        if name != "Check":
            page.keyboard.press("1")
        assert (checked(), page.evaluate("document.documentElement.scrollWidth")) == (2, 390)
        assert accessibility_faults(page) == []
    step(page, "Data")
    began = datetime.fromtimestamp(job["created_at"], ZoneInfo("Asia/Kathmandu"))
    expect(page.locator(".job .receipt")).to_contain_text(f"{began:%m-%d %H:%M:%S}")


@pytest.mark.slow
def test_a_random_sample_says_which_rows_can_be_accepted(service, visit, tmp_path):
    rows = [
        f"{['I love it', 'Never again'][n % 2]} {n},{['positive', 'negative'][n % 2]}"
        for n in range(24)
    ]
    (source := tmp_path / "a.csv").write_text("\n".join(["text,truth", *rows]))
    drop(page := visit(service.url), source)
    page.get_by_role("link", name="Wrong column?").click()
    page.get_by_label("Known answers").select_option("truth")
    expect(page.get_by_role("link", name="Next: the questions")).to_have_attribute(
        "href", re.compile("truth")
    )
    page.get_by_role("link", name="Next: the questions").click()
    box(page, "Labels").fill(MOODS)
    page.locator("#start-job").click()
    card = seen(page.locator(".review"))
    first = card.locator(".passage").inner_text()
    press(page, card.locator(".options input:not(:checked)").first.get_attribute("data-digit"), 1)
    page.get_by_label("Check these rows").select_option("random")
    seen(card.locator(".reason"), "Drawn at random")
    for checked in range(2, 22):
        press(page, "Enter", checked)
    seen(page.locator("#threshold"), "No rows can be accepted unseen")
    page.get_by_label("Accuracy needed").fill("50")
    page.get_by_label("Accuracy needed").press("Enter")
    seen(page.locator("#threshold"), "Accept the 3 unchecked rows")

    page.reload()
    expect(page.get_by_label("Accuracy needed")).to_have_value("50")
    seen(card.locator(".reason"), "Drawn at random")
    page.locator("#learn").click()
    seen(page.locator("#lesson"), "does not clearly help")
    written = downloaded_rows(page)
    assert [row["text"] for row in written if row["label"] != row["model_label"]] == [first]
    step(page, "Findings")
    expect(page.locator("#accuracy .confusion")).to_contain_text("negative")


@pytest.mark.slow
def test_checked_fields_teach_the_other_rows_and_the_gain_is_shown(service, visit, tmp_path):
    made = [invoice(number) for number in range(20)]
    content = as_csv([["text"], *([text] for text, _ in made)])
    page = run_file(
        visit(service.url), tmp_path / "a.csv", content, Fields="shop, total [money, one]"
    )
    job = page.evaluate("seqgpt.address().job")
    for row, (_, values) in enumerate(made[:16], 2):
        page.request.put(f"{service.url}/v1/jobs/{job}/review/{row}", data={"values": values})
    page.reload()
    row = seen(page.locator(".review h2")).inner_text()
    box(page, "shop").fill("Typed meanwhile")
    page.locator("#learn").dblclick()
    seen(page.get_by_text("It is learning"))
    page.reload()
    seen(page.locator("#lesson"), "It helps")
    expect(page.locator(".review h2")).to_have_text(row)
    expect(box(page, "shop")).to_have_value("Typed meanwhile")
    seen(page.locator("#gained .gain"), "from 0% to")
    expect(page.locator("#gained .curve circle")).to_have_count(3)
    expect(page.locator("#gained tr")).to_contain_text(["shop", "total"])
    assert accessibility_faults(page) == []
    totals = [float(row["total"]) for row in downloaded_rows(page)[16:]]
    assert totals == [float(values["total"][0]) for _, values in made[16:]]


def test_sentiments_by_keyboard_with_their_quotes_marked(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text("text\nI love it")
    drop(page := visit(service.url), source)
    box(page, "Labels").fill("sports, business")
    page.locator("#questions").get_by_label("A sentiment for each label").check()
    expect(page.locator(".tried .name").last).to_contain_text("positive")
    page.locator("#start-job").click()
    seen(page.locator(".review .passage mark"), "I love it")
    assert accessibility_faults(page) == []

    is_first = page.locator(".review [data-digit='1']").is_checked()
    key, label = ("2", "business") if is_first else ("1", "sports")
    page.keyboard.press(key)
    page.keyboard.press("Enter")
    seen(page.get_by_role("radiogroup", name=f"Sentiment of {label}"), "Choose one")
    page.keyboard.press("n")
    press(page, "Enter", 1)

    step(page, "Findings")
    cell = page.locator("#rows").get_by_label(f"Sentiment of {label}")
    expect(cell).to_have_value("negative")
    cell.select_option("neutral")
    settled(page)
    (row,) = downloaded_rows(page)
    assert (row["label"], row["label_sentiment"]) == (label, "neutral")


@pytest.mark.slow
def test_a_label_and_the_label_for_none_exclude_each_other(service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text("id,text\n1,I love it\n")
    drop(page := visit(service.url), source)
    box(page, "Labels").fill("positive, negative")
    page.get_by_label("Several labels may apply").locator("visible=true").check()
    page.locator("#questions summary").first.click()
    page.get_by_label("Label for texts that none fits").locator("visible=true").fill("other")
    page.locator("#start-job").click()
    ticked = page.locator(".review .options :checked")
    for label in ("other", "negative", "other"):
        if not (option := page.locator(f".review [value={label}]")).is_checked():
            option.locator("..").click()
        expect(ticked).to_have_count(1)
        expect(ticked).to_have_value(label)
