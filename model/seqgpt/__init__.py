"""Zero-shot classification and extraction with SeqGPT-560M.

The names below are the public interface. Everything else in the package may change.
"""

from seqgpt.client import connect
from seqgpt.codebook.answers import (
    Classification,
    Extraction,
    Generation,
    MoneySpan,
    RecordList,
    Sentiment,
    Span,
    Translation,
    TypedSpan,
)
from seqgpt.codebook.book import Codebook
from seqgpt.errors import InvalidInputError, LoadError, SeqGPTError, TooLargeError
from seqgpt.model import Model, load

__all__ = [
    "Classification",
    "Codebook",
    "Extraction",
    "Generation",
    "InvalidInputError",
    "LoadError",
    "Model",
    "MoneySpan",
    "RecordList",
    "Sentiment",
    "SeqGPTError",
    "Span",
    "TooLargeError",
    "Translation",
    "TypedSpan",
    "connect",
    "load",
]
