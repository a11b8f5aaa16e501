"""What can be wrong with a file."""

from seqgpt.wording.phrase import Phrase, give_codes

FILE_TOO_LARGE = Phrase(
    "The file is larger than {limit} MB. Split it up.", "文件超过 {limit} MB，请拆分。"
)
TOO_MANY_ROWS = Phrase(
    "The file has more than {limit} rows. Split it up.", "文件超过 {limit} 行，请拆分。"
)
TOO_MUCH_TEXT = Phrase(
    "The cells hold more than the limit of {limit} characters. Split the file.",
    "单元格中的文字超过了 {limit} 个字符的上限，请拆分文件。",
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
    "This is not a CSV, TSV, workbook, JSON, text, docx or PDF file, or its name says otherwise.",
    "这不是 CSV、TSV、工作簿、JSON、文本、docx 或 PDF 文件，或其扩展名不符。",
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
    "The row that begins on line {line} has a quote that is not closed properly. If quotes are "
    "just characters in this file, set Quotes to none (--quotes none).",
    "从第 {line} 行开始的记录中有未正确闭合的引号。"
    "如果此文件中的引号只是普通字符，请将“引号”设为“普通字符”（--quotes none）。",
)
QUOTES_HOLD_ROWS = Phrase(
    "A quote that opens on line {line} holds lines that look like rows. If they are one text, set "
    "Quotes to standard (--quotes standard). If they are rows, set it to none.",
    "第 {line} 行开始的引号内含有像是多条记录的内容。如果它们是同一段文本，请将“引号”设为“标准”"
    "（--quotes standard）；如果是多条记录，请设为“普通字符”。",
)
BAD_QUOTES_OPTION = Phrase(
    "Quotes can be standard, backslash or none.", "引号可以是 standard、backslash 或 none。"
)
BAD_JSON_ARRAY = Phrase(
    "The JSON array cannot be read after line {line}.", "JSON 数组在第 {line} 行之后无法读取。"
)
BAD_FIRST_ROW = Phrase(
    "The data cannot begin in row {row}, which is not below the header.",
    "数据不能从第 {row} 行开始：它不在表头之下。",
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

# Documents
NOT_A_DOCUMENT = Phrase(
    "This is no docx, PDF, txt or md file.", "这不是 docx、PDF、txt 或 md 文件。"
)
NO_DOCUMENTS = Phrase(
    "There is no docx, PDF, txt or md file in this. Give a table by itself.",
    "其中没有 docx、PDF、txt 或 md 文件。表格请单独上传。",
)
SCANNED = Phrase(
    "The document has no text, only pictures at most. If it is a scan, run OCR on it first.",
    "文档中没有文字，可能只有图片。如果是扫描件，请先做文字识别。",
)
PAGES_WITHOUT_TEXT = Phrase(
    "These pages have no text, and may be scans: {pages}.",
    "这些页没有文字，可能是扫描件：{pages}。",
)
PROTECTED = Phrase(
    "The document is protected by a password. Save a copy without one.",
    "文档设有密码，请另存一份不带密码的副本。",
)
DAMAGED = Phrase(
    "The file is damaged ({cause}). Open it and save it again.",
    "文件已损坏（{cause}），请打开后重新保存。",
)
TOO_MANY_PAGES = Phrase(
    "The document has {count} pages and the limit is {limit}.",
    "文档有 {count} 页，上限为 {limit} 页。",
)
DOCUMENT_TOO_LONG = Phrase(
    "The document has more than {limit} characters. Split it up.",
    "文档超过 {limit} 个字符，请拆分。",
)
DOCUMENT_UNPACKS = Phrase(
    "The file unpacks to more than {limit} MB.", "文件解压后超过 {limit} MB。"
)
TOO_MANY_DOCUMENTS = Phrase("There are more than {limit} documents.", "文档超过 {limit} 个。")
DOCUMENTS_TOO_MUCH = Phrase(
    "The documents take over {minutes} minutes to read or hold over {size} MB of text. Give fewer.",
    "读取这些文档超过 {minutes} 分钟，或文本超过 {size} MB。请分批处理。",
)
PARSER_LATE = Phrase(
    "Reading the file took more than {seconds} seconds.", "读取文件超过了 {seconds} 秒。"
)
PARSER_DIED = Phrase(
    "The file could not be read: it is damaged, or needs too much memory.",
    "无法读取文件：它已损坏，或需要的内存过多。",
)

give_codes("file", globals())
