"""What saving an edited codebook would do to the answers that a project has."""

from dataclasses import dataclass

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Records, Values
from seqgpt_webui.pages.draft import Draft
from seqgpt_webui.store.answer_data import answerable
from seqgpt_webui.store.project import ProjectState
from seqgpt_webui.workspace.projects import Rename


@dataclass(frozen=True)
class Changes:
    renames: list[Rename]
    # Those of them whose new name another label has, or had before it was retired.
    merges: list[Rename]
    # The questions, fields and labels whose checked answers would be set aside.
    dropped: list[str]


def changes_to(state: ProjectState, draft: Draft, new: Codebook) -> Changes:
    old = state.settings.codebook
    renames = _renames(old, draft, new)
    given_up, merges, taken = {(r.question, r.old) for r in renames}, [], set()
    for rename in renames:
        name = (rename.question, rename.new)
        is_there = rename.new in state.labels.names(rename.question) and name not in given_up
        if is_there or name in taken:
            merges.append(rename)
        taken.add(name)
    dropped, questions = list[str](), {question.name: question for question in new.questions}
    for before in answerable(old):
        after = questions.get(before.name)
        if after is None or after.kind != before.kind:
            dropped.append(before.name)
        elif isinstance(before, Choice) and isinstance(after, Choice):
            gone = (label for label in before.outcomes if label not in after.outcomes)
            dropped += (label for label in gone if (before.name, label) not in given_up)
        elif isinstance(before, Values | Records) and isinstance(after, Values | Records):
            dropped += (field for field in before.fields if field not in after.fields)
    return Changes(renames, merges, dropped)


def _renames(old: Codebook, draft: Draft, new: Codebook) -> list[Rename]:
    """The rows of the table whose names have been edited, and likewise the label for no fit."""
    before = {q.name: q for q in old.questions if type(q) is Choice}
    after = {q.name: q for q in new.questions if type(q) is Choice}
    renames = []
    for key, name in draft.names().items():
        if name not in before or name not in after:
            continue
        pairs = [(row.was, row.name.strip()) for row in draft.questions[key].entries.values()]
        if before[name].none not in after[name].outcomes:
            pairs.append((before[name].none, after[name].none))
        renames += [
            Rename(name, was, now)
            for was, now in pairs
            if was != now and was in before[name].outcomes and now in after[name].outcomes
        ]
    return renames
