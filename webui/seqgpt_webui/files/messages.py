"""What can be wrong with a file."""

from seqgpt.wording.phrase import Phrase, give_codes

FILE_TOO_LARGE = Phrase(
    "The file is larger than {limit} MB. Split it up.", "文件超过 {limit} MB，请拆分。"
)
TOO_MANY_ROWS = Phrase(
    "The file has more than {limit} rows. Split it up.", "文件超过 {limit} 行，请拆分。"
)
TOO_MANY_COLUMNS = Phrase("The file has more than {limit} columns.", "文件超过 {limit} 列。")
LINE_TOO_LONG = Phrase(
    "Line {line} is longer than {limit} characters.", "第 {line} 行超过 {limit} 个字符。"
)
UNPACKS_TOO_LARGE = Phrase(
    "The workbook unpacks to more than {limit} MB. Save the sheet as CSV.",
    "工作簿解压后超过 {limit} MB。请将工作表另存为 CSV。",
)
TOO_MANY_CELLS = Phrase(
    "The sheet “{sheet}” spans more than {limit} cells. Delete stray cells, or save it as CSV.",
    "工作表“{sheet}”的范围超过 {limit} 个单元格。请删除多余的单元格，或另存为 CSV。",
)
NO_ROWS = Phrase("The file has no rows of data.", "文件中没有数据行。")
EMPTY_SHEET = Phrase("The sheet “{sheet}” has no rows of data.", "工作表“{sheet}”中没有数据行。")
NOT_A_TABLE = Phrase(
    "This is not a CSV, TSV, xlsx, xls, JSON Lines or text file. Save it as one of those.",
    "这不是 CSV、TSV、xlsx、xls、JSON Lines 或文本文件。请另存为其中一种格式。",
)
WEB_PAGE = Phrase(
    "This file holds a web page or XML, whatever its name. Open it in Excel and save it as xlsx.",
    "这个文件实际是网页或 XML。请用 Excel 打开后另存为 xlsx。",
)
BAD_WORKBOOK = Phrase(
    "The workbook is damaged or protected by a password ({cause}). Open it and save it again.",
    "工作簿已损坏或设有密码（{cause}）。请打开后重新保存。",
)
UNKNOWN_ENCODING = Phrase(
    "The file's encoding is not clear. Choose it (--encoding), or save the file as UTF-8.",
    "无法确定文件的编码。请指定编码（--encoding），或将文件另存为 UTF-8。",
)
NO_SUCH_ENCODING = Phrase("There is no text encoding named {name}.", "没有名为 {name} 的文本编码。")
BAD_BYTES = Phrase(
    "Line {line} is not valid {encoding}. The file is damaged, or mixes encodings. "
    "Choose the encoding (--encoding), or save the file as UTF-8.",
    "第 {line} 行不是有效的 {encoding}。文件可能已损坏，或混用了多种编码。"
    "请指定编码（--encoding），或将文件另存为 UTF-8。",
)
BAD_SEPARATOR = Phrase(
    "The separator must be one character, other than a quote, or the word tab.",
    "分隔符必须是引号以外的单个字符，或 tab。",
)
BAD_QUOTES = Phrase(
    "The row that begins on line {line} has a quote that is not closed properly.",
    "从第 {line} 行开始的记录中有未正确闭合的引号。",
)
EXTRA_CELLS = Phrase(
    "Row {row} has {count} cells, but the table has {width} columns. A text that holds the "
    "separator must be in quotes. If it is not that, check the header row and the separator.",
    "第 {row} 行有 {count} 个单元格，而表格只有 {width} 列。含分隔符的文本需要加引号；"
    "否则请检查表头行和分隔符。",
)
BAD_JSON = Phrase(
    "Line {line} is not a JSON object. JSON Lines has one whole object on each line.",
    "第 {line} 行不是 JSON 对象。JSON Lines 要求每行一个完整的对象。",
)
NO_SUCH_SHEET = Phrase(
    "There is no sheet “{sheet}”. The sheets are: {names}",
    "没有名为“{sheet}”的工作表。现有：{names}",
)
NO_SUCH_HEADER = Phrase(
    "Row {row} cannot be the header: it is blank, or past row {limit}.",
    "第 {row} 行不能作为表头：它是空行，或在第 {limit} 行之后。",
)
NO_SUCH_COLUMN = Phrase(
    "There is no column “{column}”. The columns are: {names}",
    "没有名为“{column}”的列。现有：{names}",
)
COLUMN_TWICE = Phrase(
    "Several columns are called “{column}”. Choose one of: {names}",
    "有多个名为“{column}”的列，请选择其中一个：{names}",
)

give_codes("file", globals())
