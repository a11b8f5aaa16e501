"""A text's sentences and their clauses: the stretches that may each hold one opinion."""

import re
from itertools import pairwise

from seqgpt.text.windows import Window, sentence_starts, word_start

_MARKS = " \t\r\n\f,;:.，；：。、—–-"
_CONTRAST = "but|yet|however|though|although|whereas|while"
_LEADING = re.compile(rf"(?i:and|{_CONTRAST})\b,?\s+|但是?|不过|可是")
_BREAK = re.compile(
    rf"(?<=[,;])\s|(?<=[，；])|\s[—–-]+\s|—|\.{{2,}}|\s(?=(?i:{_CONTRAST})\s)|(?=但是|不过|可是)"
    r"|(?P<and>\s)(?=(?i:and)\s)"
)
_VERB = re.compile(r"\b(?i:is|are|was|were)(?:n.t)?\b")
_ARTICLE = re.compile(r"(?i:the|their|our|my|an?)\s")
# Such a clause goes on about the subject of the one before.
_GOES_ON = re.compile(r"\s*(?i:(?:and|but) )?(?i:it|its|they|which|who|that|too)\b")
# Unpunctuated text is cut all the same, so that any stretch fits in a prompt.
_MAX_CHARS = 300


def sentences(text: str) -> list[Window]:
    found = []
    for start, end in pairwise([0, *sentence_starts(text), len(text)]):
        cuts = [start]
        while end - cuts[-1] > _MAX_CHARS:
            cuts.append(word_start(text, cuts[-1] + _MAX_CHARS, lowest=cuts[-1] + 1))
        found += [_trimmed(Window(a, text[a:b]), " \t\r\n\f") for a, b in pairwise([*cuts, end])]
    return [sentence for sentence in found if _has_words(sentence.text)]


def clauses(sentence: Window) -> list[Window]:
    """Without the marks and the conjunctions between them. A lone word stays with a neighbour."""
    text, cuts = sentence.text, [0]
    for match in _BREAK.finditer(text):
        at = match.end()
        before, after = _bare(text[cuts[-1] : at]), _bare(text[at:])
        if min(map(_count_words, (before, after))) < 2 or _GOES_ON.match(text, at):
            continue
        if not match["and"] or _are_two_clauses(before, after):
            cuts.append(at)
    pieces = (Window(sentence.start + a, text[a:b]) for a, b in pairwise([*cuts, len(text)]))
    return [_without_conjunction(_trimmed(piece, _MARKS)) for piece in pieces]


def _are_two_clauses(before: str, after: str) -> bool:
    """Around "and", which in "the food and the wine were good" joins only two things."""
    is_short = _count_words(before) <= 3 and not _VERB.search(before)
    if is_short and _ARTICLE.match(before):
        return False
    return bool(_VERB.search(after)) or (is_short and _count_words(after) <= 3)


def _bare(text: str) -> str:
    return _without_conjunction(Window(0, text.strip(_MARKS))).text


def _count_words(text: str) -> int:
    """A Chinese character counts as one."""
    return len(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", text))


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _trimmed(stretch: Window, marks: str) -> Window:
    rest = stretch.text.lstrip(marks)
    return Window(stretch.end - len(rest), rest.rstrip(marks))


def _without_conjunction(clause: Window) -> Window:
    leading = _LEADING.match(clause.text)
    if not (leading and _has_words(clause.text[leading.end() :])):
        return clause
    return Window(clause.start + leading.end(), clause.text[leading.end() :])
