"""General subjects, which name a theme whose texts do not spell its name, and general remarks."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal, NamedTuple

Language = Literal["en", "zh", ""]

# The encoder is multilingual, so these serve for any language.
PRAISE = ("It was great", "excellent", "I love it", "very good, I am happy", "很好，非常满意")
BLAME = ("It was terrible", "awful", "I hate it", "very bad, I am unhappy", "很差，非常失望")
# What people say that is about no subject.
REMARKS = (
    *PRAISE,
    *BLAME,
    "highly recommended",
    "I will come back",
    "never again",
    "it was okay",
    "thank you",
    "what should I do?",
    "the best ever",
    "a great place",
    "下次还会再来",
    "总体还可以",
    "强烈推荐",
)
# Scraps that say nothing. Short clauses of any kind are close to these, and so are some subjects.
VAGUE = (
    *("and then", "I don't know why", "what happened", "it was like that", "as I said"),
    *("the other day", "after that", "please help", "we did", "that is all", "a few of them"),
    *(
        "for some reason",
        "然后",
        "不知道为什么",
        "怎么回事",
        "就是这样",
        "后来",
        "有一些",
        "我们就",
        "其实",
    ),
)

_ENGLISH_WORD = re.compile(r"\b(?:the|and|is|was|of|to|my|it|for|with|not|very|too|you)\b", re.I)
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff]")
_ENGLISH_SHARE = 0.25


class Subject(NamedTuple):
    name: str
    # Its name, and words that suggest it.
    described: str
    group: str

    @property
    def cues(self) -> list[str]:
        return re.split(", |、", self.described.partition(": ")[2])

    @property
    def spelling(self) -> re.Pattern[str]:
        """Its name or any of its cues, in the singular or the plural."""
        words = (re.escape(word.removesuffix("s")) for word in (self.name, *self.cues))
        return re.compile(f"(?<![a-z])(?:{'|'.join(words)})s?(?![a-z])", re.IGNORECASE)


def subjects_in(language: Language) -> list[Subject]:
    """In English, unless it is Chinese."""
    subjects, group = [], ""
    for line in (files(__package__) / "subjects.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            english, chinese = line.strip("[]").split(" | ")
            words = chinese if language == "zh" else english
            if line.startswith("["):
                group = words
            else:
                subjects.append(Subject(words.split(": ")[0], words, group))
    return subjects


def language_of(texts: Sequence[str]) -> Language:
    """Empty for any other than the two."""

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(text)) for text in texts) / len(texts)

    if share(_HAN) > 0.5:
        return "zh" if share(_KANA) < 0.5 else ""
    return "en" if share(_ENGLISH_WORD) > _ENGLISH_SHARE else ""
