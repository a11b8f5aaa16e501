"""The wording of files and their jobs."""

from seqgpt.wording.phrase import Phrase

FILE = Phrase("File")
UPLOAD = Phrase(
    "A table (CSV, Excel, JSON, Parquet), or documents (docx, PDF, scans, zip). Up to {size} MB "
    "and {rows} rows"
)
SHEET = Phrase("Sheet")
HEADER_ROW = Phrase("Header row (0: none)")
TEXT_COLUMN = Phrase("Text column")
KNOWN_COLUMN = Phrase("Known answers")
NO_COLUMN = Phrase("Not in this file")
TAB = Phrase("Tab")
READING = Phrase("Does it look wrong?")
ENCODING = Phrase("Encoding")
SEPARATOR = Phrase("Separator")
QUOTES = Phrase("Quotes")
STANDARD = Phrase("Standard")
BACKSLASH = Phrase("After a backslash")
NO_QUOTES = Phrase("None: just characters")
FIRST_ROW = Phrase("First row of data")
LAST_ROW = Phrase("Last row of data")
TOTALS_LEFT_OUT = Phrase(
    "Row {row} looks like totals, so it and any rows below it are left out: “{cells}”"
)
ROWS_LEFT_OUT = Phrase("The rows below row {row} are left out, beginning with: “{cells}”")
KEEP_ALL_ROWS = Phrase("Include them")
ROWS_UNDER = Phrase("The rows are those of the list “{key}”. The rest of the JSON is not read.")
GUESS = Phrase("Guess")
ROW = Phrase("Row")
TRANSLATION = Phrase("Translation")
START = Phrase("Run the whole file")
ESTIMATE = Phrase("The whole file ({distinct} different texts) will take about {estimate}.")
NO_JOBS = Phrase("Files that you run appear here. They go on when you close the page.")
JOB_GOES_ON = Phrase("The job keeps its answers so far, and will go on by itself.")
JOB_HELD = Phrase("Waits for the model")
JOB_RUNNING = Phrase("Running")
JOB_PAUSED = Phrase("Paused")
JOB_DONE = Phrase("Done")
JOB_CANCELLED = Phrase("Cancelled")
ROWS_DONE = Phrase("{done} of {rows} rows")
PAGES_READ = Phrase("Reading scans: {done} of {pages} pages")
TIME_LEFT = Phrase("{left} left")
READING_SOME_SCANS = Phrase("Reading a few of the scans, to try your questions on…")
SCANS_TO_READ = Phrase("Scanned pages: {count}. They are read first when the file is run.")
DOCUMENTS_INCOMPLETE = Phrase("Documents that were not read in full: {count}.")
LEFT_OUT_AFTER = Phrase("The rows after row {row}, such as totals, were left out.")
FIRST_ROWS = Phrase("The first {count} rows")
READING_DOCUMENT = Phrase("Reading the document. A scanned page takes some seconds.")
SEE_NOTES = Phrase("Check and the download's column of notes say what is missing.")
RATE = Phrase("{rate} a second · {left} left")
PAUSE = Phrase("Pause")
RESUME = Phrase("Resume")
RETRY_ROW = Phrase("Run 1 failed row again")
RETRY_ROWS = Phrase("Run {count} failed rows again")
ROWS_FAILED = Phrase("Rows that failed: {count}. The column of notes in the download says why.")
CANCEL_JOB = Phrase("Cancel", context="cancel job")
DELETE = Phrase("Delete")
CONFIRM_CANCEL = Phrase("Stop this job for good? The rows done so far can still be downloaded.")
CONFIRM_DELETE = Phrase(
    "Delete this job, its answers and its file? It can be restored for a while."
)
DOWNLOAD = Phrase("Download")
DOWNLOAD_PART = Phrase("Download so far")
OPEN_FOLDER = Phrase("Choose a folder of documents")
RUN_IN_PROJECT = Phrase("Run it with the project's questions")
ITS_FILES = Phrase("Files")
NO_FILE_YET = Phrase("No file has been run in this project yet.")
CHECK_WHEN_DONE = Phrase(
    "Its rows can be checked here once it is done. You may close the page meanwhile."
)
JOB_WAITING = Phrase("Waits for examples")
WILL_LEARN = Phrase(
    "Run it all the same: once you have checked some rows, it learns these fields from them."
)
