"""Why a row is doubtful: whatever gave it its confidence."""

from seqgpt.codebook.answers import Classification, Extraction, RecordList, weight
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt.tasks.choice import decisions
from seqgpt_webui import units
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.workspace import messages


def reason_for(codebook: Codebook, answers: Answers) -> str:
    name = answers.least_sure or ""
    answer = (answers.model | answers.learned).get(name)
    if answers.confidence is None:
        return next(iter(answers.warnings), messages.NO_CONFIDENCE())
    if isinstance(answer, Classification) and answer.answered and answer.scores:
        for label, sentiment in answer.sentiments.items():
            if sentiment.confidence == answers.confidence:
                share = units.percent(sentiment.confidence)
                return messages.WEAK_SENTIMENT(label=label, share=share)
        is_multi = any(q.name == name and q.multi_label for q in codebook.of_kind(Choice))
        return _for_labels(answer, is_multi=is_multi)
    if isinstance(answer, Extraction | RecordList) and answer.answered:
        if span := min(answer.spans, key=lambda span: weight(span.score), default=None):
            if weight(span.score) > weight(answer.confidence):
                return messages.VALUE_LACKING()
            share = units.percent(span.score)
            return messages.WEAK_VALUE(value=span.text[:80], field=span.field, share=share)
        return messages.NOTHING_FOUND()
    return next(iter(answers.warnings), "")


def _for_labels(answer: Classification, *, is_multi: bool) -> str:
    (first, best), (second, rival), *_ = *answer.scores.items(), ("", 0.0)
    if answer.label and answer.label not in answer.scores:
        return messages.NONE_FITS(label=first)
    sureness = decisions(answer.scores, answer.labels)
    weakest = min(sureness, key=sureness.__getitem__)
    if is_multi and sureness[weakest] != best:
        return messages.MAY_APPLY(label=weakest, share=units.percent(answer.scores[weakest]))
    if rival < best / 3:
        return messages.LABEL_SHARE(share=units.percent(best))
    return messages.CLOSE_CALL(
        first=first,
        second=second,
        first_share=units.percent(best),
        second_share=units.percent(rival),
    )
