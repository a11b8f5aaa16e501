"""The columns that a job adds to its table, and their cells."""

import math
from dataclasses import dataclass

from seqgpt.phrase import translate
from seqgpt_webui.jobs import messages
from seqgpt_webui.jobs.answer import Answer
from seqgpt_webui.jobs.spec import Spec
from seqgpt_webui.tables.layout import new_names, unique_names
from seqgpt_webui.tables.xlsx_writer import Cell

BETWEEN_VALUES = "; "


@dataclass(frozen=True)
class Columns:
    """Once a job is revised, the usual columns hold the best answer and more say whose it is."""

    spec: Spec
    is_revised: bool = False

    def names(self, *more: str) -> list[str]:
        """Never the name of a column that is there."""
        label = ["label", "confidence"] if self.spec.classify else []
        revised = [
            "source",
            *(["certainty"] if self._fields else []),
            *(f"model_{name}" for name in (*label, *self._fields)),
        ]
        translation = ["translation"] if self.spec.translate else []
        last = [*translation, *(revised if self.is_revised else []), "note", *more]
        # Our own names are settled first, so that a field called "note" cannot take that name.
        columns = self.spec.layout.columns
        names = new_names([*label, *last, *self._fields], [*columns, *unique_names(columns)])
        ours = len(label) + len(last)
        return [*names[: len(label)], *names[ours:], *names[len(label) : ours]]

    def cells(self, answer: Answer | None, *notes: str) -> list[Cell]:
        known = answer or Answer()
        cells = self._results(known)
        if self.spec.translate:
            cells.append(known.translation.text if known.translation else "")
        if self.is_revised:
            models_own = self._results(Answer(known.classification, known.extraction))
            # What a threshold is applied to. With labels alone it is the confidence.
            certainty = (
                [math.floor(known.certainty * 1e4) / 1e4 if answer else None]
                if self._fields
                else []
            )
            cells += [known.source if answer else "", *certainty, *models_own]
        said = [*(answer.warnings if answer else [messages.NOT_PROCESSED()]), *notes]
        return [*cells, " ".join(translate(note, self.spec.language) for note in said)]

    def _results(self, answer: Answer) -> list[Cell]:
        cells: list[Cell] = []
        if self.spec.classify:
            machines = None if answer.correction else answer.suggestion
            confidence = machines.confidence if machines else None
            cells += [
                BETWEEN_VALUES.join(answer.labels),
                None if confidence is None else round(confidence, 4),
            ]
        return cells + [BETWEEN_VALUES.join(answer.values(field)) for field in self._fields]

    @property
    def _fields(self) -> tuple[str, ...]:
        return self.spec.extract.fields if self.spec.extract else ()
