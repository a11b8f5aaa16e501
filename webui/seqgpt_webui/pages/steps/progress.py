"""Beside the card of Check: how many rows are done, who else is at work, and what it has gained."""

import asyncio
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from seqgpt.errors import SeqGPTError
from seqgpt_webui.evaluation.threshold import MIN_SAMPLE
from seqgpt_webui.findings.accuracy import Evidence, count_corrections
from seqgpt_webui.jobs.columns import needs_certainty
from seqgpt_webui.learning.lesson import MIN_EXAMPLES
from seqgpt_webui.learning.rescoring import Rescored, can_learn, unlearn
from seqgpt_webui.pages import review_words as words
from seqgpt_webui.pages.panel import Call, Reply
from seqgpt_webui.pages.steps.place import Place, open_project
from seqgpt_webui.store.answer_data import answerable
from seqgpt_webui.store.index import Index
from seqgpt_webui.store.job import Job
from seqgpt_webui.workspace.review import Review

_USUAL_TARGET = 90


class _Action(BaseModel):
    do: Literal["", "learn", "stop", "unlearn"] = ""


@dataclass(frozen=True)
class _Counted:
    # The job's and its project's revisions, and the target.
    at: tuple[object, ...]
    evidence: Evidence
    compared: int
    corrected: int


class Progress:
    def __init__(self) -> None:
        # The panel looks again and again, for the others' answers.
        self._counted = WeakKeyDictionary[Job, _Counted]()
        # By the visitor and the job. It outlasts its request, and the next look finds its outcome.
        self._learning: dict[tuple[str, str], asyncio.Task[Rescored]] = {}

    async def act_and_show(self, call: Call) -> Reply | str:
        job, action, page = (await open_project(call)).job, call.action(_Action), call.page
        if not (job and answerable(job.spec.codebook)):
            return ""
        if not job.progress.can_be_checked:
            return page.render("waiting")
        key, notice = (call.visitor.id, job.id), ""
        if action.do == "learn" and key not in self._learning:
            self._learning[key] = asyncio.create_task(call.services.reviews.rescore(job))
        elif action.do == "stop" and key in self._learning:
            self._learning.pop(key).cancel()
        elif action.do == "unlearn":
            await unlearn(job)
            notice = page.notice("good", words.UNLEARNED())
        if key in self._learning and self._learning[key].done():
            try:
                notice = page.render("lesson", lesson=self._learning.pop(key).result())
            except SeqGPTError as error:
                notice = page.refusal(error)
        return Reply(await self._render(call, job), notice)

    async def _render(self, call: Call, job: Job) -> str:
        at, services = call.address(Place), call.services
        review = await asyncio.to_thread(Review, job, call.visitor)
        target = _USUAL_TARGET if at.target is None else at.target
        has_target = 0 < (share := target / 100) <= 1
        now = (job.revision, job.progress.ended_at, review.rows.state.revision, share)
        if not (counted := self._counted.get(job)) or counted.at != now:
            evidence = await services.reviews.evidence(review, share if has_target else 1.0)
            corrections = await asyncio.to_thread(lambda: count_corrections(Index(job)))
            counted = self._counted[job] = _Counted(now, evidence, *corrections)
        return call.page.render(
            "progress",
            place=at,
            project=await asyncio.to_thread(services.projects.status, call.visitor, job.project),
            counted=counted,
            others=services.reviews.others(review),
            target=target,
            has_target=has_target,
            min_sample=MIN_SAMPLE,
            min_examples=MIN_EXAMPLES,
            threshold_column="certainty" if needs_certainty(job.spec.codebook) else "confidence",
            can_learn=can_learn(job),
            is_learning=(call.visitor.id, job.id) in self._learning,
        )
