"""The rows that fit no label, among which a new problem first shows."""

from dataclasses import dataclass

from seqgpt.codebook.questions import Choice
from seqgpt_webui.findings.browse import browse
from seqgpt_webui.findings.clauses import is_non_answer
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.themes import MIN_UNFITTED, as_read
from seqgpt_webui.store.search import View

# Where every row must take a label, those under this confidence are the best sign there is.
DOUBTFUL = 0.5


@dataclass(frozen=True)
class Unfitted:
    question: Choice
    # One for each row. Blank rows, failed rows and non-answers are left out.
    texts: list[str]
    # Whether there are more than were read.
    has_more: bool
    # Whether some of them do have a label, under the confidence `DOUBTFUL`.
    has_doubtful: bool

    @property
    def is_forced(self) -> bool:
        return is_forced(self.question)

    @property
    def examples(self) -> list[str]:
        """None where they are too few to find a theme in."""
        distinct = list(dict.fromkeys(self.texts))
        return distinct[:MIN_UNFITTED] if len(distinct) >= MIN_UNFITTED else []


def is_forced(question: Choice) -> bool:
    """True if every text gets one of its labels, however ill that fits."""
    return not (question.none or question.multi_label or question.min_confidence)


def find_unfitted(scope: Scope, question: Choice, limit: int) -> Unfitted:
    """It blocks."""
    labels = sorted({"", question.none})
    views = [View(question=question.name, label=label) for label in labels]
    texts, has_more = _texts(scope, question, views, limit)
    if len(set(texts)) >= MIN_UNFITTED or not is_forced(question):
        return Unfitted(question, texts, has_more, has_doubtful=False)
    texts, has_more = _texts(scope, question, [*views, View(below=DOUBTFUL)], limit)
    return Unfitted(question, texts, has_more, has_doubtful=True)


def _texts(scope: Scope, question: Choice, views: list[View], limit: int) -> tuple[list[str], bool]:
    texts, has_more = {}, False
    for view in views:
        found = browse(scope, view, 0, limit)
        has_more = has_more or found.count > limit or found.has_more
        for rows, row in found.rows:
            answer = row.answers.find(question.name)
            if not (answer and answer.answered and (text := as_read(row.text))):
                continue
            # A row's confidence may be that of another question.
            is_sure = view.below is not None and (answer.confidence or 1.0) >= view.below
            if not (is_sure or is_non_answer(text)):
                texts[rows.job.id, row.number] = text
    return list(texts.values()), has_more
