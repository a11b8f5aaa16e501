"""Zero-shot classification and extraction with SeqGPT-560M.

The names below are the public interface. Everything else in the package may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# Every process of the service imports some module of this package, and most need none of these.
_MODULES = ("errors", "codebook.answers", "codebook.book", "model", "client")

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
