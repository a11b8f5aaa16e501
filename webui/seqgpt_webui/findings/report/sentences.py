"""The main findings, in words."""

from collections.abc import Sequence
from dataclasses import replace

from seqgpt.wording.phrase import joined, listed
from seqgpt_webui import units
from seqgpt_webui.findings.differences import name_of
from seqgpt_webui.findings.report import messages
from seqgpt_webui.findings.tables import Focus, digits_of
from seqgpt_webui.findings.trends import Share, Trends
from seqgpt_webui.findings.wording import WITH_SHARE

# Of fewer rows, how they feel is not put into a sentence.
_LEAST_FELT = 8
_NEXT_LABELS = 2


def on_counts(found: Trends, question: str) -> str:
    shares = (item.share for item in Focus(question).items(found, found.groups[0]))
    ranked = sorted((s for s in shares if s.label and s.rows), key=lambda share: -share.rows)
    if not ranked:
        return messages.NO_LABELS()
    first, *others = ranked
    sizes = {"rows": units.number(first.rows), "base": units.number(first.base)}
    phrase = messages.TIED if others and others[0].rows == first.rows else messages.COMMONEST
    commonest = phrase(label=first.label, share=units.percent(first.share), **sizes)
    later = [WITH_SHARE(label=s.label, share=units.percent(s.share)) for s in others]
    return joined([commonest, messages.NEXT(labels=listed(later[:_NEXT_LABELS])) if later else ""])


def on_sentiments(shares: Sequence[Share]) -> list[str]:
    """The label that is most liked, and the one that is least."""
    if is_partial := any(part.base < s.base for s in shares for part in s.sentiments.values()):
        shares = [replace(s, rows=sum(part.rows for part in s.sentiments.values())) for s in shares]
    felt = [share for share in shares if share.sentiments and share.rows >= _LEAST_FELT]
    sentences: list[str] = []
    for polarity, phrase in (("positive", messages.LIKED), ("negative", messages.DISLIKED)):
        parts = [(share.sentiments[polarity].rows, share) for share in felt]
        mostly = [(rows, share) for rows, share in parts if 2 * rows > share.rows]
        if mostly:  # that which most rows speak of
            rows, share = max(mostly, key=lambda part: part[0])
        elif polarity == "negative" and parts[1:] and any(rows for rows, _ in parts):
            rows, share = max(parts, key=lambda part: part[0] / part[1].rows)
            phrase = messages.MOST_CRITICISED
        else:
            continue
        sizes = {"rows": units.number(rows), "base": units.number(share.rows)}
        sentences.append(phrase(label=share.label, **sizes))
    return [messages.SOME_FELT(), *sentences] if is_partial and sentences else sentences


def on_means(found: Trends, by: str) -> list[str]:
    """What goes with the lowest numbers and with the highest, where that is beyond chance."""
    real = [(mean, q) for q, means in found.means.items() for mean in means if mean.differs]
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
