import pytest
from playwright.sync_api import expect

from seqgpt_webui.credentials import VISITOR_COOKIE
from tests.support.jobs import store_failed_job


@pytest.mark.parametrize(
    ("locale", "tab", "label"),
    [("en-GB", "File", "Run 3 failed rows again"), ("zh-CN", "文件", "重跑失败的 3 行")],
)
def test_the_button_counts_the_failed_rows_and_runs_them(service, visit, tiny, locale, tab, label):
    page = visit(service.url, locale=locale)
    (key,) = (own["value"] for own in page.context.cookies() if own["name"] == VISITOR_COOKIE)
    store_failed_job(service, tiny, rows=3, visitor_key=key)
    page.get_by_role("tab", name=tab, exact=True).click()
    button, card = page.locator("#retry-job"), page.locator("#job .card")
    expect(button).to_have_text(label)
    expect(card.locator(".notice")).to_contain_text("3")
    button.dblclick()
    expect(card.locator(".notice")).to_have_count(0)
    expect(card).to_have_attribute("data-state", "done")
    expect(button).to_be_hidden()
    expect(card.locator(".bars .bar").first).to_contain_text("3 · 60%")
