"""What can be wrong with a file."""

from seqgpt.wording.phrase import Phrase, give_codes

FILE_TOO_LARGE = Phrase("The file is larger than {limit} MB. Split it up.")
TOO_MANY_ROWS = Phrase("The file has more than {limit} rows. Split it up.")
TOO_MUCH_TEXT = Phrase("The cells hold more than the limit of {limit} characters. Split the file.")
TOO_MANY_COLUMNS = Phrase("The file has more than {limit} columns.")
LINE_TOO_LONG = Phrase("Line {line} is longer than {limit} characters.")
UNPACKS_TOO_LARGE = Phrase("The workbook unpacks to more than {limit} MB. Save the sheet as CSV.")
TOO_MANY_CELLS = Phrase(
    "The sheet “{sheet}” spans more than {limit} cells. Delete stray cells, or save it as CSV."
)
NO_ROWS = Phrase("The file has no rows of data.")
EMPTY_SHEET = Phrase("The sheet “{sheet}” has no rows of data.")
NOT_A_TABLE = Phrase(
    "This is not a CSV, TSV, workbook, JSON, text, docx or PDF file, or its name says otherwise."
)
WEB_PAGE = Phrase(
    "This file holds a web page or XML, whatever its name. Open it in Excel and save it as xlsx."
)
BAD_WORKBOOK = Phrase(
    "The workbook is damaged or protected by a password ({cause}). Open it and save it again."
)
UNKNOWN_ENCODING = Phrase(
    "The file's encoding is not clear. Choose it (--encoding), or save the file as UTF-8."
)
NO_SUCH_ENCODING = Phrase("There is no text encoding named {name}.")
BAD_BYTES = Phrase(
    "Line {line} is not valid {encoding}. The file is damaged, or mixes encodings. Choose the "
    "encoding (--encoding), or save the file as UTF-8."
)
BAD_SEPARATOR = Phrase("The separator must be one character, other than a quote, or the word tab.")
BAD_QUOTES = Phrase(
    "The row that begins on line {line} has a quote that is not closed properly. If quotes are "
    "just characters in this file, set Quotes to none (--quotes none)."
)
QUOTES_HOLD_ROWS = Phrase(
    "A quote that opens on line {line} holds lines that look like rows. If they are one text, "
    "set Quotes to standard (--quotes standard). If they are rows, set it to none."
)
BAD_QUOTES_OPTION = Phrase("Quotes can be standard, backslash or none.")
BAD_JSON_ARRAY = Phrase("The JSON cannot be read after line {line}.")
JSON_LISTS = Phrase("The JSON has several lists. Choose the one with the rows (--sheet): {names}")
JSON_NO_LIST = Phrase("The JSON is one object, with no list of rows in it.")
JSON_ROW_OR_LIST = Phrase(
    "The JSON is one object with a text in “{text}” and a list in “{key}”, and either could be "
    "meant. Save just the rows, as a list of objects."
)
JSON_KEYED = Phrase(
    "The JSON is an object of objects, as when rows or columns are stored by their ids. Save it as "
    "a list of objects, one for each row."
)
JSON_COLUMNS = Phrase(
    "The JSON has a list for each column: {names}. Save it as a list of objects, one for each row."
)
JSON_LISTS_IN_LIST = Phrase(
    "The JSON has its rows as lists, with no names for their values. Save it as a list of objects, "
    "one for each row."
)
JSON_ROW_IS_LIST = Phrase(
    "Row {row} of the JSON is a list, with no names for its values. Each row must be an object."
)
BAD_PARQUET = Phrase("The Parquet file is damaged or encrypted ({cause}).")
PARQUET_UNPACKS = Phrase("The Parquet file unpacks to more than {limit} MB. Split it up.")
PARQUET_VALUES = Phrase("The Parquet file has more than {limit} values. Leave out some columns.")
BAD_LAST_ROW = Phrase("The data cannot end in row {row}, since it begins in row {first}.")
BAD_FIRST_ROW = Phrase("The data cannot begin in row {row}, which is not below the header.")
EXTRA_CELLS = Phrase(
    "Row {row} has {count} cells, but the table has {width} columns. A text that holds the "
    "separator must be in quotes. If it is not that, check the header row and the separator."
)
BAD_JSON = Phrase("Line {line} is not a JSON object. JSON Lines has one whole object on each line.")
NO_SUCH_SHEET = Phrase("There is no sheet “{sheet}”. The sheets are: {names}")
NO_SUCH_HEADER = Phrase("Row {row} cannot be the header: it is blank, or past row {limit}.")
NO_SUCH_COLUMN = Phrase("There is no column “{column}”. The columns are: {names}")
COLUMN_TWICE = Phrase("Several columns are called “{column}”. Choose one of: {names}")

give_codes("file", globals())
