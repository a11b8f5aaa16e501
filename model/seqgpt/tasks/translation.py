"""Translation: a text is cut into passages that share passes, and joined again with its breaks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from seqgpt.codebook.answers import Translation
from seqgpt.codebook.limits import MAX_NEW_TOKENS
from seqgpt.decoding.steps import Written
from seqgpt.formats.translation import Translator
from seqgpt.tasks.generate import Writer, flaws
from seqgpt.tasks.plan import Plan
from seqgpt.text.windows import sentence_starts, word_start
from seqgpt.text.words import is_unspaced
from seqgpt.wording import messages

# In bytes, which say more than characters do about the tokens of any script.
_PASSAGE_BYTES = 600
_SPARE_TOKENS = 48
_MAX_WARNINGS = 5
# T5 may leave out a sentence. Its languages are never this much shorter than English.
_LEAST_SHARE, _TELLING_CHARS = 0.6, 30
# A line this full was probably broken for its width.
_FULL_LINE_BYTES = 50
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_CLOSED = re.compile(r"[.!?:;。！？：；…][\"'”’)）」]*$")
_LIST_ITEM = re.compile(r"[-*•–>#|]|\(?\w{1,2}[.)、]\s")
_UNSPACED = ("zh", "zh-Hant", "yue", "ja")


def plan_translation(
    writer: Writer, translator: Translator, pair: tuple[str, str], text: str
) -> Plan:
    warnings = writer.check_readable(text)
    text = unwrapped(text)
    places = list(passages(text, joins_sentences=translator.takes_passages))
    sources = [text[start:end] for start, end in places]
    # A token for each byte is far more than a translation takes, unless the model is looping.
    limits = [
        translator.reasoning_tokens + min(MAX_NEW_TOKENS, _SPARE_TOKENS + len(source.encode()))
        for source in sources
    ]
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
        noted = [note for own in zip(outputs, limits, strict=True) for note in flaws(*own)]
        for source, written in (
            () if translator.takes_passages else zip(sources, outputs, strict=True)
        ):
            if len(source) >= _TELLING_CHARS and len(written.text) < _LEAST_SHARE * len(source):
                noted.append(messages.MUCH_SHORTER(start=source[:40]))
        translated = "".join([*joined, text[position:]])
        return Translation(
            text=translated, warnings=[*warnings, *dict.fromkeys(noted)][:_MAX_WARNINGS]
        )

    return Plan([part for part, _ in jobs], merge, sum(tokens for _, tokens in jobs))


def unwrapped(text: str) -> str:
    """Without the line breaks that stand inside a sentence, as in an e-mail or a PDF."""
    parts, goes_on = [], False
    for (line, end), (following, _) in pairwise([*_LINE.findall(text), ("", "")]):
        parts.append(line.lstrip() if goes_on else line)
        line, following = line.strip(), following.strip()
        is_open = (
            line and following and not _CLOSED.search(line) and not _LIST_ITEM.match(following)
        )
        is_full = len(line.encode()) >= _FULL_LINE_BYTES and not line.istitle()
        goes_on = bool(is_open and (is_full or (following[0].islower() and " " in line)))
        if goes_on:
            parts[-1] = parts[-1].rstrip()
            end = "" if is_unspaced(line[-1]) or is_unspaced(following[0]) else " "
        parts.append(end)
    return "".join(parts)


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
