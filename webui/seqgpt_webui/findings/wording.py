"""Words for a drawing or a Word file, which are XML."""

import re

from seqgpt_webui.languages import in_words

_NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(said: str, language: str) -> str:
    return _NOT_IN_XML.sub(" ", in_words(said, language))
