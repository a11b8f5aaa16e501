"""Labels that a model will mix up."""

from itertools import combinations

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, YesNo
from seqgpt_webui.learning import messages
from seqgpt_webui.learning.vectors import Send, encode, unpacked

# The encoder's likeness of two wordings. Opposites, such as positive and negative, stay below it.
_NEARLY_THE_SAME = 0.85
_MAX_LABELS, _MAX_WARNINGS = 100, 5


async def alike_labels(send: Send, codebook: Codebook) -> list[str]:
    """A sentence for each of the closest pairs."""
    pairs = []
    for question in codebook.of_kind(Choice):
        if not isinstance(question, YesNo) and len(question.labels) <= _MAX_LABELS:
            vectors = map(unpacked, await encode(send, list(question.wording.values())))
            for (a, one), (b, other) in combinations(zip(question.labels, vectors, strict=True), 2):
                pairs.append((float(one @ other), a, b))
    closest = sorted(pairs, reverse=True)[:_MAX_WARNINGS]
    return [
        messages.ALIKE(first=a, second=b) for alike, a, b in closest if alike > _NEARLY_THE_SAME
    ]
