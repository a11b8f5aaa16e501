"""Sentiments for the labels that the model did not choose, and better ones from examples.

They are learnt as a choice of three is. Its texts are the quotes, or whole texts where there is
none, so that the two opinions of one text are told apart.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqgpt.codebook.answers import POLARITIES, Classification, Polarity, Sentiment
from seqgpt.codebook.questions import Choice, Feeling
from seqgpt.codebook.sentiments import renamed
from seqgpt.engine.request import Request
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.lesson import UNSCORED_SHARE
from seqgpt_webui.learning.vectors import Send, encode, unpacked
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.computed import Gain

if TYPE_CHECKING:
    from seqgpt_webui.learning.learner import Learner


class Stated(NamedTuple):
    """A person's sentiment, beside the model's for the same label."""

    passage: str
    polarity: Polarity
    of_model: Sentiment


def passage_of(text: str, sentiment: Sentiment) -> str:
    return sentiment.quote.text if sentiment.quote else text


async def ask_sentiment(send: Send, feeling: Feeling, texts: Sequence[str]) -> list[Classification]:
    """Each has the sentiment under its `about`, or a warning that says why not."""
    answers = []
    for request in Request.split(feeling, texts, origin="job"):
        answers += (await send(request)).answers
    return answers


def teach_sentiments(
    question: Choice, stated: Sequence[Stated], vectors: Mapping[str, Floats]
) -> tuple["Learner", Gain]:
    """`vectors` are of the passages, no two of which are the same, and of `POLARITIES`."""
    from seqgpt_webui.learning.learner import Learner, Texts

    known, names = (
        Texts(texts, np.array([vectors[text] for text in texts]))
        for texts in ([one.passage for one in stated], list[str](POLARITIES))
    )
    truth = np.array([[one.polarity == polarity for polarity in POLARITIES] for one in stated])
    scores = _scores([one.of_model for one in stated])
    learner = Learner.fit(known, truth, names, scores, is_multi=False)
    figures = (len(stated), len(stated), learner.before, learner.after, learner.helps)
    return learner, Gain(question.sentiment_column, *figures, without_model=0.0)


@dataclass(frozen=True)
class Completing:
    """The sentiments of one question, for texts whose labels are settled."""

    question: Choice
    learner: "Learner | None"
    send: Send

    async def complete(self, texts: Sequence[str], found: Sequence[Answers]) -> None:
        """Changes `found`. A person's answers are left as they are."""
        name = self.question.name
        for answers in found:
            of_model, learned = answers.model.get(name), answers.learned.get(name)
            if isinstance(of_model, Classification) and isinstance(learned, Classification):
                kept = {x: s for x, s in of_model.sentiments.items() if x in learned.labels}
                answers.learned[name] = replace(learned, sentiments=kept)
        await self._ask_missing(texts, found)
        if self.learner:
            await self._improve(self.learner, texts, found)

    async def _ask_missing(self, texts: Sequence[str], found: Sequence[Answers]) -> None:
        name, wording = self.question.name, self.question.wording
        lacking: dict[str, list[int]] = defaultdict(list)
        for at, answers in enumerate(found):
            best = answers.find(name)
            if isinstance(best, Classification) and best.source != "model":
                for label in wording.keys() & set(best.labels).difference(best.sentiments):
                    lacking[label].append(at)
        for label, places in sorted(lacking.items()):
            feeling = Feeling.of(self.question, label)
            asked = await ask_sentiment(self.send, feeling, [texts[at] for at in places])
            for at, answer in zip(places, asked, strict=True):
                # That of a person's label goes beside the model's own, where it is looked for.
                holder = found[at].learned if name in found[at].learned else found[at].model
                if isinstance(old := holder.get(name), Classification):
                    holder[name] = _with_sentiment(old, label, answer)

    async def _improve(
        self, learner: "Learner", texts: Sequence[str], found: Sequence[Answers]
    ) -> None:
        from seqgpt_webui.learning.learner import Texts

        name = self.question.name
        answers = {
            at: answer
            for at, of_text in enumerate(found)
            if isinstance(answer := of_text.find(name), Classification)
            and answer.source != "person"
            and answer.sentiments
        }
        if not (felt := [(at, s) for at, a in answers.items() for s in a.sentiments.values()]):
            return
        passages = [passage_of(texts[at], sentiment) for at, sentiment in felt]
        vectors = np.array(list(map(unpacked, await encode(self.send, passages))))
        scores = _scores([sentiment for _, sentiment in felt])
        rows = iter(await asyncio.to_thread(learner.predict, Texts(passages, vectors), scores))
        for at, answer in answers.items():
            learned = {x: _learned(old, next(rows)) for x, old in answer.sentiments.items()}
            found[at].learned[name] = replace(answer, sentiments=learned, source="learned")


def _with_sentiment(old: Classification, label: str, asked: Classification) -> Classification:
    sentiments = old.sentiments | renamed(asked.sentiments, lambda _: label)
    warnings = list(dict.fromkeys([*old.warnings, *asked.warnings]))
    return replace(old, sentiments=sentiments, warnings=warnings)


def _scores(sentiments: Sequence[Sentiment]) -> Floats:
    """[sentiments, polarities]. What a sentiment leaves open is shared by the other two."""
    rows = []
    for sentiment in sentiments:
        share = UNSCORED_SHARE if sentiment.confidence is None else sentiment.confidence
        rows.append([share if sentiment.label == x else (1 - share) / 2 for x in POLARITIES])
    return np.array(rows)


def _learned(old: Sentiment, shares: Floats) -> Sentiment:
    """The quote is the passage that was judged, so it stays."""
    return Sentiment(POLARITIES[int(shares.argmax())], float(shares.max()), old.quote, "learned")
