"""The noun phrases of texts, which may name a theme or define it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import rjieba
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_MAX_PHRASES, _PHRASE_WORDS, _PHRASE_CHARS = 800, 3, 30
_RUN = re.compile(r"[\u3400-\u9fff]+|(?<![#&\w'’])[^\W\d_\u3400-\u9fff]+(?:['’-][^\W\d_]+)*")


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NOUNS_AMONG_STOP_WORDS = _set_of("bill call fire front interest name system top")
_VERBS = _set_of(
    "did does said says got like need want make came went gone took takes won lost left gave kept"
)
_VERDICTS = _set_of(
    "good great best better bad worst worse excellent perfect amazing awesome terrible awful nice "
    "fine poor rude friendly delicious lovely horrible"
)
_VAGUE_WORDS = _set_of(
    "just really new little ago thing things way lot bit kind time times day days week weeks year "
    "years today people place"
)
_FILLERS = (ENGLISH_STOP_WORDS - _NOUNS_AMONG_STOP_WORDS) | _VERBS | _VERDICTS | _VAGUE_WORDS
_DETERMINERS = _set_of("a an the my our your their his her its any no some each every")
# As in "top up".
_PARTICLES = {"up"}
# jieba's marks for nouns, verbal nouns and short forms, but not for people and places.
_NOUN_TAGS = {"n", "nz", "nt", "vn", "an", "j"}
_EMPTY_NOUNS = _set_of("时候 感觉 问题 东西 地方 有点 情况 方面 事情 总体 整体 大家 个人 结果 无法")


class _Word(NamedTuple):
    start: int
    end: int
    # In lower case.
    key: str
    is_filler: bool
    # None where there is no tagger to say.
    is_noun: bool | None


def noun_phrases(texts: Sequence[str], *, is_english: bool) -> dict[str, frozenset[int]]:
    """The commonest, each with the places of its texts.

    In languages other than English and Chinese, any word passes for a noun.
    """
    split = [list(_words(text)) for text in texts]
    nouns = _english_nouns(texts, split) if is_english else {w.key for s in split for w in s}
    places, spellings = defaultdict[str, set[int]](set), defaultdict[str, Counter[str]](Counter)
    for at, (text, words) in enumerate(zip(texts, split, strict=True)):
        for written in _phrases(text, words, nouns):
            places[written.casefold()].add(at)
            spellings[written.casefold()][written] += 1
    # One text's turn of phrase says little of a theme, though one of its nouns may.
    single = {word.key for words in split for word in words}
    kept = (key for key in places if len(places[key]) > 1 or key in single)
    commonest = sorted(kept, key=lambda key: (-len(places[key]), len(key), key))[:_MAX_PHRASES]
    return {_usual(key, spellings[key]): frozenset(places[key]) for key in commonest}


def _usual(key: str, spellings: Counter[str]) -> str:
    """In lower case, unless it is never written so."""
    return key if key in spellings else spellings.most_common()[0][0]


def _english_nouns(texts: Sequence[str], split: Sequence[list[_Word]]) -> set[str]:
    """There is no tagger for English. A noun is a word that often ends a phrase such as "the …"."""
    ends, uses = Counter[str](), Counter(word.key for words in split for word in words)
    for text, words in zip(texts, split, strict=True):
        for at, word in enumerate(words):
            if word.key in _DETERMINERS and (run := _run_from(text, words, at + 1)):
                ends[run[-1].key] += 1
    often = {key for key in ends if 8 * ends[key] >= uses[key]}
    return often | {f"{key}s" for key in often}


def _run_from(text: str, words: Sequence[_Word], first: int) -> list[_Word]:
    """Up to a filler, a mark, or what is likely a verb or an adverb."""
    run: list[_Word] = []
    for word in words[first:]:
        is_verb = len(word.key) > 5 and word.key.endswith(("ed", "ly"))
        if word.key in _VERDICTS and not run:
            continue
        if word.is_filler or (run and (is_verb or not _adjoin(text, run[-1], word))):
            break
        run.append(word)
    return run


def _phrases(text: str, words: Sequence[_Word], nouns: Collection[str]) -> Iterator[str]:
    """Each is a few whole words with no filler, and ends in a noun."""
    for first, start in enumerate(words):
        for last in range(first, min(first + _PHRASE_WORDS, len(words))):
            word = words[last]
            if last > first and not _adjoin(text, words[last - 1], word):
                break
            if word.key in _PARTICLES and last > first and words[last - 1].key in nouns:
                yield text[start.start : word.end]
            if word.is_filler or word.end - start.start > _PHRASE_CHARS:
                break
            if word.key in nouns if word.is_noun is None else word.is_noun:
                yield text[start.start : word.end]


def _adjoin(text: str, first: _Word, second: _Word) -> bool:
    return text[first.end : second.start] in ("", " ")


def _words(text: str) -> Iterator[_Word]:
    for run in _RUN.finditer(text):
        if not "\u3400" <= run[0][0] <= "\u9fff":
            key = run[0].lower()
            is_filler = len(key) < 2 or key in _FILLERS or bool({"'", "’"} & set(key))
            yield _Word(*run.span(), key, is_filler, None)
            continue
        at = run.start()
        for word, tag in rjieba.tag(run[0]):
            is_noun = len(word) > 1 and tag in _NOUN_TAGS and word not in _EMPTY_NOUNS
            yield _Word(at, at + len(word), word, not is_noun, is_noun)
            at += len(word)
