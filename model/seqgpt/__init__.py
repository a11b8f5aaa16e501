"""Zero-shot classification and extraction with SeqGPT-560M.

The names below are the public interface. Everything else in the package may change.
"""

from seqgpt.errors import InvalidInputError, LoadError, SeqGPTError, TooLargeError
from seqgpt.model import Model, load
from seqgpt.results import Classification, Extraction, Generation, Span, Translation

__all__ = [
    "Classification",
    "Extraction",
    "Generation",
    "InvalidInputError",
    "LoadError",
    "Model",
    "SeqGPTError",
    "Span",
    "TooLargeError",
    "Translation",
    "load",
]
