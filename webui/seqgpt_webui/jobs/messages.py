"""What jobs say, on the page and in the files that they write."""

from seqgpt.wording.phrase import Phrase, give_codes

CANNOT_CHANGE = Phrase("The job has ended, so that cannot be done.")
UPLOAD_FIRST = Phrase("Upload a file first.")
UPLOAD_GONE = Phrase("The uploaded file is no longer kept. Upload it again.")
SERVICE_FULL = Phrase(
    "With this the service would pass its quota of {limit} ({used} in use). Delete some jobs "
    "for good, or ask the admin to raise --disk-quota-gb."
)
VISITOR_FULL = Phrase(
    "With this you would pass your quota of {limit} ({used} in use). Delete some of your jobs, "
    "or ask the admin to raise --visitor-quota-gb."
)
WRONG_FORMAT = Phrase("The output can be: {names}")

NOT_PROCESSED = Phrase("Not processed yet.")
LEFT_OUT = Phrase("Left out: it is below the last row of data.")
CELL_CUT = Phrase(
    "A cell of this row was cut to the 32,767 characters that xlsx allows. The CSV has all of it."
)
CELLS_CUT = Phrase("Some cells were cut to the 32,767 characters that xlsx allows.")
SUMMARY = Phrase("SeqGPT summary")
SUMMARY_FILE = Phrase("File")
SUMMARY_COLUMN = Phrase("Text column")
SUMMARY_MODEL = Phrase("Model")
SUMMARY_ROWS = Phrase("Rows")
SUMMARY_DONE = Phrase("Rows processed")
SUMMARY_LEFT_OUT = Phrase("Left out: the rows below row")
SUMMARY_ADDED = Phrase("Columns added")

give_codes("job", globals())
