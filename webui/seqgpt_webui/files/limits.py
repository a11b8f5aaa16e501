"""What one file may hold."""

MAX_FILE_BYTES = 200 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_LINE_CHARS = 4_000_000
MAX_UNPACKED_BYTES = 2**30
# A workbook's sheet is held in memory as a rectangle, empty cells included.
MAX_SHEET_CELLS = 20_000_000
