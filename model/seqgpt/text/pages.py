"""A document's pages. In its text each ends in a form feed."""

PAGE_BREAK = "\f"


def page_of(text: str, offset: int) -> int | None:
    return 1 + text.count(PAGE_BREAK, 0, offset) if PAGE_BREAK in text else None
