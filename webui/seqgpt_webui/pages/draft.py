"""A codebook while it is being edited. It may be unfinished, and goes to the browser and back."""

import secrets
from typing import Annotated, Any, Self

from pydantic import BaseModel, StringConstraints, TypeAdapter, ValidationError

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.names import Entry
from seqgpt.codebook.notation import as_listed
from seqgpt.codebook.pasted import read_pasted
from seqgpt.codebook.questions import (
    KINDS,
    Choice,
    Generate,
    Question,
    Records,
    Setting,
    Translate,
    Values,
    YesNo,
    settings_of,
)
from seqgpt.errors import InvalidInputError
from seqgpt.values.types import ValueType
from seqgpt.wording import messages
from seqgpt_webui.pages.words import UNREADABLE_FORM

_KINDS: dict[str, type[Question]] = KINDS | {Generate.kind: Generate}
# Of a question or a row. It stays while others come and go, so a click cannot hit a neighbour.
Key = Annotated[str, StringConstraints(pattern=r"^k\w{1,12}$")]


def new_key() -> str:
    return f"k{secrets.token_hex(4)}"


class EntryDraft(BaseModel):
    """One row of the table of labels or fields."""

    name: str = ""
    definition: str = ""
    type: ValueType = "text"
    one: bool = False
    group: str = ""
    # Its name in the codebook that was opened.
    was: str = ""


class QuestionDraft(BaseModel):
    kind: str = Choice.kind
    # Empty takes its kind's usual one.
    name: str = ""
    entries: dict[Key, EntryDraft] = {}
    # Whether the table has a column of groups before any label has one.
    wants_groups: bool = False
    # More of them, as they are being typed below the table.
    typed: str = ""
    # As their boxes hold them.
    settings: dict[str, str | bool] = {}
    source: str = Translate.source
    target: str = ""

    @classmethod
    def of(cls, question: Question, *, is_saved: bool) -> Self:
        draft = cls(kind=question.kind, name=question.name)
        for setting in draft.offered_settings:
            value = getattr(question, setting.name)
            if value is not None:
                draft.settings[setting.name] = value if isinstance(value, bool) else str(value)
        if isinstance(question, Translate):
            draft.source, draft.target = question.source, question.target
        elif isinstance(question, Choice | Values | Records) and draft.has_list:
            for name, words in question.wording.items():
                entry = EntryDraft(name=name, was=name if is_saved else "")
                entry.definition = question.definitions[len(draft.entries)] if words != name else ""
                if isinstance(question, Choice):
                    entry.group = question.group_of.get(name, "")
                else:
                    entry.type = question.field_types[name]
                    entry.one = name in question.single_fields
                draft.entries[new_key()] = entry
        return draft

    @property
    def of_kind(self) -> type[Question]:
        if self.kind not in _KINDS:
            raise InvalidInputError(UNREADABLE_FORM())
        return _KINDS[self.kind]

    @property
    def has_fields(self) -> bool:
        return self.kind in (Values.kind, Records.kind)

    @property
    def has_list(self) -> bool:
        return self.has_fields or self.kind == Choice.kind

    @property
    def shows_groups(self) -> bool:
        has_any = any(entry.group for entry in self.entries.values())
        return self.kind == Choice.kind and (has_any or self.wants_groups)

    @property
    def offered_settings(self) -> list[Setting]:
        keys = self.of_kind.keys()
        return [setting for setting in settings_of(self.of_kind) if setting.name in keys]

    @property
    def is_blank(self) -> bool:
        """It is then left out."""
        if self.kind == Translate.kind:
            return not self.target
        has_entries = any(e.name.strip() or e.definition.strip() for e in self.entries.values())
        is_listed = self.has_list and (has_entries or bool(self.typed.strip()))
        asks = not self.has_fields and str(self.settings.get("ask", "")).strip()
        return not (is_listed or asks)

    def typed_entries(self) -> list[Entry]:
        return read_pasted(self.typed, of_fields=self.has_fields)

    def add(self, entries: list[Entry]) -> None:
        """To the table. A name that is there, in any case, is given what is new about it."""
        rows = {row.name.strip().casefold(): row for row in self.entries.values()}
        self.entries = {k: row for k, row in self.entries.items() if row != EntryDraft()}
        for entry in entries:
            if not (row := rows.get(entry.name.casefold())):
                self.entries[new_key()] = EntryDraft(**entry._asdict())
            elif entry != Entry(entry.name):
                row.definition = entry.definition or row.definition
                row.group = entry.group or row.group
                if entry.type != "text" or entry.one:
                    row.type, row.one = entry.type, entry.one

    def question(self, name: str) -> Question:
        given: dict[str, Any] = {"name": name, "source": self.source, "target": self.target}
        if self.has_list:
            given[self.of_kind.main_key] = as_listed(self._listed())
        for setting in self.offered_settings:
            if (value := self.settings.get(setting.name, "")) != "":
                try:
                    given[setting.name] = TypeAdapter(setting.type).validate_python(value)
                except ValidationError:
                    raise InvalidInputError(UNREADABLE_FORM()) from None
        return self.of_kind.from_form(given)

    def _listed(self) -> list[Entry]:
        """A saved label that is given another's name is merged into that one."""
        whole = self.model_copy(deep=True)
        whole.add(self.typed_entries())
        listed: dict[str, Entry] = {}
        for row in whole.entries.values():
            name, is_renamed = row.name.strip(), row.was not in ("", row.name.strip())
            if not (name or row.definition.strip()):
                continue
            others = [x for x in whole.entries.values() if x is not row and x.name.strip() == name]
            may_merge = not self.has_fields and (is_renamed or any(x.was for x in others))
            if not name or (others and not may_merge):
                raise InvalidInputError(messages.BLANK_OR_DOUBLED())
            if self.has_fields:
                entry = Entry(name, row.definition, row.type, row.one)
            else:
                entry = Entry(name, row.definition, group=row.group.strip())
            if name not in listed or row.was == name:
                listed[name] = entry
        return list(listed.values())


class Draft(BaseModel):
    questions: dict[Key, QuestionDraft] = {}
    # Of the project's codebook, when it was opened here.
    stamp: str = ""
    # What the last example, removal or opened codebook took the place of, as an `Undo`.
    undo: str = ""

    @classmethod
    def blank(cls, *kinds: str) -> Self:
        return cls(questions={f"k{at}": QuestionDraft(kind=kind) for at, kind in enumerate(kinds)})

    @classmethod
    def of(cls, codebook: Codebook, stamp: str = "") -> Self:
        drafts = (QuestionDraft.of(q, is_saved=bool(stamp)) for q in codebook.questions)
        return cls(questions={new_key(): draft for draft in drafts}, stamp=stamp)

    @property
    def is_blank(self) -> bool:
        return all(question.is_blank for question in self.questions.values())

    def names(self) -> dict[str, str]:
        """By the questions' keys. Those that are left out come last, and so take no name away."""
        names = {key: q.name.strip() for key, q in self.questions.items() if q.name.strip()}
        for key, question in sorted(self.questions.items(), key=lambda pair: pair[1].is_blank):
            usual = YesNo.kind if question.kind == YesNo.kind else question.of_kind.name
            numbered = (usual, *(f"{usual}_{n}" for n in range(2, len(self.questions) + 2)))
            names.setdefault(key, next(name for name in numbered if name not in names.values()))
        return names

    def codebook(self) -> Codebook:
        filled = {
            key: question for key, question in self.questions.items() if not question.is_blank
        }
        names, questions = self.names(), []
        for key, draft in (self.questions if len(self.questions) == 1 else filled).items():
            if draft.kind not in KINDS:
                raise InvalidInputError(UNREADABLE_FORM())
            try:
                questions.append(draft.question(names[key]))
            except InvalidInputError as error:
                if len(filled) < 2:
                    raise
                said = messages.IN_QUESTION(name=names[key], reason=error.message)
                raise type(error)(said) from None
        return Codebook(tuple(questions))


class Undo(BaseModel):
    draft: Draft
    # Of the box beside the editor, if that was replaced too.
    text: str | None = None
