"""What is on screen belongs to the input on screen, and work is kept."""

import csv
import re

import pytest
from playwright.sync_api import expect

from seqgpt_supervisor.rpc import WEB
from tests.support.browser import box, drop, seen, settled, step

SLOW = "Nothing happened today. " * 8000


def fill(page, text, labels="positive, negative"):
    page.locator("#classify-text textarea").fill(text)
    box(page, "Labels").fill(labels)


def test_a_request_goes_on_while_another_tab_is_open(service, visit):
    page, held = visit(service.url), []
    page.route("**/page/en/panels/classify-result", lambda route: held.append(route))
    fill(page, "I love it")
    with page.expect_request("**/page/en/panels/classify-result"):
        page.locator("#classify-run").click()
    page.get_by_role("tab", name="Extract").click()
    seen(page.locator("#extract-run"))
    held[0].continue_()
    settled(page)
    page.get_by_role("tab", name="Classify").click()
    expect(page.locator("#classify-result h2")).to_have_text("positive")


def test_the_newest_request_wins_and_any_can_be_stopped(service, visit):
    page, held = visit(service.url), []
    answer, run = page.locator("#classify-result h2"), page.locator("#classify-run")
    page.route("**/page/en/panels/classify-result", lambda route: held.append(route), times=1)
    fill(page, "I love it")
    run.click()
    seen(page.get_by_role("button", name="Stop"))
    fill(page, "Never again")
    with page.expect_event("requestfailed"):
        run.click()
    expect(answer).to_have_text("negative")
    expect(page.locator("#classify-result .changed")).to_be_hidden()

    fill(page, SLOW, ",".join(f"label {n}" for n in range(300)))
    expect(page.locator("#classify-result .changed")).to_be_visible()
    run.click()
    with service.giving_up_a_click():
        page.get_by_role("button", name="Stop").click()
    expect(page.locator("#classify-result .changed")).to_be_visible()
    fill(page, "Never again")
    expect(page.locator("#classify-result .changed")).to_be_hidden()
    expect(answer).to_have_text("negative")


def test_work_outlives_the_browser_until_it_is_cleared_and_can_be_taken_away(service, visit):
    page = visit(service.url, permissions=["clipboard-read"])
    page.get_by_role("tab", name="Extract").click()
    page.locator("#extract-text textarea").fill("=1+1\tShip it to Oslo")
    box(page, "Fields").fill("city")
    page.locator("#extract-editor summary").click()
    page.get_by_role("spinbutton", name=re.compile("absent")).fill("0.6")
    page.locator("#extract-run").click()
    page.get_by_role("button", name="Copy").click()
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    table = [["text", "city", "note"], ["'=1+1\tShip it to Oslo", "Oslo", ""]]
    assert list(csv.reader(copied, delimiter="\t")) == table
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())) == table

    page = visit(page.url, storage_state=page.context.storage_state())
    expect(page.locator("#extract-result mark")).to_have_text("Oslo")
    expect(box(page, "Fields")).to_have_value("city")
    page.locator("#extract-editor summary").click()
    expect(page.get_by_role("spinbutton", name=re.compile("absent"))).to_have_value("0.6")
    expect(page.locator("#extract-result .changed")).to_be_hidden()

    page.evaluate("window.confirm = () => true")
    with page.expect_event("load"):
        page.get_by_role("button", name="Clear").click()
    expect(page.locator("#extract-result")).to_contain_text("Give a text")
    expect(page.locator("#extract-text textarea")).to_have_value("")
    assert "Oslo" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


@pytest.mark.slow
def test_the_page_says_that_the_service_is_down_and_goes_on_by_itself(own_service, visit, tmp_path):
    service = own_service.up()
    (source := tmp_path / "a.csv").write_text("id,text\n1,I love it\n")
    page = visit(service.url)
    page.get_by_role("tab", name="Projects").click()
    seen(page.locator("#my-projects"))

    control(service, "stop")
    drop(page, source)
    seen(page.get_by_text("The service is down"))
    expect(page.locator(".state.ready")).to_be_hidden()
    control(service, "start")
    seen(page.locator("#trial"), "I love it")
    expect(page.locator(".state.ready")).to_be_visible()

    box(page, "Labels").fill("positive, negative")
    control(service, "restart")
    page.locator("#start-job").click()
    seen(page.locator(".review"))
    control(service, "stop")
    page.keyboard.press("2")
    seen(page.get_by_text("The service is down"))
    control(service, "start")
    seen(page.locator("#checked"), "1 checked")
    expect(page.locator(".toast-body")).to_have_count(0)


def control(service, verb):
    service.run("-c", service.home.config, verb, WEB, program="supervisorctl")


_NOTE_WHAT_IS_READ_OUT = """() => {
  const all = () => document.querySelectorAll(".sr-only[role=status]");
  const note = () => all().forEach((own) => readOut.add(own.textContent.trim()));
  window.readOut = new Set();
  new MutationObserver(note).observe(document, { subtree: true, characterData: true });
}"""

_NAMES = (
    "seqgpt tiny english excel json lines label studio enter web watchdog nvidia transformers"
    " parquet word fields project file docx"
)
# The verdict depends on the machine. It can name any process there, a command or a setting.
_NOT_TRANSLATED = re.compile(r"[ -~]+(?=（pid )|seqgpt (restart|logs)|--[a-z-]+|SEQGPT_HOME")


def test_the_chinese_page_has_no_english_but_names(own_service, visit, tmp_path):
    service = own_service.up("--memory-alarm-share", 1e-6)  # so that a process is always named
    (source := tmp_path / "a.csv").write_text("编号,评论\n1,服务很好\n2,服务太差\n")
    page, shown = visit(f"{service.url}/zh/", locale="en-US"), []
    page.evaluate(_NOTE_WHAT_IS_READ_OUT)
    page.get_by_role("tab", name="项目").click()
    seen(page.locator("#my-projects"))
    shown.append(page.inner_text("body"))
    drop(page, source)
    box(page, "标签").fill("满意，不满意")
    seen(page.locator("#estimate"))
    shown.append(page.inner_text("body"))
    page.locator("#start-job").click()
    seen(page.locator(".review"))
    for name in ("数据", "问题", "复核", "结果", "设置"):
        step(page, name)
        expect(page.locator("#frame [aria-current]")).to_contain_text(name)
        settled(page)
        shown.append(page.inner_text("body"))
    page.get_by_role("tab", name="诊断").click()
    page.locator("#admin-token input").fill(service.home.admin_token())
    page.locator("#sign-in").click()
    expect(page.locator("#figures .entry").first).to_contain_text("登录")
    expect(page.locator(".verdict")).to_contain_text("其他进程中最大的是")
    page.add_style_tag(content="pre.log, code { display: none }")
    shown += [page.inner_text("body"), *page.evaluate("[...readOut]")]
    assert "已完成" in shown, page.evaluate("[...readOut]")
    text = _NOT_TRANSLATED.sub(" ", " ".join(shown)).lower()
    assert set(re.findall(r"(?<![\da-z])[a-z]{4,}(?![\da-z])", text)) - set(_NAMES.split()) == set()
