"""Fixed requests for the warm-up and for checks, so that their times can be compared."""

from seqgpt.codebook.questions import Choice, Generate, Question
from seqgpt.engine.request import Request
from seqgpt.engine.status import ModelInfo

USUAL_TEXT = (
    "The parcel reached our office in Lisbon two days late, and the box was badly dented, "
    "but the support team answered within an hour and offered to send a new one."
)
USUAL_LABELS = ("delivery", "billing", "quality", "other")
# A model that reads no Chinese leaves the second to the encoder, which is then tried as well.
CONTROL_TEXTS = (USUAL_TEXT, "包裹晚到了两天，客服很快就回复了。")


def tiny_probe(model: ModelInfo) -> Request:
    if _only_writes(model):
        return _probe(Generate(1), "Hello")
    if model.reads_chinese:
        return _probe(Choice(("问候", "告别")), "你好")
    return _probe(Choice(("greeting", "farewell")), "Hello")


def usual_probe(model: ModelInfo) -> Request:
    return _probe(Generate(8) if _only_writes(model) else Choice(USUAL_LABELS), USUAL_TEXT)


def _only_writes(model: ModelInfo) -> bool:
    """A remote engine may charge for every token, and its scores vary with its batches."""
    return model.backend == "remote" or "classify" not in model.tasks


def _probe(question: Question, text: str) -> Request:
    return Request.of(question, text, origin="probe", use_cache=False)
