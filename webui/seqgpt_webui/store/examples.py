"""A project's examples: texts with people's answers. This is the one place that stores those."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.sentiments import renamed_polarities
from seqgpt.errors import TooLargeError
from seqgpt_webui.store import messages
from seqgpt_webui.store.answer_data import AnswerData, answerable, as_answer
from seqgpt_webui.store.database import Database, marks
from seqgpt_webui.store.keys import key_of
from seqgpt_webui.store.labels import Labels
from seqgpt_webui.store.project import Project, ProjectState

# The bytes are counted as an exported project has them.
MAX_EXAMPLES, MAX_EXAMPLE_BYTES = 50_000, 24 * 2**20


@dataclass(frozen=True)
class Signature:
    """Who gave an answer, when, and in the review of which job."""

    visitor: str
    name: str
    # None where a release did not note it.
    at: float | None
    job: str = ""


@dataclass(frozen=True)
class Example:
    # Empty for a row or a document with no readable text. It then has a `place` and its own `key`.
    text: str
    # By the question's name. It need not have them all.
    answers: dict[str, AnswerData]
    key: bytes = b""
    place: str = ""
    signatures: dict[str, Signature] = field(default_factory=dict)
    # Once it is stored. The stamp changes with its answers, and not with their labels' names.
    id: int = 0
    stamp: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key or key_of(self.text))

    def answers_to(
        self, codebook: Codebook, text: str, job: str | None = None
    ) -> dict[str, Answer]:
        """Those that fit its questions, and those that were given in the review of that `job`.

        Offsets are in `text`, which may be spaced otherwise than the example's.
        """
        answers = {}
        for question in answerable(codebook):
            data = self.answers.get(question.name)
            if data and (data.fits(question) or self.signatures[question.name].job == job):
                answers[question.name] = as_answer(question, text, data)
        return answers


class Examples:
    """Inside one transaction. Labels go in and come out by the names that `labels` has."""

    def __init__(self, database: Database, state: ProjectState, labels: Labels | None) -> None:
        self._database = database
        self.state = state
        self._labels = labels or state.labels

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM examples").fetchone()[0])

    def all(self) -> list[Example]:
        """The oldest first."""
        return self._read("1", ())

    def with_id(self, example_id: int) -> Example | None:
        return next(iter(self._read("examples.id = CAST(? AS INTEGER)", [str(example_id)])), None)

    def with_key(self, key: bytes) -> Example | None:
        return self.with_keys([key]).get(key)

    def with_keys(self, keys: Collection[bytes]) -> dict[bytes, Example]:
        return {example.key: example for example in self._read(f"key IN ({marks(keys)})", [*keys])}

    def last_answered(self, job: str, visitor: str) -> bytes | None:
        """The key of the example that has this visitor's latest answer in that job's review."""
        query = """
            SELECT key FROM answers JOIN examples ON examples.id = example_id
            WHERE job = ? AND visitor = ? AND answers.id = (
                SELECT max(id) FROM answers AS every
                WHERE every.example_id = answers.example_id AND every.question = answers.question
            ) ORDER BY answers.id DESC LIMIT 1
        """
        found = self._database.execute(query, (job, visitor)).fetchone()
        return found[0] if found else None

    def add(self, example: Example) -> None:
        """Each of its answers, with its signature, comes to stand over what its text had.

        One from a job's review covers the last, so that taking it back undoes all that this visitor
        did there. Any other replaces every earlier one.
        """
        database = self._database
        adding = "INSERT OR IGNORE INTO examples VALUES (NULL, ?, ?, ?, 0)"
        database.execute(adding, (example.key, example.text, example.place))
        query = "SELECT id FROM examples WHERE key = ?"
        (example_id,) = database.execute(query, (example.key,)).fetchone()
        for question, data in example.answers.items():
            by = example.signatures[question]
            deleting = "DELETE FROM answers WHERE example_id = ? AND question = ?"
            if by.job:
                of_review = (example_id, question, by.job, by.visitor)
                database.execute(f"{deleting} AND job = ? AND visitor = ?", of_review)
            else:
                database.execute(deleting, (example_id, question))
            stored = self._to_json(question, data)
            database.execute(
                "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (example_id, question, stored, by.visitor, by.name, by.at, by.job),
            )
        self._note_change(example.key)

    def sign(self, example: Example, question: str, by: Signature) -> None:
        """Says more exactly who gave the answer that stands, and when."""
        self._database.execute(
            "UPDATE answers SET visitor = ?, visitor_name = ?, at = ?, job = ? WHERE id = "
            "(SELECT max(id) FROM answers WHERE example_id = ? AND question = ?)",
            (by.visitor, by.name, by.at, by.job, example.id, question),
        )

    def take_back(self, example: Example, questions: Collection[str]) -> None:
        """The answers that these covered stand again."""
        self._database.execute(
            "DELETE FROM answers WHERE id IN (SELECT max(id) FROM answers WHERE example_id = ? "
            f"AND question IN ({marks(questions)}) GROUP BY question)",
            (example.id, *questions),
        )
        self._note_change(example.key)

    def delete(self, example: Example) -> None:
        self._database.execute("DELETE FROM answers WHERE example_id = ?", (example.id,))
        self._note_change(example.key)

    def check_room(self) -> None:
        """The limits are for learning's sake, so examples with no text do not count."""
        query = "SELECT count(*), total(bytes) FROM examples WHERE place = ''"
        count, size = self._database.execute(query).fetchone()
        if count > MAX_EXAMPLES or size > MAX_EXAMPLE_BYTES:
            raise TooLargeError(
                messages.TOO_MANY_EXAMPLES(
                    count=f"{MAX_EXAMPLES:,}", size=MAX_EXAMPLE_BYTES // 2**20
                )
            )

    def _note_change(self, key: bytes) -> None:
        """An example with no answer left goes, with all that was computed from its text."""
        database = self._database
        if example := self.with_key(key):
            answers = {name: data.to_data() for name, data in example.answers.items()}
            size = len(
                json.dumps({"text": example.text, "answers": answers}, ensure_ascii=False).encode()
            )
            database.execute("UPDATE examples SET bytes = ? WHERE key = ?", (size, key))
        else:
            database.execute("DELETE FROM examples WHERE key = ?", (key,))
            database.execute("DELETE FROM computed WHERE key = ?", (key,))
        database.execute("UPDATE project SET revision = revision + 1")
        database.execute("INSERT OR REPLACE INTO changes SELECT ?, revision FROM project", (key,))

    def _read(self, condition: str, values: Sequence[object]) -> list[Example]:
        query = f"""
            SELECT examples.id, key, text, place, answers.id, question, answer,
                visitor, visitor_name, at, job
            FROM examples JOIN answers ON example_id = examples.id
            WHERE {condition} ORDER BY examples.id, answers.id
        """
        examples: dict[int, Example] = {}
        for row in self._database.execute(query, values):
            example_id, key, text, place, answer_id, question, stored, *signature = row
            example = examples.get(example_id) or Example(text, {}, key, place, id=example_id)
            example.answers[question] = self._from_json(stored)
            example.signatures[question] = Signature(*signature)
            examples[example_id] = replace(example, stamp=f"{example.stamp}{answer_id:x}-")
        return list(examples.values())

    def _to_json(self, question: str, data: AnswerData) -> str:
        id_of = partial(self._labels.id_of, question)
        stored = vars(data) | {
            "labels": list(map(id_of, data.labels)),
            "sentiments": {id_of(label): felt for label, felt in data.sentiments.items()},
        }
        return json.dumps({key: part for key, part in stored.items() if part}, ensure_ascii=False)

    def _from_json(self, stored: str) -> AnswerData:
        parts = json.loads(stored)
        names = map(self._labels.name_of, parts.pop("labels", ()))
        sentiments = renamed_polarities(
            parts.pop("sentiments", {}), lambda label_id: self._labels.name_of(int(label_id))
        )
        return AnswerData(labels=list(dict.fromkeys(names)), sentiments=sentiments, **parts)


@contextmanager
def reading_examples(project: Project, labels: Labels | None = None) -> Iterator[Examples]:
    """With `labels`, work that began before a rename keeps the names that it began with."""
    with project.reading() as database:
        yield Examples(database, project.state_in(database), labels)


@contextmanager
def changing_examples(project: Project, labels: Labels | None = None) -> Iterator[Examples]:
    """As `reading_examples`, with the project's lock. All that is done is stored, or none of it."""
    with project.writing() as database:
        yield Examples(database, project.state_in(database), labels)
