"""The page in front of a remote engine that comes and goes."""

import json

from playwright.sync_api import expect

from tests.support.browser import box, drop, seen
from tests.support.remote import ChatServer, serving


def test_an_analyst_waits_out_an_outage_and_sees_every_note(own_service, visit, tmp_path):
    (source := tmp_path / "a.csv").write_text("text\nShip it to Oslo\n")
    own_service.env["SEQGPT_MODEL"] = "big"
    with serving(server := ChatServer(structure=False, logprobs=False)):
        server.answer = lambda _: json.dumps({"city": ["Oslo", "Rome", "Lima"]})
        page = visit(own_service.up("--engine-url", server.url).url)
        seen(page.locator("#remote"), f"Your texts are sent to another server: {server.url}")

        server.refuse = lambda body: (500,) if "Oslo" in json.dumps(body) else None
        drop(page, source)
        box(page, "Fields").fill("town")
        seen(page.locator(".trial .notice").first, "HTTP 500")
        assert page.locator(".trial").get_attribute("data-live") is None

        server.refuse, server.model = lambda body: None, {"id": "other"}
        seen(page.locator("#status .notice"), "will answer when the engine is back")
        box(page, "Fields").fill("city")
        seen(page.locator(".trial .notice").first, "no longer serves big")
        server.model = {"id": "big"}
        seen(page.locator(".trial .name b"), "Oslo")

        page.locator("#start-job").click()
        card = page.locator("#check .review")
        seen(card.locator(".reason"), "Rome")
        card.get_by_text("More notes: 1").press("Enter")
        seen(card.locator(".notes p"), "Lima")
        expect(card.locator("h2")).to_have_text("Row 2")
