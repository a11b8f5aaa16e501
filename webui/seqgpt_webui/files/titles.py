"""Titles above a table of one column, where no width tells them from the header or the texts."""

import re
import unicodedata
from collections.abc import Sequence

_MAX_TITLE_LINES, _MAX_TITLE_CHARS = 5, 120
_NOUN = (
    r"(?:text|content|comment|review|message|description|sentence|ticket|question|tweet|complaint"
    r"|answer|response|remark|note|reason|suggestion|opinion|issue|verbatim|post|title|subject)s?"
    r"|feedback|body|query|commentaires?|avis|kommentare?|comentarios?|comment[io]"
    r"|文本|[内內]容|正文|[评評][论論价價语語]|描述|反[馈饋]|留言|[问問][题題]|句子|意[见見]|建[议議]"
    r"|投[诉訴]|回[答复覆]|[备備][注註]|原因|[标標][题題]|コメント"
)
_WHOSE = (
    r"(?:customer|user|client|guest|employee|student|patient|product|order|survey)(?:'?s)?|your"
    r"|free|open|additional|客[户戶]|用[户戶]|[顾顧]客|[员員]工|商品|工[单單]"
)
# Not any words that end in such a noun: "no comment" and "great review" are what people write.
_NAME = re.compile(rf"(?:(?:{_WHOSE})[ _-]?)?(?:{_NOUN})(?:[ _-]?(?:{_NOUN}))?:?")
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z\d]+)+|q\d+")
_OF_TITLES = re.compile(
    r"\b(?:report|survey|export(?:ed)?|results|summary|generated|prepared|(?:19|20)\d\d|q[1-4])\b"
    r"|\d{4}年|[报報][告表]|[调調]查|[汇彙][总總]|[统統][计計]|[导導]出|季度|明[细細]|表$"
)
# A comment, a fence of Markdown, or a fact such as "Source: the till".
_ABOUT_THE_FILE = re.compile(r"# |```|by |(?:source|date|period|author|[来來]源|日期|制表人?):")
_ENDS_SENTENCE = re.compile(r"[.!?。]$")


def count_titles(cells: Sequence[str]) -> int:
    """How many of a column's first filled cells stand above its header.

    It is 0 unless the header is plainly one, since an answer that is taken for it would be lost.
    """
    lines = [unicodedata.normalize("NFKC", cell[:300]).strip().lower() for cell in cells]
    for at, line in enumerate(lines[: min(_MAX_TITLE_LINES + 1, len(lines) - 1)]):
        if at and _is_header(line, lines[0], lines[at + 1 :]):
            return at
        # The first line would be taken for the header otherwise, so less is asked of it.
        if not (_is_title(line) or (at == 0 and _may_be_title(line))):
            break
    return 0


def _is_header(line: str, title: str, below: Sequence[str]) -> bool:
    if line in below:
        return False
    if _NAME.fullmatch(line):
        return True
    if _IDENTIFIER.fullmatch(line):
        return not any(map(_IDENTIFIER.fullmatch, below))
    is_forms_question = line.endswith("?") and not any("?" in other for other in below)
    return is_forms_question and _is_title(title) and bool(re.search(r"\byour?\b|[您你]", line))


def _is_title(line: str) -> bool:
    if _ABOUT_THE_FILE.match(line):
        return True
    is_short = len(line) <= _MAX_TITLE_CHARS and not _ENDS_SENTENCE.search(line)
    return is_short and bool(_OF_TITLES.search(line))


def _may_be_title(line: str) -> bool:
    """A few words, which are neither a sentence nor a column's usual name of one word."""
    words = len(line.split()) if line.isascii() else len(line) // 2
    return 1 < words < 7 and not _ENDS_SENTENCE.search(line)
