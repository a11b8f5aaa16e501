"""Fixed requests for the warm-up and for checks, so that their times can be compared."""

from seqgpt.options import ModelInfo
from seqgpt.requests import Classify, Generate, Request, Task

USUAL_TEXT = (
    "The parcel reached our office in Lisbon two days late, and the box was badly dented, "
    "but the support team answered within an hour and offered to send a new one."
)
USUAL_LABELS = ("delivery", "billing", "quality", "other")


def tiny_probe(model: ModelInfo) -> Request:
    if "classify" not in model.tasks:
        return _probe(Generate(1), "Hello")
    if model.reads_chinese:
        return _probe(Classify(("问候", "告别")), "你好")
    return _probe(Classify(("greeting", "farewell")), "Hello")


def usual_probe(model: ModelInfo) -> Request:
    return _probe(Classify(USUAL_LABELS) if "classify" in model.tasks else Generate(8), USUAL_TEXT)


def _probe(task: Task, text: str) -> Request:
    return Request(task, (text,), origin="probe", use_cache=False)
