"""What becomes of sentiments when their labels get other names."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from seqgpt.codebook.answers import Polarity, Sentiment, weight


def renamed(
    sentiments: Mapping[str, Sentiment], name_of: Callable[[str], str]
) -> dict[str, Sentiment]:
    """Of those that say the same of labels that are now one, the surest stays."""
    polarities = renamed_polarities({x: found.label for x, found in sentiments.items()}, name_of)
    kept: dict[str, Sentiment] = {}
    for old, sentiment in sorted(sentiments.items(), key=lambda entry: weight(entry[1].confidence)):
        if polarities.get(name := name_of(old)) == sentiment.label:
            quote = sentiment.quote and replace(sentiment.quote, field=name)
            kept[name] = replace(sentiment, quote=quote)
    return {name: kept[name] for name in polarities}


def renamed_polarities(
    polarities: Mapping[str, Polarity], name_of: Callable[[str], str]
) -> dict[str, Polarity]:
    by_name = defaultdict(set)
    for old, polarity in polarities.items():
        by_name[name_of(old)].add(polarity)
    return {name: joint for name, found in by_name.items() if (joint := _joint(found))}


def _joint(polarities: Collection[Polarity]) -> Polarity | None:
    """An opinion outweighs a mere mention. Praise beside blame is neither, so it is unknown."""
    opinions = [polarity for polarity in polarities if polarity != "neutral"]
    if len(opinions) > 1:
        return None
    return opinions[0] if opinions else "neutral"
