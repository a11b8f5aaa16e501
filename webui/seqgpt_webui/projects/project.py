"""One project on disk: a folder with a SQLite database. Its jobs lie with all the others."""

import hashlib
import json
import secrets
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice
from seqgpt.errors import InvalidInputError, TooLargeError
from seqgpt_webui.errors import ConflictError, NotFoundError
from seqgpt_webui.jobs.database import Database, migrate, transaction, writing
from seqgpt_webui.jobs.folders import UNFINISHED_SUFFIX, write_card
from seqgpt_webui.projects import messages
from seqgpt_webui.projects.examples import Example, Given, key_of

MAX_EXAMPLES, MAX_EXAMPLE_BYTES = 50_000, 24 * 2**20
_MAX_NAME_CHARS = 80
_DATABASE = "project.sqlite3"
_STEPS = [
    """
    -- The revision counts the changes to what learning reads. Gains are of the last lesson.
    CREATE TABLE project (about TEXT NOT NULL, revision INTEGER NOT NULL, gains TEXT);
    CREATE TABLE examples (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE NOT NULL, text TEXT NOT NULL,
        answers TEXT NOT NULL, bytes INTEGER NOT NULL,
        -- Each answer's author. The job whose review last changed it, and what it was before that.
        authors TEXT NOT NULL, job TEXT NOT NULL, earlier TEXT NOT NULL
    );
    CREATE INDEX by_size ON examples (bytes);
    -- What the encoder or the model made of an example's text, which can be computed again.
    CREATE TABLE computed (key BLOB, source TEXT, float16 BLOB, PRIMARY KEY (key, source))
    """
]


@dataclass(frozen=True)
class Rename:
    question: str
    old: str
    new: str
    at: float


@dataclass(frozen=True)
class About:
    name: str
    codebook: Codebook
    # Digests of visitors' keys, and of the link's secret.
    owner: str
    members: tuple[str, ...] = ()
    link: str = ""
    learns: bool = True
    # Whether jobs may leave the model out.
    skips: bool = True
    renames: tuple[Rename, ...] = ()

    def __post_init__(self) -> None:
        if not (self.name.isprintable() and 0 < len(self.name.strip()) <= _MAX_NAME_CHARS):
            raise InvalidInputError(messages.NAME_IT(limit=_MAX_NAME_CHARS))

    @property
    def stamp(self) -> str:
        """It changes with the codebook."""
        return hashlib.sha256(repr(self.codebook).encode()).hexdigest()[:12]


# Held from reading `about` until it is replaced.
_CHANGING = threading.Lock()
_ABOUT, _ANSWERS = TypeAdapter(About), TypeAdapter(dict[str, Given])


class Project:
    """Methods block, and any thread may call them. Only the web process changes `about`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, folder.name
        migrate(folder / _DATABASE, _STEPS)
        ((about,),) = self._select("SELECT about FROM project")
        self.about = _ABOUT.validate_json(about)

    @classmethod
    def create(cls, folder: Path, about: About, examples: Iterable[Example] = ()) -> "Project":
        """The folder appears whole or not at all."""
        unfinished = folder.with_suffix(UNFINISHED_SUFFIX)
        try:
            with writing():
                unfinished.mkdir(0o700, parents=True)
            migrate(unfinished / _DATABASE, _STEPS, is_new=True)
            with transaction(unfinished / _DATABASE) as database:
                database.execute("INSERT INTO project VALUES (?, 0, NULL)", [_stored(about)])
            cls(unfinished).remember(list(examples), about.owner)
            write_card(unfinished, about.owner, about.name)
            unfinished.rename(folder)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        return cls(folder)

    def admits(self, owner: str) -> bool:
        return owner in (self.about.owner, *self.about.members)

    def in_form(self, form: dict[str, Any]) -> dict[str, Any]:
        """A job's form that asks this project's questions. It must have none of its own."""
        if any(form.get(key) for key in ("labels", "fields", "target", "codebook")):
            raise InvalidInputError(messages.HAS_ITS_QUESTIONS())
        return form | {"codebook": self.about.codebook, "project": self.id}

    def change(self, stamp: str | None = None, **changes: Any) -> None:
        """With a `stamp`, only if the codebook is still as that person saw it."""
        with self._changing() as database:
            if stamp not in (None, self.about.stamp):
                raise ConflictError(messages.CHANGED_ELSEWHERE())
            self._store(database, replace(self.about, **changes))
        write_card(self.folder, self.about.owner, self.about.name)

    def set_label(self, question: str, label: str, in_place_of: str | None = None) -> None:
        """Add a label, or rename or merge one. The examples follow."""
        with self._changing() as database:
            about = self.about
            about = replace(about, codebook=about.codebook.with_label(question, label, in_place_of))
            if in_place_of is not None:
                rename = Rename(question, in_place_of, label, time.time())
                about = replace(about, renames=(*about.renames, rename))
                query = "UPDATE examples SET answers = ?, earlier = ? WHERE key = ?"
                for key, *both in database.execute(
                    "SELECT key, answers, earlier FROM examples"
                ).fetchall():
                    renamed = (_renamed(_ANSWERS.validate_json(own), [rename]) for own in both)
                    database.execute(query, (*map(_as_text, renamed), key))
            self._store(database, about)

    def renamed(self, answers: dict[str, Given], since: float) -> dict[str, Given]:
        """Answers in the labels of that time, in today's."""
        return _renamed(answers, [rename for rename in self.about.renames if rename.at > since])

    def label_now(self, question: str, label: str, since: float) -> str:
        return self.renamed({question: Given([label])}, since)[question].labels[0]

    def label_then(self, question: Choice, label: str, since: float) -> str:
        """Today's label as an older job has it, if it does."""
        had = (x for x in question.outcomes if self.label_now(question.name, x, since) == label)
        return next(had, label)

    def make_link(self) -> str:
        """A secret, which is not kept. The last one stops working, and those who used it stay."""
        self.change(link=_digest(secret := secrets.token_urlsafe(24)))
        return secret

    def join(self, owner: str, secret: str) -> None:
        with self._changing() as database:
            if not secrets.compare_digest(_digest(secret), self.about.link):
                raise NotFoundError(messages.BAD_LINK())
            if not self.admits(owner):
                self._store(database, replace(self.about, members=(*self.about.members, owner)))

    def revoke(self, by: str) -> None:
        """The link stops working, and all who used it are out but the one who revokes it."""
        self.change(link="", members=(by,) * (by in self.about.members))

    def examples(self) -> dict[int, Example]:
        """By their ids, the oldest first."""
        found = self._select("SELECT id, text, answers FROM examples ORDER BY id")
        return {n: Example(text, _ANSWERS.validate_json(stored)) for n, text, stored in found}

    def example(self, number: int) -> Example:
        query = "SELECT text, answers FROM examples WHERE id = CAST(? AS INTEGER)"
        for text, stored in self._select(query, str(number)):
            return Example(text, _ANSWERS.validate_json(stored))
        raise NotFoundError(messages.NO_SUCH_EXAMPLE())

    def count(self) -> int:
        return int(self._select("SELECT count(*) FROM examples")[0][0])

    def recall(self, texts: Iterable[str]) -> dict[str, Example]:
        with self._connect() as database:
            return {text: found[0] for text in texts if (found := _find(database, key_of(text)))}

    def remember(
        self,
        examples: Sequence[Example],
        author: str,
        seen: Mapping[str, str] | None = None,
        job: str = "",
    ) -> None:
        """Add the answers to those that their texts have, for all examples or for none.

        Another author's answer is replaced only by somebody who has `seen` its stamp, by the text.
        """
        with self._changing() as database:
            for example in examples:
                old, authors = _find(database, example.key) or (Example(example.text, {}), {})
                new = Example(old.text, old.answers | example.answers)
                replaced = {authors[n] for n, own in old.answers.items() if new.answers[n] != own}
                stamp = (seen or {}).get(example.text)
                if replaced and not (replaced == {author} if stamp is None else stamp == old.stamp):
                    raise ConflictError(messages.ANSWERED_ELSEWHERE(text=example.text[:60]))
                _put(database, new, author, job)
            count, size = database.execute("SELECT count(*), total(bytes) FROM examples").fetchone()
            if count > MAX_EXAMPLES or size > MAX_EXAMPLE_BYTES:
                limits = {"count": f"{MAX_EXAMPLES:,}", "size": MAX_EXAMPLE_BYTES // 2**20}
                raise TooLargeError(messages.TOO_MANY_EXAMPLES(**limits))
            database.execute("UPDATE project SET revision = revision + 1")

    def take_back(self, texts: Iterable[str], job: str, author: str) -> None:
        """Undo what that job's review did to them, unless they have been changed since."""
        query = "SELECT text, earlier FROM examples WHERE key = ? AND job = ?"
        with self._changing() as database:
            for key in map(key_of, texts):
                for text, earlier in database.execute(query, (key, job)).fetchall():
                    _put(database, Example(text, _ANSWERS.validate_json(earlier)), author)
            database.execute("UPDATE project SET revision = revision + 1")

    def replace_example(self, example: Example, answers: dict[str, Given], author: str) -> None:
        """Only if its answers are still those of `example`. With none it is deleted."""
        with self._changing() as database:
            if (found := _find(database, example.key)) and found[0].stamp != example.stamp:
                raise ConflictError(messages.ANSWERED_ELSEWHERE(text=example.text[:60]))
            _put(database, Example(example.text, answers), author)
            database.execute("UPDATE project SET revision = revision + 1")

    def computed(self, source: str) -> dict[bytes, bytes]:
        return dict(self._select("SELECT key, float16 FROM computed WHERE source = ?", source))

    def add_computed(self, source: str, by_key: Mapping[bytes, bytes]) -> None:
        query = "INSERT OR REPLACE INTO computed SELECT key, ?, ? FROM examples WHERE key = ?"
        with self._connect() as database:
            database.executemany(query, [(source, own, key) for key, own in by_key.items()])

    def revision(self) -> int:
        return int(self._select("SELECT revision FROM project")[0][0])

    def gains(self) -> tuple[list[dict[str, Any]], bool]:
        """What the last lesson gained, and whether anything has changed since."""
        ((revision, stored),) = self._select("SELECT revision, gains FROM project")
        learned_at, gains = json.loads(stored or "[-1, []]")
        return gains, learned_at != revision

    def note_lesson(self, revision: int, gains: list[dict[str, Any]], sources: list[str]) -> None:
        """What other `sources` computed is of no more use."""
        with self._connect() as database:
            database.execute("UPDATE project SET gains = ?", [json.dumps([revision, gains])])
            query = "DELETE FROM computed WHERE source NOT IN (SELECT value FROM json_each(?))"
            database.execute(query, [json.dumps(sources)])

    def _store(self, database: Database, about: About) -> None:
        is_new = about.codebook != self.about.codebook
        query = "UPDATE project SET about = ?, revision = revision + ?"
        database.execute(query, (_stored(about), is_new))
        database.commit()
        self.about = about

    @contextmanager
    def _changing(self) -> Iterator[Database]:
        with _CHANGING, self._connect() as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _connect(self) -> AbstractContextManager[Database]:
        if not self.folder.exists():
            raise NotFoundError(messages.NO_SUCH_PROJECT())
        return transaction(self.folder / _DATABASE)

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._connect() as database:
            return database.execute(query, values).fetchall()


def _find(database: Database, key: bytes) -> tuple[Example, dict[str, str]] | None:
    query = "SELECT text, answers, authors FROM examples WHERE key = ?"
    found = database.execute(query, (key,)).fetchone()
    return (
        (Example(found[0], _ANSWERS.validate_json(found[1])), json.loads(found[2]))
        if found
        else None
    )


def _put(database: Database, example: Example, author: str, job: str = "") -> None:
    if not example.answers:
        for table in ("examples", "computed"):
            database.execute(f"DELETE FROM {table} WHERE key = ?", (example.key,))
        return
    size = len(json.dumps(example.to_data(), ensure_ascii=False).encode())
    old, authors = _find(database, example.key) or (Example("", {}), {})
    authors |= {
        name: author for name, own in example.answers.items() if old.answers.get(name) != own
    }
    database.execute(
        "INSERT INTO examples VALUES (NULL, ?, ?, ?, ?, ?, ?, '{}') "
        "ON CONFLICT (key) DO UPDATE SET "
        "earlier = iif(job = excluded.job, earlier, answers), answers = excluded.answers, "
        "bytes = excluded.bytes, authors = excluded.authors, job = excluded.job",
        (example.key, example.text, _as_text(example.answers), size, json.dumps(authors), job),
    )


def _renamed(answers: dict[str, Given], renames: Sequence[Rename]) -> dict[str, Given]:
    for rename in renames:
        if given := answers.get(rename.question):
            labels = dict.fromkeys(rename.new if x == rename.old else x for x in given.labels)
            answers = answers | {rename.question: replace(given, labels=list(labels))}
    return answers


def _stored(about: About) -> str:
    return _ABOUT.dump_json(about).decode()


def _as_text(answers: dict[str, Given]) -> str:
    return _ANSWERS.dump_json(answers, exclude_defaults=True).decode()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
