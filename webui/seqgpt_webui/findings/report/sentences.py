"""The main findings, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from seqgpt.wording.phrase import joined, listed
from seqgpt_webui import units
from seqgpt_webui.findings.differences import name_of
from seqgpt_webui.findings.means import Mean
from seqgpt_webui.findings.report import messages
from seqgpt_webui.findings.tables import Focus, digits_of, share_between
from seqgpt_webui.findings.trends import Share, Trends
from seqgpt_webui.findings.wording import WITH_SHARE

# Of fewer rows, how they feel is not put into a sentence.
_LEAST_FELT, _LEAST_COMPLAINTS = 8, 3
_NEXT_LABELS = 2


def on_counts(found: Trends, question: str, none: str) -> str:
    """`none`, the label for texts that none fits, is no subject and is named apart."""
    shares = [item.share for item in Focus(question).items(found, found.groups[0])]
    rest = sum(share.rows for share in shares if none and share.label == none)
    unfitted = messages.UNFITTED(rows=units.number(rest), label=none) if rest else ""
    named = [share for share in shares if share.rows and share.label not in ("", none)]
    return joined([_on_commonest(named), unfitted])


def _on_commonest(shares: Sequence[Share]) -> str:
    ranked = sorted(shares, key=lambda share: -share.rows)
    if not ranked:
        return messages.NO_LABELS()
    first, *others = ranked
    sizes = {"rows": units.number(first.rows), "base": units.number(first.base)}
    phrase = messages.TIED if others and others[0].rows == first.rows else messages.COMMONEST
    commonest = phrase(label=first.label, share=units.percent(first.share), **sizes)
    later = [WITH_SHARE(label=s.label, share=units.percent(s.share)) for s in others]
    sentences = [commonest, messages.NEXT(labels=listed(later[:_NEXT_LABELS])) if later else ""]
    corrected = [(share.corrected, share.label) for share in ranked if share.corrected]
    if corrected:
        estimate, label = max(corrected, key=lambda pair: pair[0].value)
        sentences.append(messages.CORRECTED_FIRST(label=label, share=share_between(estimate)))
    return joined(sentences)


def on_sentiments(shares: Sequence[Share]) -> list[str]:
    """The commonest labels that are mostly liked and disliked, and that with most complaints."""
    if is_partial := any(part.base < s.base for s in shares for part in s.sentiments.values()):
        shares = [replace(s, rows=sum(part.rows for part in s.sentiments.values())) for s in shares]
    felt = [share for share in shares if share.sentiments and share.rows >= _LEAST_FELT]
    sentences: list[str] = []
    for polarity, phrase in (("positive", messages.LIKED), ("negative", messages.DISLIKED)):
        parts = [(share.sentiments[polarity].rows, share) for share in felt]
        mostly = [(rows, share) for rows, share in parts if 2 * rows > share.rows]
        named = [(phrase, *max(mostly, key=lambda part: part[0]))] if mostly else []
        if polarity == "negative" and parts[1:]:
            rows, share = max(parts, key=lambda part: part[0])
            if rows >= _LEAST_COMPLAINTS and (rows, share) not in mostly:
                named.insert(0, (messages.MOST_CRITICISED, rows, share))
        sentences += (
            said(label=share.label, rows=units.number(rows), base=units.number(share.rows))
            for said, rows, share in named
        )
    return [messages.SOME_FELT(), *sentences] if is_partial and sentences else sentences


def on_means(by_question: Mapping[str, Sequence[Mean]], by: str) -> list[str]:
    """What goes with the lowest numbers and with the highest, where that is beyond chance."""
    real = [(mean, q) for q, means in by_question.items() for mean in means if mean.differs]
    real.sort(key=lambda pair: pair[0].gap)
    lowest = [pair for pair in real[:1] if pair[0].gap < 0]
    highest = [pair for pair in real[-1:] if pair[0].gap > 0]
    return [
        (messages.HIGHER if mean.gap > 0 else messages.LOWER)(
            label=name_of(mean.series(question)),
            by=by,
            having=units.number(mean.with_it.value, digits_of(mean)),
            lacking=units.number(mean.without_it.value, digits_of(mean)),
        )
        for mean, question in lowest + highest
    ]
