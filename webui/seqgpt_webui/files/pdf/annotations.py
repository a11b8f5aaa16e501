"""What lies on top of a PDF's page: a form's entries, typed text, stamps, comments and files."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from seqgpt_webui.files.pdf.characters import character
from seqgpt_webui.files.pdf.geometry import Rect
from seqgpt_webui.files.word.symbols import TICKED, UNTICKED

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD, _COMB = 1 << 13, 1 << 24
_WITHOUT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_EMPHASES = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY)
_STAMPS = (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_FILES = (
    raw.FPDF_ANNOT_FILEATTACHMENT,
    raw.FPDF_ANNOT_SOUND,
    raw.FPDF_ANNOT_MOVIE,
    raw.FPDF_ANNOT_SCREEN,
    raw.FPDF_ANNOT_THREED,
    raw.FPDF_ANNOT_RICHMEDIA,
)
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class Entry(NamedTuple):
    text: str
    box: Rect
    # Otherwise it is centred in the box's height.
    starts_at_top: bool


@dataclass
class Annotations:
    entries: list[Entry] = field(default_factory=list)
    # Whether some are best read from how they are drawn, once they are made part of the page.
    need_flattening: bool = False
    comments: int = 0
    embedded: int = 0


def read_annotations(page: pypdfium2.PdfPage) -> Annotations:
    """It hides all but those that need flattening, so that nothing is read twice."""
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        flags = raw.FPDFAnnot_GetFlags(annotation)
        if not flags & _NOT_SHOWN and _is_read_as_drawn(annotation, page.formenv):
            found.need_flattening = True
        else:
            if not flags & _NOT_SHOWN:
                _record(annotation, page.formenv, found)
            raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _is_read_as_drawn(annotation: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None) -> bool:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_WIDGET and not _looks_unlike_its_value(annotation, form):
        return False
    if kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, *_STAMPS):
        return False
    count = raw.FPDFAnnot_GetObjectCount(annotation)
    drawn = {raw.FPDFPageObj_GetType(raw.FPDFAnnot_GetObject(annotation, n)) for n in range(count)}
    return bool(drawn & {raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM})


def _looks_unlike_its_value(widget: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None) -> bool:
    """True for a signature, and for a format that shows 0.15 as 15%."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD:
        if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & (_COMB | _PASSWORD):
            return False
        script = raw.FPDFAnnot_GetFormAdditionalActionJavaScript
        is_formatted = _string(script, form, widget, raw.FPDF_ANNOT_AACTION_FORMAT)
        return bool(is_formatted) or not _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind < 0:  # joining PDFs often loses the form, and leaves its boxes
        return not (_key(widget, "AS") or _key(widget, "V"))
    return bool(kind == raw.FPDF_FORMFIELD_SIGNATURE)


def _record(
    annotation: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None, found: Annotations
) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_WIDGET:
        flags = max(0, raw.FPDFAnnot_GetFormFieldFlags(form, annotation))
        is_multiline = bool(flags & raw.FPDF_FORMFLAG_TEXT_MULTILINE)
        found.entries += _entries(_value(annotation, form), annotation, is_multiline)
    elif kind == raw.FPDF_ANNOT_FREETEXT:
        found.entries += _entries(_key(annotation, "Contents"), annotation, starts_at_top=True)
    elif kind in _FILES:
        found.embedded += 1
    elif kind in _EMPHASES:
        found.comments += bool(_key(annotation, "Contents"))
    elif kind not in _WITHOUT_CONTENT:
        found.comments += 1


def _value(widget: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None) -> str:
    kind, state = raw.FPDFAnnot_GetFormFieldType(form, widget), _key(widget, "AS")
    if kind in _TICKS or (kind < 0 and state):
        is_ticked = state != "Off" if state else raw.FPDFAnnot_IsChecked(form, widget)
        return TICKED if is_ticked else UNTICKED
    if kind < 0:
        return _key(widget, "V")
    if kind in _CHOICES and (chosen := _chosen(widget, form)):
        return chosen
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, *_CHOICES):
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _chosen(widget: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None) -> str:
    """As the list words them. Its value may be a code."""
    return "; ".join(
        _string(raw.FPDFAnnot_GetOptionLabel, form, widget, option)
        for option in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, option)
    )


def _entries(text: str, annotation: raw.FPDF_ANNOTATION, starts_at_top: bool) -> list[Entry]:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    box = Rect(left, bottom, right, top)
    lines = ["".join(character(ord(letter)) for letter in line) for line in text.splitlines()]
    shown = "\n".join(lines).strip()
    return [Entry(shown, box, starts_at_top)] if shown and box.area else []


def _key(annotation: raw.FPDF_ANNOTATION, key: str) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key.encode())


def _string(function: Callable[..., int], *arguments: object) -> str:
    """pdfium first tells the size of a string, and then fills a buffer with it."""
    fill = partial(function, *arguments)
    buffer = ctypes.create_string_buffer(size := fill(None, 0))
    fill(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")
