"""Suggested themes: for a file, for the rows that Findings shows, or for those with no label."""

import asyncio
import secrets
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Literal, NamedTuple

from cachetools import LRUCache
from pydantic import BaseModel

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Embed
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import NotFoundError
from seqgpt_webui.files.document_messages import SCANS_NOT_YET
from seqgpt_webui.files.document_table import unread_scans
from seqgpt_webui.files.layout import is_blank
from seqgpt_webui.files.table import Table
from seqgpt_webui.findings.browse import MAX_COUNTED, matching_texts
from seqgpt_webui.findings.clauses import is_non_answer
from seqgpt_webui.findings.messages import THEMES_GONE
from seqgpt_webui.findings.themes import MAX_TEXTS, NONE_BELOW, READ_CHARS, ThemeSample
from seqgpt_webui.findings.unfitted import DOUBTFUL, find_unfitted
from seqgpt_webui.jobs.trial import sample_texts
from seqgpt_webui.messages import READING
from seqgpt_webui.pages import project_words as words
from seqgpt_webui.pages.draft import Draft, QuestionDraft, new_key
from seqgpt_webui.pages.panel import Call
from seqgpt_webui.pages.steps.place import Opened, open_if_any, open_project
from seqgpt_webui.pages.steps.uploaded import Uploaded
from seqgpt_webui.pages.steps.view import Narrowed, Scoped, is_growing, scope_of
from seqgpt_webui.store.spec import FileChoices, Spec
from seqgpt_webui.subprocesses import run_in_subprocess

_KEPT = 20
# Of the rows that fit no label, Findings reads so many to say whether there are any.
_GLANCED_AT = 500


class Themed(Narrowed):
    themes: Literal["", "file", "rows", "unfitted"] = ""
    # The question whose labels those rows do not fit.
    unfitted: str = ""


class _Form(BaseModel):
    sample: str = ""
    question: str = ""
    names: list[str] = []
    ticked: list[int] = []


class _Action(BaseModel):
    do: Literal["", "count", "split", "drop", "merge"] = ""
    # A theme's place, or how many themes there should be.
    number: int = 0


class _Drawn(NamedTuple):
    texts: list[str]
    # Of the whole file.
    distinct_texts: int
    non_answers: int


class Themes:
    def __init__(self, uploaded: Uploaded) -> None:
        self._uploaded = uploaded
        # By the visitor. Every change gets a new id, so a second click cannot hit another theme.
        self._samples = LRUCache[tuple[str, str], ThemeSample](_KEPT)

    async def act_and_show(self, call: Call) -> str:
        action, form, at = call.action(_Action), call.form(_Form), call.address(Themed)
        if not at.themes:
            return ""
        opened = await open_if_any(call)
        question = _unfitted_question(at, opened)
        if action.do:
            sample = await call.while_wanted(_changed(self._named(call, form), action, form))
        else:
            sample = await call.while_wanted(self._suggest(call, opened, question))
        self._samples.pop((call.visitor.id, form.sample), None)
        self._samples[call.visitor.id, key := secrets.token_hex(8)] = sample
        return call.page.render("themes", sample=sample, key=key, question=question)

    def add_to(self, draft: Draft, call: Call) -> None:
        """For the editor, which has been sent the themes' form."""
        form = call.other(_Form)
        add_themes(draft, self._named(call, form), form.ticked, form.question)

    def _named(self, call: Call, form: _Form) -> ThemeSample:
        if not (kept := self._samples.get((call.visitor.id, form.sample))):
            raise NotFoundError(THEMES_GONE())
        named = zip(kept.themes, chain(form.names, repeat("")), strict=False)
        return replace(kept, themes=[replace(t, name=n.strip() or t.name) for t, n in named])

    async def _suggest(
        self, call: Call, opened: Opened | None, question: Choice | None
    ) -> ThemeSample:
        at, send = call.address(Themed), call.services.gateway.ask
        if opened and question:
            scope = await scope_of(call, opened)
            found = await run_in_subprocess(READING(), find_unfitted, scope, question, MAX_COUNTED)
            sample = await ThemeSample.of(send, found.texts, are_unfitted=True)
        elif opened and at.themes == "rows":
            scope = await scope_of(call, opened)
            texts = await run_in_subprocess(READING(), matching_texts, scope, at.view)
            sample = await ThemeSample.of(send, texts)
        else:
            drawn = await self._draw(call, opened)
            sample = replace(await ThemeSample.of(send, drawn.texts), non_answers=drawn.non_answers)
            if drawn.distinct_texts > MAX_TEXTS:
                sample = replace(sample, total=drawn.distinct_texts)
        return await sample.divided(None)

    async def _draw(self, call: Call, opened: Opened | None) -> _Drawn:
        reading: Spec | FileChoices
        if opened and opened.job and not call.address(Themed).upload:
            path, reading = opened.job.table.path, opened.job.spec
        else:
            upload = await self._uploaded.read(call, opened)
            path, reading = upload.path, upload.choices
        drawn = await run_in_subprocess(READING(), _draw_from, path, reading)
        scans = await asyncio.to_thread(unread_scans, path)
        if scans and not any(map(str.strip, drawn.texts)):
            raise InvalidInputError(SCANS_NOT_YET())
        return drawn


def add_themes(draft: Draft, sample: ThemeSample, ticked: list[int], question: str = "") -> None:
    """To the choice of that name, or else the first. With ticks, only those.

    Its labels and settings stay as they are, unless it has no labels yet.
    """
    names = draft.names()
    choices = {names[key]: q for key, q in draft.questions.items() if q.kind == Choice.kind}
    if not (choice := choices.get(question) or next(iter(choices.values()), None)):
        choice = draft.questions[new_key()] = QuestionDraft()
    choice.add(choice.typed_entries())
    choice.typed = ""
    if not choice.entries:
        if not choice.settings.get("none"):
            choice.settings |= {"none": sample.label_for_the_rest, "none_below": str(NONE_BELOW)}
        if sample.allows_several:
            choice.settings["multi_label"] = True
    there = {row.name.strip().casefold() for row in choice.entries.values()}
    there.add(str(choice.settings.get("none", "")).strip().casefold())
    every = sample.labels(are_several=bool(choice.settings.get("multi_label")))
    wanted = [label for at, label in enumerate(every) if at in ticked] or every
    choice.add([label for label in wanted if label.name.casefold() not in there])


async def show_unfitted(call: Call) -> str:
    """Under Findings."""
    opened, at = await open_project(call), call.address(Scoped)
    if not opened.job or at.of == "examples":
        return ""
    will_grow, scope = is_growing(call, opened), await scope_of(call, opened)
    found = [
        await asyncio.to_thread(find_unfitted, scope, question, _GLANCED_AT)
        for question in _choices(opened)
    ]
    return call.page.render(
        "unfitted",
        found=found,
        doubtful=DOUBTFUL,
        is_growing=will_grow,
        is_owner=call.visitor.owns(opened.project),
        has_later_file=len({job.spec.file_name for job in opened.jobs}) > 1,
    )


def _choices(opened: Opened) -> list[Choice]:
    """Those that can take another label."""
    return [q for q in opened.project.settings.codebook.of_kind(Choice) if q.kind == Choice.kind]


def _unfitted_question(at: Themed, opened: Opened | None) -> Choice | None:
    if at.themes != "unfitted":
        return None
    choices = _choices(opened) if opened else []
    if not (question := next((q for q in choices if q.name == at.unfitted), None)):
        raise NotFoundError(THEMES_GONE())
    return question


def _draw_from(path: Path, reading: Spec | FileChoices) -> _Drawn:
    if isinstance(reading, FileChoices):
        reading = Spec.resolve(path, path.name, Codebook((Embed(),)), reading)
    sample = sample_texts(path, reading, MAX_TEXTS, READ_CHARS)
    rows = (row for _, row in Table(path, reading.format).records(reading.layout))
    non_answers = sum(is_non_answer(row[reading.column]) for row in rows if not is_blank(row))
    return _Drawn([text for _, text in sample.texts], sample.distinct_texts, non_answers)


async def _changed(sample: ThemeSample, action: _Action, form: _Form) -> ThemeSample:
    places = range(len(sample.themes))
    if action.do == "count":
        return await sample.divided(max(2, action.number))
    if action.do == "merge":
        if len(ticked := [at for at in places if at in form.ticked]) < 2:
            raise InvalidInputError(words.TICK_TWO())
        return await asyncio.to_thread(sample.merged, ticked)
    if action.do == "split" and action.number in places:
        return await sample.split(action.number)
    return sample.without([action.number])
