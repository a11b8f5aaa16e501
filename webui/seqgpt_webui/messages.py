"""The titles of long work, and what ends it."""

from seqgpt.wording.phrase import Phrase, give_codes

JOB = Phrase("A file job")
PREPARING = Phrase("Preparing texts")
READING = Phrase("Reading a file")
SCANNING = Phrase("Reading scanned pages: {done} of {count}")
WRITING = Phrase("Writing a download")
WRITING_ANSWERS = Phrase("Scoring the rows again")
COUNTING = Phrase("Counting answers")
ENCODING = Phrase("Encoding texts: {done} of {count}")
SCORING = Phrase("Testing the model on examples: {done} of {count}")
LEARNING = Phrase("Learning from {count} examples")
GROUPING = Phrase("Grouping {count} texts")
NEEDS_TOO_MUCH = Phrase(
    "That needs more than the {size} GB of memory that one file may take. Split the file, or "
    "save it as CSV."
)

give_codes("work", globals())
