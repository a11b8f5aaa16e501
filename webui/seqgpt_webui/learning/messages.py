"""What learning says."""

from seqgpt.wording.phrase import Phrase, give_codes

NOTHING_TO_LEARN = Phrase("Only labels and values can be learnt.")
TOO_FEW_CORRECTIONS = Phrase(
    "Check at least {count} rows first, so that there is something to learn from."
)
RUN_AGAIN = Phrase(
    "The project's questions are no longer this job's. Run it again, which keeps every correction."
)
LEARNED = Phrase(
    "It helps: on the {count} checked rows, each held out in turn, accuracy goes from {before} "
    "to {after}. {changed} other rows got a new answer."
)
NOT_LEARNED = Phrase(
    "It does not clearly help: on the {count} checked rows, each held out in turn, accuracy "
    "goes from {before} to {after}, which chance could explain. The model's answers stand."
)
ALIKE = Phrase(
    "“{first}” and “{second}” mean nearly the same. Merge them, or define how they differ."
)

give_codes("learning", globals())
