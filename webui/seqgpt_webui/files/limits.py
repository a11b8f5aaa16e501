"""What one file may hold."""

MAX_FILE_BYTES = 200 * 2**20
MAX_ROWS = 1_000_000
# With a title and a header above them.
MAX_LINES = MAX_ROWS + 1_000
MAX_COLUMNS = 2_000
MAX_LINE_CHARS = 4_000_000
MAX_UNPACKED_BYTES = 2**30
# A workbook's sheet is held in memory as a rectangle, empty cells included.
MAX_SHEET_CELLS = 20_000_000
# Its cells can share one text, so a small workbook can stand for a great deal of it.
MAX_SHEET_CHARS = 400_000_000

MAX_DOCUMENTS = 5_000
MAX_DOCUMENT_BYTES = 50 * 2**20
MAX_DOCX_UNPACKED_BYTES = 200 * 2**20
MAX_PAGES = 5_000
MAX_DOCUMENT_CHARS = 200_000
MAX_PIXELS = 120_000_000
# Of all the documents together: scanned pages, and the size of the files that have them.
MAX_SCANS = 20_000
MAX_SCANS_BYTES = 2**30
# What reading may take: memory and time for one file, and time for all.
PARSER_BYTES = 2**30
PARSER_S = 60
ALL_DOCUMENTS_S = 1_800
# For one scanned page. It is long because reading scans gives way to all other work.
SCAN_S = 900
