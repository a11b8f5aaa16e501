"""Records: find the first field's values, and then ask for the other fields about each."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from seqgpt.codebook.answers import RecordList, Span
from seqgpt.codebook.limits import MAX_RECORDS
from seqgpt.codebook.questions import Records, Values
from seqgpt.tasks.plan import Plan, Reader
from seqgpt.tasks.remote import RemoteReader
from seqgpt.tasks.remote_values import plan_remote_values
from seqgpt.tasks.values import plan_values
from seqgpt.wording import messages


def plan_records(reader: Reader | RemoteReader, question: Records, text: str) -> Plan:
    first, *others = question.fields
    types = question.field_types

    def as_values(fields: dict[str, str]) -> Values:
        """`fields` gives the field that each wording stands for."""
        return Values(
            tuple(fields),
            question.absent_threshold,
            question.locale,
            types=tuple(types[field] for field in fields.values()),
            ones=tuple(field in question.single_fields for field in fields.values()),
        )

    def find(values: Values, *, has_several: bool = False) -> Plan:
        if isinstance(reader, RemoteReader):
            return plan_remote_values(reader, values, text)
        return plan_values(reader, values, text, has_several=has_several)

    def complete(found: Any) -> Plan:
        # By their text, the first place of each.
        heads: list[Span] = sorted(
            {s.text: s for s in found.spans[::-1]}.values(), key=attrgetter("start")
        )
        warnings = list(found.warnings)
        if len(heads) > MAX_RECORDS:
            warnings.append(messages.RECORDS_CUT(limit=MAX_RECORDS))
        wordings = {
            head: {reader.format.about(field, first, head.text): field for field in others}
            for head in heads[:MAX_RECORDS]
        }
        plans = [find(as_values(own)) for own in wordings.values()]

        def merge(answers: list[Any]) -> RecordList:
            records = []
            for (head, own), answer in zip(wordings.items(), answers, strict=True):
                record: dict[str, Span | None] = dict.fromkeys(question.fields)
                record[first] = replace(head, field=first)
                for span in sorted(answer.spans, key=lambda s: -abs(s.start - head.start)):
                    if span.text != head.text:  # the nearest place comes last, and stays
                        record[own[span.field]] = replace(span, field=own[span.field])
                records.append(record)
            noted = [*warnings, *(warning for answer in answers for warning in answer.warnings)]
            distinct = list(dict.fromkeys(noted))
            scored = all(answer.scored for answer in (found, *answers))
            return RecordList(records=records, warnings=distinct, scored=scored)

        return Plan.of_all(plans, merge)

    subject = reader.format.subject(first) if types[first] == "text" else first
    return find(as_values({subject: first}), has_several=True).then(complete)
