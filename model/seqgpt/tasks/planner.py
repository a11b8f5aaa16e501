"""Which task answers a question, with the encoder's help where it is needed."""

import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from seqgpt.codebook.answers import Answer, Classification
from seqgpt.codebook.questions import (
    Choice,
    Embed,
    Feeling,
    Generate,
    Question,
    Records,
    Translate,
    Values,
    YesNo,
    cannot,
)
from seqgpt.errors import LoadError, UnreadableError
from seqgpt.formats.translation import Translator, language_pair
from seqgpt.tasks.choice import plan_choice
from seqgpt.tasks.fit import checks_fit, plan_fit
from seqgpt.tasks.generate import Writer, plan_generate
from seqgpt.tasks.helped import is_helped, plan_by_encoder, plan_helped
from seqgpt.tasks.likeness import Encoder, Likeness
from seqgpt.tasks.plan import Plan, Reader, asking
from seqgpt.tasks.records import plan_records
from seqgpt.tasks.reference import Search, plan_reference
from seqgpt.tasks.remote import RemoteReader
from seqgpt.tasks.remote_choice import plan_remote_choice, plan_remote_fit, plan_remote_yes_no
from seqgpt.tasks.remote_values import plan_remote_values
from seqgpt.tasks.sentiment import Sentiments
from seqgpt.tasks.translation import plan_translation
from seqgpt.tasks.values import plan_values
from seqgpt.tasks.wording import with_labels_named, with_spans_restored
from seqgpt.tasks.yes_no import plan_yes_no
from seqgpt.text.tidy import Tidy
from seqgpt.wording import messages


@dataclass(frozen=True)
class Planner:
    """Every model writes. Some translate, and those with a `reader` answer the other questions."""

    model: str
    writer: Writer
    translator: Translator | None
    encoder: Encoder
    reader: Reader | RemoteReader | None = None
    # With this, labels and fields are answered by the makers' recipe.
    search: Search | None = None

    @property
    def tasks(self) -> tuple[str, ...]:
        scored = (Choice.task, Values.task) if self.reader else ()
        return (*scored, *([Translate.task] if self.translator else ()), Generate.task)

    def may_load_encoder(self, question: Question, texts: Sequence[str]) -> bool:
        """A quick guess at whether planning will wait for a download."""
        if not self.encoder.may_keep_waiting:
            return False
        if not (self.reader and isinstance(question, Choice)):
            return isinstance(question, Embed | Feeling)
        if isinstance(self.reader, RemoteReader):
            return question.is_shortlisted or question.sentiment
        can_refuse = not self.reader.vocabulary.is_byte_level
        is_ascii = all(
            map(str.isascii, (*question.labels, *question.definitions, question.ask, *texts))
        )
        is_compared = is_helped(question) or checks_fit(question) or question.sentiment
        return is_compared or (can_refuse and not is_ascii)

    def prepare(self, question: Question, texts: Sequence[str]) -> Callable[[str], Plan]:
        """Do what the texts share, and return what plans each. An error here fails them all."""
        if isinstance(question, Values | Records):
            find = self._prepare(question.as_worded(), texts)

            def on_tidy_text(text: str) -> Plan:
                tidy = Tidy(text)
                return find(tidy.text).then(partial(with_spans_restored, question, tidy))

            return on_tidy_text
        if isinstance(question, Embed) and question.of_words:  # its caller counts the words
            return self._prepare(question, texts)
        if isinstance(question, Feeling) and self.reader:
            wording = {words: words for words in question.among}
            given = Classification(label=question.about, labels=[question.about])
            return partial(Sentiments.of(self.reader, self.encoder, wording).plan, given=given)
        if isinstance(question, Choice) and question.sentiment and self.reader:
            choose = self.prepare(replace(question, sentiment=False), texts)
            sentiments = Sentiments.of(self.reader, self.encoder, question.wording)
            return lambda text: choose(text).then(partial(sentiments.plan, text))
        composed = {text: unicodedata.normalize("NFC", text) for text in texts}
        worded = question.as_worded() if isinstance(question, Choice) else question
        plan_for = self._prepare(worded, list(dict.fromkeys(composed.values())))

        def plan(text: str) -> Plan:
            if isinstance(question, Choice) and question.definitions:
                return plan_for(composed[text]).then(partial(with_labels_named, question))
            return plan_for(composed[text])

        return plan

    def prepare_despite(
        self, loss: LoadError, question: Choice, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        """The model chooses without the lost encoder's help, and each answer says so.

        What only the encoder could have read is refused with `loss`.
        """
        alone = replace(self, encoder=Encoder(self.encoder.name, None))
        note = messages.WITHOUT_ENCODER(reason=loss.message)
        with _unreadable_as(loss):
            plan_for = alone.prepare(question, texts)

        def noted(answer: Answer) -> Answer:
            return replace(answer, warnings=[*answer.warnings, note])

        def plan(text: str) -> Plan:
            with _unreadable_as(loss):
                return plan_for(text).then(noted)

        return plan

    def _compared(
        self,
        texts: Collection[str],
        labels: tuple[str, ...],
        then: Callable[[str, Likeness], Answer | Plan],
    ) -> dict[str, Callable[[], Plan]]:
        """For the texts that the encoder can read. The model has the others."""
        if not (texts and self.encoder.is_wanted and all(map(self.encoder.knows, labels))):
            return {}
        known = list(filter(self.encoder.knows, texts))
        plan_for = self.encoder.plan_compare(known, labels, then)
        return {text: partial(plan_for, text) for text in known}

    def _prepare(self, question: Question, texts: Sequence[str]) -> Callable[[str], Plan]:
        match question:
            case Generate():
                return partial(plan_generate, self.writer, question)
            case Translate() if self.translator:
                pair = language_pair(question, self.translator.sources, self.translator.targets)
                return partial(plan_translation, self.writer, self.translator, pair)
            case Embed(of_words=True):
                return self.encoder.plan_embed_words(texts)
            case Embed():
                return self.encoder.plan_embed(texts)
            case Records() if self.reader:
                self.reader.check_names(question.fields)
                return partial(plan_records, self.reader, question)
            case Choice() | Values() if isinstance(self.reader, RemoteReader):
                return self._prepare_remote(self.reader, question, texts)
            case Choice() | Values() if isinstance(self.reader, Reader):
                return self._prepare_local(self.reader, question, texts)
        raise cannot(self.model, question, self.tasks)

    def _prepare_remote(
        self, reader: RemoteReader, question: Choice | Values, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        """The encoder helps only with many labels. Its other weights suit a small model alone."""
        if isinstance(question, Values):
            return partial(plan_remote_values, reader, question)
        if isinstance(question, YesNo):
            return partial(plan_remote_yes_no, reader, question)

        def checked(text: str, likeness: Likeness | None) -> Plan:
            choose = partial(plan_remote_choice, reader, text=text)
            plan = plan_helped(choose, question, likeness) if likeness else choose(question)
            if checks_fit(question):
                return plan.then(partial(plan_remote_fit, reader, question, text))
            return plan

        compared = self._compared(
            texts if question.is_shortlisted else (), question.labels, checked
        )
        return lambda text: compared[text]() if text in compared else checked(text, None)

    def _prepare_local(
        self, reader: Reader, question: Choice | Values, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        if isinstance(question, YesNo):
            reader.check_names((question.ask,))
            return partial(plan_yes_no, reader, question)
        if isinstance(question, Choice):
            return self._prepare_choice(reader, question, texts)
        if self.search:
            return partial(plan_reference, reader, self.search, question)
        reader.check_names(question.fields)
        return partial(plan_values, reader, question)

    def _prepare_choice(
        self, reader: Reader, question: Choice, texts: Sequence[str]
    ) -> Callable[[str], Plan]:
        asker, encoder, labels = asking(reader, question.ask), self.encoder, question.labels
        names = (*labels, question.ask) if question.ask else labels
        refusals: dict[str, UnreadableError] = {}
        for text in () if self.search else texts:
            try:
                asker.check_names(names)
                asker.check_readable(text)
            except UnreadableError as error:
                refusals[text] = error

        def chosen(text: str, likeness: Likeness | None) -> Plan:
            if self.search:
                return plan_reference(asker, self.search, question, text)
            if text in refusals:
                if not likeness:
                    raise refusals[text]
                note = messages.BY_ENCODER(model=asker.name, encoder=encoder.name)
                return plan_by_encoder(encoder, question, text, likeness, note)
            if likeness and is_helped(question):
                return plan_helped(partial(plan_choice, asker, text=text), question, likeness)
            return plan_choice(asker, question, text)

        def checked(text: str, likeness: Likeness | None) -> Plan:
            plan = chosen(text, likeness)
            if checks_fit(question):
                return plan.then(partial(plan_fit, reader, question, text, likeness))
            return plan

        needs_all = checks_fit(question) or (is_helped(question) and not self.search)
        compared = self._compared(texts if needs_all else refusals, labels, checked)
        if not (compared or self.search):
            asker.check_names(names)
        return lambda text: compared[text]() if text in compared else checked(text, None)


@contextmanager
def _unreadable_as(loss: LoadError) -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise loss from None
