"""Score a job's rows again from its corrections."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Embed
from seqgpt.errors import InvalidInputError
from seqgpt.tasks.choice import decide
from seqgpt_webui import units
from seqgpt_webui.evaluation import messages
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.jobs.answers import Answers
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.revisions import Embedded, Revisions
from seqgpt_webui.jobs.runner import Answerer, answer_texts

_MIN_EXAMPLES = 10
_CHANGES_LISTED = 200
_EMBED_TEXTS = 64


@dataclass(frozen=True)
class Change:
    row: int
    text: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Lesson:
    helped: bool
    checked: int
    # Accuracy on the checked rows, by cross-validation.
    before: float
    after: float
    changed_rows: int
    # The first of them.
    changes: list[Change]

    @property
    def message(self) -> str:
        say = messages.LEARNED if self.helped else messages.NOT_LEARNED
        before, after = units.percent(self.before), units.percent(self.after)
        return say(count=self.checked, before=before, after=after, changed=f"{self.changed_rows:,}")


def learnable(job: Job) -> Choice | None:
    choices = job.spec.codebook.of_kind(Choice)
    return next((q for q in choices if not (q.multi_label or q.none)), None)


async def learn(job: Job, answerer: Answerer) -> Lesson:
    """Vectors are stored with the job, so only the first time waits for the encoder."""
    revisions = Revisions(job)
    if (question := learnable(job)) is None:
        raise InvalidInputError(messages.NEEDS_SINGLE_LABEL())
    if await asyncio.to_thread(revisions.count_checked) < _MIN_EXAMPLES:
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=_MIN_EXAMPLES))

    async def embed(texts: Sequence[str]) -> list[Any]:
        found = await answer_texts(answerer, Codebook((Embed(),)), texts, use_cache=False)
        return [answers[Embed.name] for answers in found]

    names = await embed(list(question.wording.values()))
    encoder, last = names[0].model, 0
    while missing := await asyncio.to_thread(
        revisions.without_vectors, encoder, last, _EMBED_TEXTS
    ):
        vectors = [np.array(e.vector, "<f2").tobytes() for e in await embed(list(missing.values()))]
        await asyncio.to_thread(
            revisions.add_vectors, encoder, dict(zip(missing, vectors, strict=True))
        )
        last = max(missing)
    return await asyncio.to_thread(
        _rescore, revisions, question, np.array([name.vector for name in names])
    )


def _rescore(revisions: Revisions, question: Choice, names: Floats) -> Lesson:
    # Here, so that the web process starts without scipy and scikit-learn.
    from seqgpt_webui.projects.learner import Background, Learner, cross_validate, helps

    def scored(texts: list[Embedded]) -> tuple[list[Embedded], Floats, Floats]:
        """The texts that the model has scored, with their vectors and those scores."""
        kept = [text for text in texts if text.answers.model[question.name].answered]
        own: list[Any] = [text.answers.model[question.name] for text in kept]
        scores = [[answer.scores[label] for label in question.labels] for answer in own]
        return (
            kept,
            np.array([np.frombuffer(t.float16, "<f2") for t in kept], float),
            np.array(scores),
        )

    checked, vectors, scores = scored(
        [t for t in revisions.embedded(checked=True) if t.answers.labels(question)]
    )
    if len(checked) < _MIN_EXAMPLES:
        raise InvalidInputError(messages.TOO_FEW_CORRECTIONS(count=_MIN_EXAMPLES))
    truth = np.array([question.labels.index(text.answers.labels(question)[0]) for text in checked])
    background = Background.of(*scored(revisions.embedded(checked=False))[1:], names)
    held_out = cross_validate(background, vectors, scores, truth)
    learner = Learner.fit(background, vectors, scores, truth)
    # A checked row gets what was said without it, so a random sample stays a fair test.
    unseen = {text.text_id: row for text, row in zip(checked, held_out, strict=True)}

    def predict(page: list[Embedded]) -> dict[int, dict[str, Answer]]:
        texts, *features = scored(page)
        learned: dict[int, dict[str, Answer]] = {}
        for text, row in zip(texts, learner.predict(*features) if texts else (), strict=True):
            weights = dict(
                zip(question.labels, unseen.get(text.text_id, row).tolist(), strict=True)
            )
            learned[text.text_id] = {
                question.name: replace(decide(question, weights, []), source="learned")
            }
        return learned

    before, after = (float((given.argmax(1) == truth).mean()) for given in (scores, held_out))
    helped = helps(scores, held_out, truth)
    changed = revisions.relearn(predict if helped else None)
    changes = [
        Change(
            row, text, Answers(own.model).suggestion(question).label, own.suggestion(question).label
        )
        for row, text, own in revisions.rows_of(list(changed), _CHANGES_LISTED)
    ]
    return Lesson(helped, len(truth), before, after, sum(changed.values()), changes)
