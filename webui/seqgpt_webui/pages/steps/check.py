"""The step Check: one row with all its questions. Its keys are in `static/check.js`."""

import asyncio
from copy import deepcopy
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field, Json, TypeAdapter

from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.document_table import scanned_pages
from seqgpt_webui.files.limits import MAX_LINES
from seqgpt_webui.findings.browse import documents_in
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.highlight import MarkedPage, marked_pages, segments
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps import data
from seqgpt_webui.pages.steps.card import Boxes, Shown
from seqgpt_webui.pages.steps.place import Place, open_project
from seqgpt_webui.store.answer_data import AnswerData, answerable, as_data
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.rows import Row
from seqgpt_webui.workspace.projects import name_after_file, set_label
from seqgpt_webui.workspace.review import Review
from seqgpt_webui.workspace.reviews import Dealt, Order

RowNumber = Annotated[int, Field(ge=0, le=MAX_LINES)]


_STEPS_KEPT = 20
_ANSWERS = TypeAdapter(dict[int, Boxes])


class AtRow(Place):
    row: RowNumber = 0


class _Card(BaseModel):
    """The row as it was shown, with what has been made of its answers."""

    job: str = ""
    order: str = ""
    row: RowNumber = 0
    stamp: str = ""
    # By the question's place.
    answers: dict[int, Boxes] = {}
    # As they were at first, and before each later correction.
    earlier: list[Json[dict[int, Boxes]]] = []
    # The one that this visitor answered before it.
    last: RowNumber = 0
    skipped: list[RowNumber] = []


class _Action(BaseModel):
    do: str = ""
    is_typing: bool = False
    # The places of a question, of one of its fields, and of one of that field's values.
    question: int = 0
    field: int = 0
    place: int = 0
    value: str = ""
    # Of a selected value: whether it goes beside the others, and the box that last had the cursor.
    adds: bool = False
    box: tuple[int, int, int] | None = None


async def act_and_show(summaries: Summaries, call: Call) -> Reply | str:
    if reply := await data.act_on_job(call):
        return reply
    job, at = (await open_project(call)).job, call.address(Place)
    if job and not at.job:  # or a colleague's next file would take its place in the middle of a row
        return Reply(go=at.link("check", job=job.id), is_redirect=True)
    if job and not job.progress.can_be_checked:
        summary = await asyncio.to_thread(summaries.of, job)
        return await asyncio.to_thread(data.render_job, call, job, summary=summary)
    if not job or not answerable(job.spec.codebook):
        return call.page.render("nothing_to_check", place=at, has_job=bool(job))
    review = await asyncio.to_thread(Review, job, call.visitor)
    card, action = call.form(_Card), call.action(_Action)
    if card.job != job.id or (card.order != at.order and not action.do):
        card = _Card()
    for answers in (card.answers, *card.earlier):
        _with_todays_names(review, answers)
    if row := call.address(AtRow).row:  # sent here from Findings
        (wanted,) = await asyncio.to_thread(review.answered_rows, [row])
        card = _Card(row=row, stamp=wanted.stamp, answers=_boxes(review, wanted, {}))
        html = await _render(call, review, card, may_move=False)
        return Reply(html, go=at.link("check"), is_redirect=True)
    is_looking = not (action.do or action.is_typing)
    card = await asyncio.to_thread(_after_learning, review, card, is_looking=is_looking)
    try:
        card, review = await asyncio.to_thread(_act, review, card, action)
    except ConflictError as error:
        card = await asyncio.to_thread(_as_it_is_now, review, card)
        return call.says("bad", error.message, await _render(call, review, card, may_move=False))
    return await _render(call, review, card, may_move=is_looking)


def _with_todays_names(review: Review, answers: dict[int, Boxes]) -> None:
    """A label may have been renamed while its row was open."""
    for at, question in enumerate(review.questions):
        if boxes := answers.get(at):
            names = (review.rows.labels.current_name(question.name, x) for x in boxes.labels)
            boxes.labels = list(dict.fromkeys(names))
            for felt in boxes.felt.values():
                felt.label = review.rows.labels.current_name(question.name, felt.label)


def _after_learning(review: Review, card: _Card, *, is_looking: bool) -> _Card:
    """What the machine says of a row may change while it is open. Its reviewer's work stays."""
    for row in review.rows.numbered([card.row]):
        if row.example is None and row.stamp != card.stamp:
            if is_looking and not _before_last_correction(review, card):
                card.answers, card.earlier = _boxes(review, row, {}), []
            card.stamp = row.stamp
    return card


def _as_it_is_now(review: Review, card: _Card) -> _Card:
    """Where somebody else was quicker their answer is shown, and Undo brings this one's back."""
    (row,) = review.answered_rows([card.row])
    answers = _boxes(review, row, {}) if row.answers.person else card.answers
    return card.model_copy(
        update={"stamp": row.stamp, "answers": answers, "earlier": [card.answers]}
    )


def _act(review: Review, card: _Card, action: _Action) -> tuple[_Card, Review]:
    """A card with no row gets the next one."""
    questions, moved_on = review.questions, _Card(skipped=card.skipped)
    if action.do == "record" and card.row:
        given = {q.name: card.answers.get(at, Boxes()).data(q) for at, q in enumerate(questions)}
        review.record(card.row, given, card.stamp)
        name_after_file(review.visitor, review.job)  # there is work in it now, to come back to
        return moved_on, review
    if action.do == "skip":
        return _Card(skipped=[*card.skipped, card.row]), review
    if action.do == "unskip":
        return _Card(), review
    if action.do == "undo" and (earlier := _before_last_correction(review, card)):
        return card.model_copy(update={"answers": earlier[-1], "earlier": earlier}), review
    if action.do == "undo" and card.last:
        undone = review.undo(card.last)
        (row,) = review.answered_rows([card.last])
        answers = _boxes(review, row, undone)
        return _Card(row=row.number, stamp=row.stamp, answers=answers, skipped=card.skipped), review
    if action.do not in ("", "undo") and 0 <= action.question < len(questions):
        card.earlier = [*card.earlier, deepcopy(card.answers)][-_STEPS_KEPT:]
        review = _correct(review, card.answers.setdefault(action.question, Boxes()), action)
    return card, review


def _before_last_correction(review: Review, card: _Card) -> list[dict[int, Boxes]]:
    """Its earlier answers, up to the last that were not as they are now."""

    def said(answers: dict[int, Boxes]) -> list[AnswerData]:
        return [answers.get(at, Boxes()).data(q) for at, q in enumerate(review.questions)]

    earlier = [*card.earlier]
    while earlier and all(map(AnswerData.says_the_same, said(earlier[-1]), said(card.answers))):
        earlier.pop()
    return earlier


def _correct(review: Review, boxes: Boxes, action: _Action) -> Review:
    """Nothing is stored until the row is confirmed, but for a new label."""
    question, value = review.questions[action.question], action.value.strip()
    if isinstance(question, Choice) and action.do in ("pick", "add_label") and value:
        if action.do == "add_label":
            set_label(review.visitor, review.job.project, question.name, value)
            review = Review(review.job, review.visitor)
        boxes.labels = [*boxes.labels, value] if question.multi_label else [value]
    elif isinstance(question, Values | Records) and 0 <= action.field < len(question.fields):
        if action.do == "add_value":
            boxes.add(question, action.field)
        elif action.do == "remove_value":
            boxes.remove(question, action.field, action.place)
        elif action.do == "select":
            place = boxes.add(question, action.field) if action.adds else None
            if action.box and not action.adds and action.box[0] == action.question:
                is_meant = isinstance(question, Records) or action.box[1] == action.field
                place = action.box[2] if is_meant else None
            boxes.put(question, action.field, value, place)
    return review


def _boxes(review: Review, row: Row, given: dict[str, AnswerData]) -> dict[int, Boxes]:
    """The row's best answers, but for those that are given."""
    return {
        at: Boxes.of(question, given.get(question.name) or as_data(row.answers.best(question)))
        for at, question in enumerate(review.questions)
    }


def _order_for(job: Job, chosen: str) -> Order:
    """For a file by itself a correction mostly mends its own row, so the least sure gain most."""
    if chosen == "random":
        return "random"
    settings = job.project.settings
    teaches = settings.name and settings.learns
    return "teaching" if teaches else "doubtful"


async def _render(call: Call, review: Review, card: _Card, *, may_move: bool) -> str:
    """A row that has changed elsewhere is left for another only when nobody is at work on it."""
    at, reviews = call.address(Place), call.services.reviews
    kept = await asyncio.to_thread(review.rows.numbered, [card.row])
    dealt: Dealt | None
    if kept and (card.stamp == kept[0].stamp or not may_move):
        dealt = reviews.hold(review, kept[0])
    else:
        order = _order_for(review.job, at.order)
        dealt, card = (
            await reviews.next_row(review, order, card.skipped),
            _Card(skipped=card.skipped),
        )
    shown, spans, document, scans = list[Shown](), [], None, list[MarkedPage]()
    if dealt:
        row = dealt.row
        answers = _boxes(review, row, {})
        if card.row:  # a choice of several with no tick sends nothing
            answers = {place: card.answers.get(place, Boxes()) for place in answers}
        card.answers, card.earlier = answers, card.earlier or [answers]
        shown = [Shown.of(q, answers[place], row) for place, q in enumerate(review.questions)]
        spans = [
            replace(span, field=f"{place}-{item.marked.index(span.field)}")
            for place, item in enumerate(shown)
            for span in item.spans
        ]
        document = (await asyncio.to_thread(documents_in, review.job, [row.number])).get(row.number)
        if document:
            scanned = await asyncio.to_thread(scanned_pages, review.job.table.path, row.number)
            scans = marked_pages(row.text, scanned, spans)
    last = await asyncio.to_thread(review.last_checked)
    return call.page.render(
        "check_card",
        place=at,
        job=review.job,
        row=dealt.row if dealt else None,
        stamp=card.stamp or (dealt.row.stamp if dealt else ""),
        earlier=[_ANSWERS.dump_json(answers).decode() for answers in card.earlier],
        is_corrected=bool(dealt and _before_last_correction(review, card)),
        reason=dealt.reason if dealt else words.ALL_CHECKED(),
        document=document,
        scans=scans,
        shown=shown,
        nones={q.name: q.none for q in review.rows.state.settings.codebook.of_kind(Choice)},
        definitions={
            q.name: q.wording for q in review.rows.state.settings.codebook.of_kind(Choice)
        },
        none_labels={q.name: review.rows.none_label(q.name) for q in review.questions},
        segments=segments(dealt.row.text, spans) if dealt else [],
        last=last.number if last else 0,
        skipped=card.skipped,
        others=[] if dealt else reviews.others(review),
        is_owner=call.visitor.owns(review.job.project),
    )
