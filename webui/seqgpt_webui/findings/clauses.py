"""A text's clauses, and the answers that say nothing."""

import re
import unicodedata

from seqgpt.text.clauses import clauses, sentences
from seqgpt.text.words import is_unspaced

_MIN_WORDS, _MIN_UNSPACED_CHARS = 2, 3

_MAX_NOTHING_CHARS = 80
_NOTHING = re.compile(
    r"(?:n ?a|nil|null|nan|none|no|nope|nah|nada|nothing|blank|empty|x+|idk|dk|skip|pass"
    r"|not (?:applicable|available|sure|really|at (?:all|this time|the moment))|unsure|unknown"
    r"|(?:i )?(?:do not|don ?t) know|(?:i )?(?:can ?not|can ?t) think of any(?:thing)?"
    r"|(?:i have )?no (?:(?:further|other|more|additional) )?"
    r"(?:comments?|answer|response|idea|opinion|feedback|suggestions?|remarks?))"
    r"(?: (?:else|more|much|really|further|to (?:add|say|report)|in particular|comes to mind"
    r"|(?:that )?i can think of|at (?:all|this time|the moment)|for now|thanks|thank you))*"
    r"|(?:我|暂时?|目前|都)?(?:没有?|木有|[无無]|沒有?)(?:什么|什麼|啥|其[他它]|特别的?)?"
    r"(?:意[见見]|建[议議]|评[论价]|想法|补充|内容|[要想可好]?[说說]的)?[了啦]?(?: ?谢谢)?"
    r"|不知道|不清楚|不适用|无可奉告|略|空|同上|(?:此|该)?用户(?:没有|未)(?:填写|及时)?评[价论](?:内容)?"
)


def is_non_answer(text: str) -> bool:
    """True for "n/a", "none", "-", "没有" and their kind, but not for a blank."""
    if len(text.strip()) > _MAX_NOTHING_CHARS:
        return False
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
    if words:
        return bool(_NOTHING.fullmatch(words))
    # An emoji is an answer.
    return bool(text.strip()) and not any(unicodedata.category(char) == "So" for char in text)


def clauses_of(text: str) -> list[str]:
    """Without scraps such as "Well". A text with fewer than two is its own only clause."""
    pieces = (clause.text for sentence in sentences(text) for clause in clauses(sentence))
    found = list(filter(_says_something, dict.fromkeys(pieces)))
    return found if len(found) > 1 else [text]


def _says_something(piece: str) -> bool:
    return len(piece.split()) >= _MIN_WORDS or sum(map(is_unspaced, piece)) >= _MIN_UNSPACED_CHARS
