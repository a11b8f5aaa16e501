import re

import pytest
from playwright.sync_api import expect

from seqgpt_webui.credentials import VISITOR_COOKIE
from tests.support.browser import seen
from tests.support.jobs import store_failed_job


@pytest.mark.parametrize(
    ("locale", "label"), [("en-GB", "Run 3 failed rows again"), ("zh-CN", "重跑失败的 3 行")]
)
def test_the_button_counts_the_failed_rows_and_runs_them(service, visit, tiny, locale, label):
    page = visit(service.url, locale=locale)
    (key,) = (own["value"] for own in page.context.cookies() if own["name"] == VISITOR_COOKIE)
    store_failed_job(service, tiny, rows=3, visitor_key=key)
    page.locator("#main-tabs [role=tab][data-tab-id=projects]").click()
    page.locator("#recent-files a").click()
    button, card = seen(page.get_by_role("button", name=label)), page.locator("#frame")
    expect(card.locator(".notice")).to_contain_text("3")
    button.dblclick()
    expect(card.locator(".notice")).to_have_count(0)
    expect(card.locator(".job-state.done")).to_be_visible()
    expect(button).to_be_hidden()
    expect(page.locator("#chart [role=button]").first).to_have_accessible_name(
        re.compile("3 · 60%")
    )
