"""What a report says."""

from seqgpt.wording.phrase import Phrase, give_codes

NOTHING_YET = Phrase("No row has been answered yet, so there is nothing to report.")
TITLE = Phrase("Findings: {name}")
SUBTITLE = Phrase("{rows} rows · {day}")

MAIN_FINDINGS = Phrase("Main findings")
LABELS = Phrase("What the texts say")
VALUES = Phrase("Commonest values of {field}")
VALUE = Phrase("Value")
BY = Phrase("By {by}")
BY_MONTH = Phrase("By month ({by})")
BY_WEEK = Phrase("By week ({by})")
COMPLAINTS = Phrase("{heading}: negative mentions only")
FILE = Phrase("file")
AND_NUMBER = Phrase("What goes with a higher or lower mean of {by}")
QUOTES = Phrase("In their own words")
ROW = Phrase("row {row}")
ROW_OF = Phrase("{file}, row {row}")
CHECKED_ROW = Phrase("{row}, checked")

COMMONEST = Phrase("“{label}” is the commonest, in {rows} of {base} rows ({share}).")
TIED = Phrase("“{label}” is among the commonest, in {rows} of {base} rows ({share}).")
NEXT = Phrase("Next: {labels}.")
UNFITTED = Phrase("Rows that fit no label, and are called “{label}”: {rows}.")
CORRECTED_FIRST = Phrase("Corrected by the random sample, “{label}” comes first, with {share}.")
NOTED = Phrase("Many rows have this note: {note}")
NO_LABELS = Phrase("No row has a label.")
LIKED = Phrase("“{label}” is mostly spoken well of: {rows} of its {base} rows are positive.")
DISLIKED = Phrase("“{label}” is mostly spoken ill of: {rows} of its {base} rows are negative.")
MOST_CRITICISED = Phrase(
    "“{label}” draws the most complaints: {rows} of its {base} rows are negative."
)
SOME_FELT = Phrase("Sentiments are of the files that were asked for them.")
HIGHER = Phrase("“{label}” goes with a higher mean of {by}: {having} with it, {lacking} without.")
LOWER = Phrase("“{label}” goes with a lower mean of {by}: {having} with it, {lacking} without.")
NO_DIFFERENCE = Phrase("By {by}, the answers differ no more than chance would explain.")
HAS_VALUES = Phrase("{rows} of {base} rows have a value of {field}.")
HAS_RECORDS = Phrase("{rows} of {base} rows have records.")
DATES_UNCLEAR = Phrase(
    "The dates in {by} are left out, since their order of day, month and year is unclear. Choose "
    "it under Findings."
)
NO_DATE = Phrase("Rows with no readable date: {count}.")

METHOD = Phrase("How it was made")
READ_BY = Phrase("The texts were read by the model {models}.")
READ_BY_NONE = Phrase("No model was asked: all answers are people's, or were learnt from theirs.")
FROM_FILES = Phrase("They are the column “{column}” of {files}.")
AND_OTHERS = Phrase("{files} and {count} others")
PARTIAL = Phrase("Only {done} of {rows} rows have been answered. The figures are of those alone.")
FAILED = Phrase("The model gave no answer for {count} rows, which count as having none.")
BLANK = Phrase("{count} rows have no text, and count as having no answer.")
INCOMPLETE = Phrase("Documents that were not read in full: {count}.")
REPEATS = Phrase("{count} rows that more than one file has are counted once.")
OUTDATED = Phrase("Some files were asked other questions than the project has now: {files}.")
ONLY_ALIKE = Phrase("Differences are sought only among files that were asked alike.")
CHECKED = Phrase("People checked {count} rows, and their answers stand in the model's place.")
NONE_CHECKED = Phrase("Nobody has checked any row.")
LEARNED = Phrase("Other rows' answers were improved by learning from people's.")
NOT_MEASURED = Phrase(
    "The accuracy has not been measured, so these counts hold the model's errors, of unknown size."
)
HOW_TO_MEASURE = Phrase("To measure it, check a random sample of {count} rows or more.")
SAMPLED = Phrase(
    "In a random sample of {rows} rows, the machine's answer was wholly right in {right} "
    "({accuracy}; 95% interval {low} to {high})."
)
KNOWN_LABELS = Phrase(
    "Against the known answers of {rows} rows in {file}, the labels were right in {accuracy} "
    "(95% interval {low} to {high})."
)
KNOWN_VALUES = Phrase(
    "Against the known answers of {rows} rows in {file}, the values had an F1 of {accuracy} "
    "(95% interval {low} to {high})."
)
CORRECTED = Phrase(
    "Counts are of the answers as they stand. Corrected shares allow for the errors in the sample."
)
NEUTRAL_IS_RARE = Phrase("Models seldom say neutral, so a mere mention may count as positive.")
CHANCE = Phrase(
    "A difference is named or marked only if it is beyond chance. Were nothing to differ, at most "
    "about one report in 20 would name one in its shares, and likewise in its means. What goes "
    "together need not be cause and effect."
)
FINDABLE = Phrase(
    "Every count can be found in the rows, in the download or under Findings. Quotes are rows that "
    "people checked or that the model was surest of."
)

give_codes("report", globals())
