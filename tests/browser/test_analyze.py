import json

import pytest
from playwright.sync_api import expect

from seqgpt.loading.options import DEFAULT_ENCODER, FALLBACK_MODEL
from seqgpt.loading.sources import fetch
from tests.support import jobs
from tests.support.browser import accessibility_faults, box, seen
from tests.support.hub import mirror

MARKUP = "<img src=x onerror=alert(1)> ${alert(2)} {{value}} @children"


def ask(page, task, text, names):
    page.locator(f"#{task}-text textarea").fill(text)
    page.locator(f"#{task}-editor .typed textarea").fill(names)
    page.locator(f"#{task}-run").click()
    return page.locator(f"#{task}-result")


def test_an_analyst_classifies_and_extracts(service, visit):
    page = visit(service.url)
    result = ask(page, "classify", "苹果公司发布iPhone", "财经, 体育、科技；")
    expect(page.locator("#classify-editor .name")).to_have_text(["财经", "体育", "科技"])
    expect(result.locator("h2")).to_have_text("科技")
    expect(result.locator(".bar")).to_have_count(3)
    expect(result.locator(".receipt")).to_contain_text("Request")

    page.get_by_role("tab", name="Extract").click()
    result = ask(page, "extract", "👍🏽🎉 Thanks Maria, see you in Lisbon", "person, city, time")
    expect(result.locator("mark")).to_have_text(["Maria", "Lisbon"])
    expect(result.locator("table")).to_contain_text("29–35")
    expect(result.locator("tr.faint")).to_contain_text("time")

    page.get_by_role("tab", name="Free prompt").click()
    page.get_by_role("button", name="An example").click()
    expect(page.locator("#generate-result .passage")).to_have_text("科技")


def test_a_chinese_phone_gets_chinese_errors_and_can_choose_english(service, visit):
    page = visit(service.url, locale="zh-CN", viewport={"width": 360, "height": 500})
    seen(ask(page, "classify", "汤是凉的", "体育").locator(".said"), "请至少提供两个不同的标签")
    expect(page.locator("#classify-text textarea")).to_have_value("汤是凉的")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.evaluate("scrollTo(0, 0)")
    box(page, "标签").fill("体育，财经")
    page.locator("#classify-text textarea").press("Shift+Enter")
    expect(page.locator("#classify-result h2")).to_be_in_viewport()
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="English").click()
    expect(page.get_by_role("tab", name="Analyze")).to_be_visible()


def test_markup_stays_text(service, visit):
    page = visit(service.url)
    expect(ask(page, "classify", "a", json.dumps([MARKUP, "b"])).locator(".bars")).to_contain_text(
        MARKUP
    )
    page.get_by_role("tab", name="Extract").click()
    expect(ask(page, "extract", MARKUP, json.dumps([MARKUP])).locator(".passage")).to_have_text(
        MARKUP
    )
    assert page.locator("img[src=x]").count() == 0


@pytest.mark.slow
def test_the_fallback_is_announced_everywhere_and_answers_english(own_service, visit):
    cache = own_service.home.path.parent / "hub"
    cache.mkdir()
    for name in (FALLBACK_MODEL, DEFAULT_ENCODER):
        stored = fetch(name, "huggingface", print).parents[1]
        (cache / stored.name).symlink_to(stored)
    with mirror({}) as refusing:
        own_service.env |= {"SEQGPT_MODEL": "", "SEQGPT_THREADS": "", "HF_ENDPOINT": refusing.url}
        own_service.env["HF_HUB_CACHE"] = str(cache)
        own_service.up()
    assert "WARNING: SeqGPT-560M is not available" in own_service.started.stderr
    health = own_service.http.get("/health").json()
    assert (health["model"], health["fallback"]) == (FALLBACK_MODEL, True)
    chinese = own_service.post("/run", data=["苹果公司发布iPhone", ["财经", "科技"]])
    assert chinese.json() == {"data": ["科技"]}

    job = jobs.create(own_service, "文本\n苹果公司发布iPhone\n".encode(), labels="财经,科技").json()
    done = jobs.wait_for_state(own_service, job, "done")
    assert (done["model"], done["answered_by"]) == (FALLBACK_MODEL, [DEFAULT_ENCODER])

    page = visit(own_service.url)
    expect(page.locator("#fallback")).to_contain_text("This is not SeqGPT")
    for example, label in [
        ("News", "business"),
        ("Sentiment", "negative"),
        ("Intent", "refund request"),
    ]:
        page.get_by_role("button", name=example).click()
        expect(page.locator("#classify-result h2")).to_have_text(label)
    page.get_by_role("tab", name="Extract").click()
    page.get_by_role("button", name="Entities").click()
    expect(page.locator("mark")).to_have_text(["Maria Lopez", "Siemens", "Lisbon", "March"])
    expect(page.locator("#extract-result")).to_contain_text("often misses some")
    job = jobs.create(own_service, "文本\n我在杭州\n".encode(), labels="", fields="city").json()
    assert "waits for examples" in jobs.wait_for_state(own_service, job, "waiting")["message"]
    expect(ask(page, "extract", "我在杭州", "city")).to_contain_text("cannot read this text")


@pytest.mark.slow
def test_the_page_says_when_no_label_fits(service, visit):
    page = visit(service.url)
    result = ask(page, "classify", "The soup was cold", "sports, business")
    expect(result.locator("h2")).to_have_text("No label seems to fit")
    expect(result.get_by_text("The closest is")).to_be_in_viewport()
    ask(page, "classify", "She scored two goals", "sports, business")
    expect(result.locator("h2")).to_have_text("sports")
