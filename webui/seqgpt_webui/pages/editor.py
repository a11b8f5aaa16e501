"""The one editor for a codebook. Analyze has it beside a text, and a project as its Questions."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Literal, get_args

from pydantic import BaseModel

from seqgpt.codebook import limits
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import Entry
from seqgpt.codebook.pasted import read_pasted
from seqgpt.codebook.questions import KINDS
from seqgpt.engine.status import ModelInfo
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt.formats.translation import AUTO, LANGUAGES
from seqgpt.values.types import ValueType
from seqgpt.wording import messages
from seqgpt_webui.pages import question_words as words
from seqgpt_webui.pages.draft import Draft, EntryDraft, QuestionDraft, Undo, new_key
from seqgpt_webui.pages.page import Page
from seqgpt_webui.pages.panel import Call
from seqgpt_webui.pages.words import DETECT
from seqgpt_webui.store.job import Job

READY = {"tickets": words.TICKETS, "reviews": words.REVIEWS, "contracts": words.CONTRACTS}
_RECENT_OFFERED = 8


class EditorAction(BaseModel):
    # Others are for whoever has the editor.
    do: str = ""
    # The keys of the question and the row.
    question: str = ""
    row: str = ""
    value: str = ""
    # Of a file that was opened.
    name: str = ""
    # Of the box beside the editor.
    text: str = ""


@dataclass(frozen=True)
class Offers:
    """What the editor's lists have."""

    kinds: list[str] = field(default_factory=lambda: list(KINDS))
    # Each is a value, and its words.
    sources: list[tuple[str, str]] = field(default_factory=list)
    targets: list[tuple[str, str]] = field(default_factory=list)
    ready: list[tuple[str, str]] = field(default_factory=list)
    projects: list[tuple[str, str]] = field(default_factory=list)


def ready_codebook(name: str, language: str) -> Codebook:
    path = files(__package__) / "codebooks" / f"{name}.{language}.yaml"
    if not path.is_file():
        path = files(__package__) / "codebooks" / f"{name}.en.yaml"
    return Codebook.from_text(path.read_text("utf-8"), path.name)


async def served_model(call: Call) -> ModelInfo | None:
    return (await call.services.gateway.status()).model


async def language_of_examples(call: Call) -> str:
    model = await served_model(call)
    return "en" if model and not model.reads_chinese else call.page.language


async def edited(call: Call, draft: Draft) -> Draft:
    """After the control that was used. Whatever takes something away can be undone."""
    action, new = call.action(EditorAction), draft.model_copy(deep=True)
    question = new.questions.get(action.question, QuestionDraft())
    match action.do:
        case "add_question":
            new.questions[new_key()] = QuestionDraft()
        case "add_row":
            question.entries[new_key()] = EntryDraft()
        case "add_groups":
            question.wants_groups = True
        case "tabulate" | "paste":
            pasted = read_pasted(action.value, of_fields=question.has_fields)
            _tabulate(question, [*question.typed_entries(), *pasted])
        case "remove_row" if question.entries.pop(action.row, None):
            return with_undo(new, draft)
        case "remove_question" if new.questions.pop(action.question, None):
            return with_undo(new, draft)
        case "start_from" if action.value:
            return with_undo(Draft.of(await _codebook_named(call, action.value)), draft)
        case "open":
            opened = await asyncio.to_thread(Codebook.from_text, action.value, action.name)
            return with_undo(Draft.of(opened), draft)
        case "undo" if draft.undo:  # which can itself be undone, with what was typed since
            undone = Undo.model_validate_json(draft.undo)
            return with_undo(undone.draft, draft, None if undone.text is None else action.text)
        case "keep":
            new.undo = ""
    return new


def with_undo(new: Draft, old: Draft, text: str | None = None) -> Draft:
    if old.is_blank and not text:
        return new.model_copy(update={"stamp": old.stamp, "undo": old.undo})
    undo = Undo(draft=old.model_copy(update={"undo": ""}), text=text)
    return new.model_copy(update={"stamp": old.stamp, "undo": undo.model_dump_json()})


async def offers_for(call: Call) -> Offers:
    page, model = call.page, await served_model(call)
    tasks = model.tasks if model else ModelInfo.tasks
    sources = _languages(page, model.source_languages if model else ())
    return Offers(
        [name for name, kind in KINDS.items() if kind.task in tasks],
        sources if len(sources) == 1 else [(AUTO, page.say(DETECT)), *sources],
        _languages(page, model.target_languages if model else ()),
        [(name, page.say(title)) for name, title in READY.items()],
        await asyncio.to_thread(_own_projects, call),
    )


def render_editor(
    page: Page,
    name: str,
    draft: Draft,
    offers: Offers,
    *,
    look: Literal["beside a text", "whole", "read only"],
    focus: str = "",
) -> str:
    """`name` begins its ids. Beside a text, a single question shows only its box."""
    saved = ""
    with suppress(InvalidInputError):
        saved = json.dumps(draft.codebook().to_data(), ensure_ascii=False, indent=2)
    return page.render(
        "editor",
        name=name,
        draft=draft,
        names=draft.names(),
        understood={key: _understood(question) for key, question in draft.questions.items()},
        offers=offers,
        types=get_args(ValueType),
        is_plain=look == "beside a text" and len(draft.questions) == 1,
        is_read_only=look == "read only",
        focus=focus,
        saved=saved,
        most_bytes=4 * limits.MAX_CODEBOOK_CHARS + 4,
    )


def added_key(before: Draft, after: Draft, action: EditorAction) -> str:
    """Of the question or the row in which the cursor should now be."""
    if action.do == "add_question":
        return list(after.questions)[-1]
    if action.do in ("add_row", "tabulate") and action.question in before.questions:
        old, new = (draft.questions[action.question].entries for draft in (before, after))
        return next((key for key in new if key not in old), "")
    return ""


def _tabulate(question: QuestionDraft, entries: list[Entry]) -> None:
    limit = limits.MAX_FIELDS if question.has_fields else limits.MAX_LABELS
    if (count := len(question.entries) + len(entries)) > 2 * limit:
        raise TooLargeError(messages.TOO_MANY_NAMES(count=count, limit=limit))
    question.add(entries)
    question.typed = ""
    if not question.entries:
        question.entries = {new_key(): EntryDraft(), new_key(): EntryDraft()}


def _understood(question: QuestionDraft) -> tuple[list[Entry], str]:
    """What has been typed, or what is wrong with it."""
    try:
        return question.typed_entries(), ""
    except InvalidInputError as error:
        return [], error.message


async def _codebook_named(call: Call, name: str) -> Codebook:
    if name in READY:
        return ready_codebook(name, await language_of_examples(call))
    return call.services.projects.get(call.visitor, name).settings.codebook


def _own_projects(call: Call) -> list[tuple[str, str]]:
    """Those that last had a file first. One with no name goes by its file."""
    named = {p.id: p.settings.name for p in call.services.projects.of(call.visitor)}
    jobs = [job for job in call.services.jobs.of(call.visitor) if isinstance(job, Job)]
    recent = {job.project.id: job.spec.file_name for job in jobs[:_RECENT_OFFERED]}
    return list((recent | named).items())


def _languages(page: Page, codes: tuple[str, ...]) -> list[tuple[str, str]]:
    is_chinese = page.language == "zh"
    return [(c, LANGUAGES[c].chinese if is_chinese else LANGUAGES[c].english) for c in codes]
