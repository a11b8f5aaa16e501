"""A job's rows with their answers. Here alone the job's answers meet the project's."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

from seqgpt.codebook.answers import Answer
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.codebook.questions import Choice, Question
from seqgpt_webui.store import messages
from seqgpt_webui.store.answer_json import from_json
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.database import Database, marks
from seqgpt_webui.store.examples import Example, reading_examples
from seqgpt_webui.store.job import Job
from seqgpt_webui.store.project import ProjectState

PAGE_ROWS = 2_000
# A text that is too long for the model is never brought whole into the web process. It is cut as
# bytes, since SQLite's `substr` of a text stops at a NUL.
_SHOWN_BYTES = f"substr(CAST(text AS BLOB), 1, {4 * (MAX_TEXT_CHARS + 1)})"


class Row(NamedTuple):
    # In the file.
    number: int
    text_id: int
    text: str
    # Of its example, which it may not have yet.
    key: bytes
    answers: Answers
    example: Example | None
    # As the job stores it.
    learned_json: str | None

    @property
    def stored_of_model(self) -> dict[str, Answer]:
        """Without what stands in for a person's answer that has gone."""
        return {
            name: answer
            for name, answer in self.answers.model.items()
            if not any(map(messages.ANSWER_REMOVED.matches, answer.warnings))
        }

    @property
    def stamp(self) -> str:
        return self.stamp_with(self.example)

    def stamp_with(self, example: Example | None) -> str:
        """It changes when what a reviewer would see does, but not with a label's name."""
        state = f"{self.learned_json} {example.stamp if example else ''}"
        return hashlib.sha256(state.encode()).hexdigest()[:12]


class Rows:
    """For one operation. Its labels keep the names that they had when this was made."""

    def __init__(self, job: Job, state: ProjectState | None = None) -> None:
        """Several jobs that are read together are given one `state` of their project."""
        self.job = job
        self.state = state or job.project.current()
        self.labels = self.state.labels
        # The job's questions. A choice has today's names, and what the project has gained since.
        self.codebook = Codebook(tuple(map(self._as_today, job.spec.codebook.questions)))
        self._name_of = cache(lambda label_id: self.labels.name_of(int(label_id)))
        self.choices = {question.name for question in self.codebook.of_kind(Choice)}
        self._multi_label = {q.name for q in self.codebook.of_kind(Choice) if q.multi_label}

    def asked_labels(self, question: str) -> list[str]:
        """Today's names of the labels that the model chose among."""
        asked = (n for (name, _), n in self.job.label_ids.items() if name == question)
        return list(dict.fromkeys(map(self.labels.name_of, asked)))

    def none_label(self, question: str) -> str:
        """Today's name of the label that the job gave where none fitted, or ""."""
        asked = (q.none for q in self.job.spec.codebook.of_kind(Choice) if q.name == question)
        none = next(asked, "")
        return none and self.labels.name_of(self.job.label_ids[question, none])

    @property
    def is_outdated(self) -> bool:
        """Whether the project now asks otherwise than the job did. Names and groups aside."""

        def compared(question: Question, name_of: Callable[[str], str]) -> object:
            if not isinstance(question, Choice):
                return question
            labels = dict(zip_longest(map(name_of, question.labels), question.definitions))
            none = question.none and name_of(question.none)
            return question.to_data() | {"labels": labels, "none": none}

        def todays_name(question: str, label: str) -> str:
            return self.labels.name_of(self.job.label_ids[question, label])

        asked, now = self.job.spec.codebook.questions, self.state.settings.codebook.questions
        as_asked = [compared(q, partial(todays_name, q.name)) for q in asked]
        return as_asked != [compared(question, str) for question in now]

    def numbered(self, numbers: Sequence[int]) -> list[Row]:
        """In this order, and without those that are not answered yet."""
        found: dict[int, Row] = {}
        for start in range(0, len(numbers), PAGE_ROWS):
            page = numbers[start : start + PAGE_ROWS]
            with self.job.connect() as database:
                rows = self._read(database, f"number IN ({marks(page)})", page)
            found.update((row.number, row) for row in rows)
        return [found[number] for number in numbers if number in found]

    def with_key(self, key: bytes) -> Row | None:
        """The first that has this example."""
        with self.job.connect() as database:
            text_ids = [n for (n,) in database.execute("SELECT id FROM texts WHERE key = ?", [key])]
            return next(iter(self.of_texts(database, text_ids)), None)

    def of_texts(self, database: Database, text_ids: Collection[int]) -> list[Row]:
        """The first row of each, for up to `PAGE_ROWS` texts. For this package alone."""
        first = (
            f"SELECT min(number) FROM rows WHERE text_id IN ({marks(text_ids)}) GROUP BY text_id"
        )
        return self._read(database, f"number IN ({first})", [*text_ids])

    def every_answer(self) -> Iterator[Answers | None]:
        """For each of `Job.records`. Read in pages, so that the job can go on meanwhile."""
        query = "SELECT number FROM rows WHERE number > ? ORDER BY number LIMIT ?"
        last = 0
        while numbers := [number for (number,) in self.job.select(query, last, PAGE_ROWS)]:
            answered = {row.number: row.answers for row in self.numbered(numbers)}
            yield from map(answered.get, numbers)
            last = numbers[-1]

    def every_text(self) -> Iterator[Row]:
        """The first row of each text that has been answered."""
        query = "SELECT text_id FROM answers WHERE text_id > ? ORDER BY text_id LIMIT ?"
        last = 0
        while text_ids := [text_id for (text_id,) in self.job.select(query, last, PAGE_ROWS)]:
            with self.job.connect() as database:
                page = self.of_texts(database, text_ids)
            yield from page
            last = text_ids[-1]

    def parsed(self, stored: str | None) -> dict[str, Answer]:
        return from_json(stored, self._name_of, self._multi_label)

    def _read(self, database: Database, condition: str, values: Sequence[int]) -> list[Row]:
        query = f"""
            SELECT number, text_id, {_SHOWN_BYTES}, key, answer, result
            FROM rows CROSS JOIN answers USING (text_id) CROSS JOIN texts ON texts.id = text_id
            LEFT JOIN learned USING (text_id) WHERE {condition} ORDER BY number
        """
        found = database.execute(query, values).fetchall()
        with reading_examples(self.job.project, self.labels) as examples:
            by_key = examples.with_keys({key for _, _, _, key, _, _ in found})
        rows = []
        for number, text_id, opening, key, model, learned in found:
            text = (opening or b"").decode(errors="ignore")[: MAX_TEXT_CHARS + 1]
            example = by_key.get(key)
            person = example.answers_to(self.codebook, text, self.job.id) if example else {}
            answers = self._complete(Answers(self.parsed(model), self.parsed(learned), person))
            rows.append(Row(number, text_id, text, key, answers, example, learned))
        return rows

    def _complete(self, answers: Answers) -> Answers:
        """The model was left out for a person's answer. If that has gone, the row has failed."""
        for question in self.codebook.questions:
            if answers.find(question.name) is None:
                answers.model[question.name] = question.unanswered(messages.ANSWER_REMOVED())
        return answers

    def _as_today(self, question: Question) -> Question:
        if not isinstance(question, Choice):
            return question
        labels = self.asked_labels(question.name)
        for in_project in self.state.settings.codebook.of_kind(Choice):
            if (in_project.name, in_project.kind) == (question.name, question.kind):
                labels += in_project.outcomes
        return question.with_outcomes(list(dict.fromkeys(labels)))


def spread_texts(job: Job, count: int) -> list[tuple[int, str]]:
    """Some from all over its file, answered or not, each with the number of its first row."""
    query = f"""
        SELECT (SELECT min(number) FROM rows WHERE text_id = texts.id), {_SHOWN_BYTES}
        FROM texts WHERE id >= ? AND NOT is_blank ORDER BY id LIMIT 1
    """
    ((first, last),) = job.select("SELECT min(id), (SELECT max(id) FROM texts) FROM texts")
    starts = {first + (last + 1 - first) * at // count for at in range(count)}
    found = {number: text for start in starts for number, text in job.select(query, start)}
    return [(number, found[number].decode(errors="ignore")) for number in sorted(found)]
