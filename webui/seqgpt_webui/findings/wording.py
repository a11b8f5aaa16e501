"""Putting names together, and words for a drawing or a Word file, which are XML."""

import re

from seqgpt.wording.phrase import Phrase, give_codes
from seqgpt_webui.languages import in_words

OF_QUESTION = Phrase("{question}: {label}")
WITH_SENTIMENT = Phrase("{label} ({felt})")
WITH_SHARE = Phrase("“{label}” ({share})")
# As with the other phrases that only join, no stored sentence is ever taken for one of them.
give_codes("phrase", globals())

_NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_text(said: str, language: str) -> str:
    return _NOT_IN_XML.sub(" ", in_words(said, language))
