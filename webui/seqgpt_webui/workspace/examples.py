"""Adding, finding, changing and deleting a project's examples outside a review. Functions block."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from seqgpt.codebook.book import Codebook
from seqgpt.engine.request import check_text
from seqgpt.errors import InvalidInputError
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.store.answer_data import AnswerData, answerable
from seqgpt_webui.store.examples import Example, Examples, changing_examples, reading_examples
from seqgpt_webui.store.labels import Labels
from seqgpt_webui.store.project import Project
from seqgpt_webui.store.search import View
from seqgpt_webui.workspace import messages
from seqgpt_webui.workspace.answer_rules import (
    CellEdit,
    Effect,
    give,
    question_named,
    validated,
    with_other_fields,
)
from seqgpt_webui.workspace.visitors import Visitor

# Examples by their ids, each with its stamp as it was shown, if it was.
Stamps = Mapping[int, str | None]


def matching_examples(project: Project, view: View) -> tuple[Codebook, list[Example]]:
    """The newest first, and the codebook of that moment. The view's search and answer apply."""
    with reading_examples(project) as examples:
        codebook, every = examples.state.settings.codebook, examples.all()

    def matches(example: Example) -> bool:
        if view.search.casefold() not in (example.text or example.place).casefold():
            return False
        data = example.answers.get(view.question)
        return view.label is None or (data is not None and view.label in (data.labels or [""]))

    return codebook, [example for example in reversed(every) if matches(example)]


def validated_example(
    codebook: Codebook, example: Example, labels: Labels | None = None
) -> Example:
    check_text(example.text)
    return replace(example, answers=_validated_answers(codebook, example.answers, labels))


@contextmanager
def in_example(number: int) -> Iterator[None]:
    """A refusal says which of several examples it is about."""
    try:
        yield
    except InvalidInputError as error:
        raise type(error)(messages.IN_EXAMPLE(number=number, reason=error.message)) from None


def add_examples(visitor: Visitor, project: Project, given: Sequence[Example]) -> None:
    state, new = project.current(), []
    for number, example in enumerate(given, 1):
        with in_example(number):
            new.append(validated_example(state.settings.codebook, example, state.labels))
    store_examples(visitor, project, new, state.labels)


def store_examples(
    visitor: Visitor, project: Project, new: Iterable[Example], labels: Labels
) -> Counter[Effect]:
    """All of them or none. They have been validated, by the names that `labels` has."""
    with changing_examples(project, labels) as examples:
        effects = Counter(give(examples, example, visitor) for example in new)
        examples.check_room()
    return effects


def change_example(
    visitor: Visitor, project: Project, example_id: int, given: Mapping[str, AnswerData], stamp: str
) -> None:
    with changing_examples(project) as examples:
        _change(examples, _as_shown(examples, example_id, stamp), given, visitor)


def edit_examples(visitor: Visitor, project: Project, stamps: Stamps, edit: CellEdit) -> None:
    """The same change to one cell of each, for all of them or for none."""
    with changing_examples(project) as examples:
        question = question_named(answerable(examples.state.settings.codebook), edit.question)
        for example_id, stamp in stamps.items():
            old = _as_shown(examples, example_id, stamp)
            edited = edit.applied(question, old.answers.get(question.name, AnswerData()))
            _change(examples, old, {question.name: edited}, visitor)


def delete_examples(visitor: Visitor, project: Project, stamps: Stamps) -> None:
    """For an owner. A reviewer can take their own answers back in the review."""
    visitor.require_owner(project)
    with changing_examples(project) as examples:
        for example_id, stamp in stamps.items():
            examples.delete(_as_shown(examples, example_id, stamp))


def _change(examples: Examples, old: Example, given: Mapping[str, AnswerData], by: Visitor) -> None:
    codebook = examples.state.settings.codebook
    answers = {
        name: with_other_fields(question_named(answerable(codebook), name), data, old)
        for name, data in _validated_answers(codebook, given, examples.state.labels).items()
    }
    give(examples, replace(old, answers=answers), by, has_seen=True)
    examples.check_room()


def _validated_answers(
    codebook: Codebook, given: Mapping[str, AnswerData], labels: Labels | None
) -> dict[str, AnswerData]:
    if not given:
        raise InvalidInputError(messages.NO_SUCH_QUESTION(name=""))
    questions = answerable(codebook)
    return {n: validated(question_named(questions, n), data, labels) for n, data in given.items()}


def _as_shown(examples: Examples, example_id: int, stamp: str | None) -> Example:
    if not (example := examples.with_id(example_id)):
        raise NotFoundError(messages.NO_SUCH_EXAMPLE())
    if stamp not in (None, example.stamp):
        raise ConflictError(messages.ANSWERED_ELSEWHERE(text=(example.text or example.place)[:60]))
    return example
