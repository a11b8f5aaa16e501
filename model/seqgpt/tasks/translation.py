"""Translation: a text is cut into passages that share passes, and joined again with its breaks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from seqgpt.codebook.answers import Translation
from seqgpt.codebook.limits import MAX_NEW_TOKENS
from seqgpt.decoding.steps import Written
from seqgpt.formats.translation import Translator
from seqgpt.tasks.generate import Writer
from seqgpt.tasks.plan import Plan
from seqgpt.text.windows import sentence_starts, word_start
from seqgpt.wording import messages

# In bytes, which say more than characters do about the tokens of any script.
_PASSAGE_BYTES = 600
_SPARE_TOKENS = 48
_UNSPACED = ("zh", "zh-Hant", "yue", "ja")


def plan_translation(
    writer: Writer, translator: Translator, pair: tuple[str, str], text: str
) -> Plan:
    warnings = writer.check_readable(text)
    places = list(passages(text, joins_sentences=translator.takes_passages))
    sources = [text[start:end] for start, end in places]
    # A token for each byte is far more than a translation takes, unless the model is looping.
    limits = [min(MAX_NEW_TOKENS, _SPARE_TOKENS + len(source.encode())) for source in sources]
    jobs = [
        writer.write(translator.prompt(s, *pair), n) for s, n in zip(sources, limits, strict=True)
    ]

    def merge(outputs: list[Written]) -> Translation:
        joined, position = [], 0
        for (start, end), written in zip(places, outputs, strict=True):
            gap = text[position:start]
            if position and not gap.strip(" "):
                gap = "" if pair[1] in _UNSPACED else " "
            joined += [gap, written.text]
            position = end
        cut = [
            messages.ANSWER_CUT(limit=n) for n, w in zip(limits, outputs, strict=True) if w.is_cut
        ]
        return Translation(text="".join([*joined, text[position:]]), warnings=warnings + cut[:1])

    return Plan([part for part, _ in jobs], merge, sum(tokens for _, tokens in jobs))


def passages(text: str, *, joins_sentences: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each. None spans a line break, and one without letters is left."""
    for line in re.finditer(r"[^\r\n]+", text):
        cuts = [0]
        for _, end in pairwise([0, *sentence_starts(line[0]), len(line[0])]):
            if (
                joins_sentences
                and len(cuts) > 1
                and len(line[0][cuts[-2] : end].encode()) <= _PASSAGE_BYTES
            ):
                cuts.pop()
            while (
                len(head := line[0][cuts[-1] : min(end, cuts[-1] + _PASSAGE_BYTES + 1)].encode())
                > _PASSAGE_BYTES
            ):
                fitting = len(head[:_PASSAGE_BYTES].decode(errors="ignore"))
                cuts.append(word_start(line[0], cuts[-1] + fitting, lowest=cuts[-1] + 1))
            cuts.append(end)
        for start, end in pairwise(cuts):
            passage = line[0][start:end]
            if any(map(str.isalpha, passage)):
                first = line.start() + start + len(passage) - len(passage.lstrip())
                yield first, first + len(passage.strip())
