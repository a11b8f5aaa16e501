"""Format 1 of jobs and of the audit log held English sentences. This finds their codes again."""

import re
from functools import lru_cache

from seqgpt.wording.phrase import BY_CODE

_MAX_CHARS = 2_000
# The only arguments that held a message themselves. Any other may be a user's words.
_INNER = ("detail", "reason", "step")


@lru_cache(maxsize=256)
def recognise(sentence: str) -> str:
    # The longest first, since a short one such as "By {by}" fits others' sentences too.
    phrases = sorted(BY_CODE.values(), key=lambda phrase: -len(re.sub("{.*?}", "", phrase.english)))
    for phrase in phrases if len(sentence) <= _MAX_CHARS else ():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(phrase.english))
        if not phrase.code.startswith("phrase.") and (
            match := re.fullmatch(pattern, sentence, re.DOTALL)
        ):
            found = match.groupdict().items()
            return phrase(**{name: recognise(v) if name in _INNER else v for name, v in found})
    return sentence
