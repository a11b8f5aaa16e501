"""How a text feels about each of its labels, and the words that say so.

Asked about a whole text, a small model gives every label the text's mood: the food of "great food,
dreadful service" is negative. So the encoder finds the clause that is closest to a label, and the
sentences that are not about other labels. The model is asked about both, and the two verdicts' odds
multiply. The clause is also the quote.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from statistics import fmean
from typing import Self

from seqgpt.codebook.answers import POLARITIES, Classification, Sentiment, Span
from seqgpt.decoding.steps import Steps, share_of, together
from seqgpt.errors import UnreadableError
from seqgpt.tasks.likeness import Cosines, Encoder
from seqgpt.tasks.plan import Plan, Reader, Weighed
from seqgpt.tasks.remote import RemoteReader
from seqgpt.text.clauses import clauses, sentences
from seqgpt.text.windows import Window
from seqgpt.wording import messages

# Of a longer text, a label gets the closest sentences that have so many characters together.
_CONTEXT_CHARS = 600
# A sentence that is no closer than this to any label, such as "Never again!", counts for each.
_ABOUT_COSINE = 0.25
# The closest clause's part in the verdict, where another label is spoken of beside it. Elsewhere it
# is one clause among equals, since it may only name what the others judge.
_CLAUSE_WEIGHT = 2 / 3
# A stretch is quoted only where, read by itself, it has the sentiment this surely.
_QUOTE_FROM = 0.7
_LEAST_SHARE = 1e-6
# The encoder's stand-in for a verdict is how much closer a text is to the one than to the other.
_PRAISE = ("This is very good. I am satisfied.", "Excellent, I like it.", "Great, I recommend it.")
_BLAME = (
    "This is very bad. I am not satisfied.",
    "Terrible, I dislike it.",
    "Poor, I do not recommend it.",
)
_COSINE_SCALE = 15.0


@dataclass(frozen=True)
class _Focus:
    """Where a text speaks of one label."""

    context: str
    # Those that may be quoted, the shortest first. Empty where nothing says which are meant.
    stretches: Sequence[Window]
    clause_weight: float = 0.0
    # Whether sentences were left out for want of room.
    is_cut: bool = False

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys([self.context, *(stretch.text for stretch in self.stretches)]))


@dataclass(frozen=True)
class Sentiments:
    """For the labels of one question."""

    reader: Reader | RemoteReader
    # None with `--encoder none`, and where it cannot read the labels.
    encoder: Encoder | None
    wording: Mapping[str, str]

    @classmethod
    def of(
        cls, reader: Reader | RemoteReader, encoder: Encoder, wording: Mapping[str, str]
    ) -> Self:
        """It loads the encoder, which later steps must not wait for."""
        if encoder.is_wanted and all(map(encoder.knows, wording.values())):
            return cls(reader, encoder, wording)
        return cls(reader, None, wording)

    def plan(self, text: str, given: Classification) -> Plan:
        """Leads to the answer with a sentiment for each of its labels but `none`."""
        labels = [label for label in given.labels if label in self.wording]
        if not labels:
            return _done(given)
        names = tuple(self.wording[label] for label in labels)
        encoder = self.encoder if self.encoder and self.encoder.knows(text) else None
        places = {clause: sentence for sentence in sentences(text) for clause in clauses(sentence)}
        can_read = self._can_read(text, names)
        if can_read and not (encoder and len(places) > 1):
            focus = _Focus(text, _whole_sentence(places))
            return self._plan_verdicts(given, dict.fromkeys(labels, focus))
        if not (encoder and places):
            return _done(_noted(given, messages.SENTIMENT_UNKNOWN(model=self.reader.name)))

        def go_on(cosines: Cosines) -> Plan:
            foci = {x: _focus(places, cosines, self.wording[x]) for x in labels}
            is_cut = any(focus.is_cut for focus in foci.values())
            noted = _noted(given, messages.SENTIMENT_IN_PART()) if is_cut else given
            if can_read:
                return self._plan_verdicts(noted, foci)
            return self._plan_by_encoder(encoder, noted, foci)

        distinct = list(dict.fromkeys(clause.text for clause in places))
        return encoder.plan_cosines(distinct, tuple(self.wording.values()), go_on)

    def _can_read(self, text: str, names: tuple[str, ...]) -> bool:
        try:
            self.reader.check_names(names)
            self.reader.check_readable(_composed(text))
        except UnreadableError:
            return False
        return True

    def _plan_verdicts(self, given: Classification, foci: Mapping[str, _Focus]) -> Plan:
        asked = [(label, passage) for label, focus in foci.items() for passage in focus.texts]
        weighed = [self._weigh(_composed(passage), self.wording[label]) for label, passage in asked]

        def merge(outputs: list[Weighed]) -> Classification:
            verdicts = dict(zip(asked, outputs, strict=True))
            felt, answer = {}, given
            for label, focus in foci.items():
                of_label = {passage: verdicts[label, passage] for passage in focus.texts}
                if of_label[focus.context].shares:
                    felt[label] = _decide(label, focus, of_label)
                else:
                    answer = _noted(answer, messages.NO_SENTIMENT_GIVEN(label=label))
            return replace(answer, sentiments=felt)

        return Plan([steps for steps, _ in weighed], merge, sum(size for _, size in weighed))

    def _weigh(self, passage: str, about: str) -> tuple[Steps[Weighed], int]:
        """The work, and its tokens."""
        reader = self.reader
        if isinstance(reader, RemoteReader):
            windows, tokens = reader.windows(passage, reader.format.sentiment("", about).call)
            asked = [reader.choose(reader.format.sentiment(w.text, about)) for w in windows]
            return _voted(windows, asked), tokens
        overhead = len(reader.format.sentiment("", about)[0])
        windows, tokens = reader.windows(passage, overhead, reader.context_tokens)
        asked = [_weigh_here(reader, window.text, about) for window in windows]
        return _voted(windows, asked), tokens + overhead * len(windows)

    def _plan_by_encoder(
        self, encoder: Encoder, given: Classification, foci: Mapping[str, _Focus]
    ) -> Plan:
        note = messages.SENTIMENT_BY_ENCODER(model=self.reader.name, encoder=encoder.name)

        def merge(cosines: Cosines) -> Classification:
            verdicts = {text: _by_likeness(cosines[text]) for text in cosines}
            felt = {label: _decide(label, focus, verdicts) for label, focus in foci.items()}
            return replace(_noted(given, note), sentiments=felt)

        texts = dict.fromkeys(text for focus in foci.values() for text in focus.texts)
        return encoder.plan_cosines(list(texts), (*_PRAISE, *_BLAME), merge)


def _weigh_here(reader: Reader, text: str, about: str) -> Steps[Weighed]:
    prompt, answers = reader.format.sentiment(text, about)
    weights = yield from reader.format.label_trie(answers).weigh(prompt)
    return Weighed({x: weights[answer] for x, answer in zip(POLARITIES, answers, strict=True)})


def _voted(windows: Sequence[Window], asked: Sequence[Steps[Weighed]]) -> Steps[Weighed]:
    """The windows of a long passage vote by their length."""
    verdicts = yield from together(asked)
    given = [verdict.shares for verdict in verdicts if verdict.shares]
    sizes = [len(w.text) for w, verdict in zip(windows, verdicts, strict=True) if verdict.shares]
    polarities = POLARITIES if given else ()
    return Weighed.of({x: fmean([own[x] for own in given], sizes) for x in polarities}, verdicts)


def _whole_sentence(places: Mapping[Window, Window]) -> list[Window]:
    """The text's sentence, if it has no other."""
    distinct = set(places.values())
    return list(distinct) if len(distinct) == 1 else []


def _focus(places: Mapping[Window, Window], cosines: Cosines, name: str) -> _Focus:
    """`places` has each clause's sentence."""
    closest, *_ = ranked = sorted(places, key=lambda clause: -cosines[clause.text][name])
    subjects = {clause: _subject(cosines[clause.text]) for clause in ranked}
    by_sentence: dict[Window, set[str]] = defaultdict(set)
    for clause, subject in subjects.items():
        by_sentence[places[clause]] |= {subject} if subject else set()
    about = [s for s, of in by_sentence.items() if s == places[closest] or name in of or not of]
    sizes = accumulate(len(sentence.text) for sentence in about)
    kept = about[: sum(size <= _CONTEXT_CHARS for size in sizes)]
    beside = [subjects[clause] for clause in ranked[1:] if places[clause] in kept]
    return _Focus(
        " ".join(sentence.text for sentence in sorted(kept, key=lambda s: s.start)),
        [closest, places[closest]],
        _CLAUSE_WEIGHT if set(beside) - {name, ""} else 1 / (1 + len(beside)),
        is_cut=len(kept) < len(about),
    )


def _subject(cosines: Mapping[str, float]) -> str:
    """The label that a clause is about, or ""."""
    closest = max(cosines, key=cosines.__getitem__)
    return closest if cosines[closest] >= _ABOUT_COSINE else ""


def _decide(label: str, focus: _Focus, verdicts: Mapping[str, Weighed]) -> Sentiment:
    of_context = verdicts[focus.context]
    of_clause = verdicts[focus.stretches[0].text] if focus.stretches else of_context
    if not (of_clause.is_scored and of_context.is_scored):
        of_clause = of_context  # votes have no odds to multiply
    odds = {
        polarity: max(of_clause.shares[polarity], _LEAST_SHARE) ** focus.clause_weight
        * max(of_context.shares[polarity], _LEAST_SHARE) ** (1 - focus.clause_weight)
        for polarity in POLARITIES
    }
    best, quote = max(odds, key=odds.__getitem__), None
    for stretch in focus.stretches:
        verdict = verdicts[stretch.text]
        if (share := verdict.shares.get(best, 0.0)) >= _QUOTE_FROM:
            score = min(1.0, share) if verdict.is_scored else None
            quote = Span(label, stretch.text, stretch.start, stretch.end, score)
            break
    return Sentiment(best, odds[best] / sum(odds.values()) if of_context.is_scored else None, quote)


def _by_likeness(cosines: Mapping[str, float]) -> Weighed:
    praise, blame = (fmean(cosines[text] for text in texts) for texts in (_PRAISE, _BLAME))
    positive = share_of(_COSINE_SCALE * (praise - blame))
    return Weighed({"positive": positive, "negative": 1 - positive, "neutral": 0.0})


def _noted(answer: Classification, note: str) -> Classification:
    return replace(answer, warnings=[*answer.warnings, note])


def _done(answer: Classification) -> Plan:
    return Plan([], lambda _: answer, 0)


_composed = partial(unicodedata.normalize, "NFC")
