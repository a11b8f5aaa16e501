"""The wording of the File page."""

from seqgpt.wording.phrase import Phrase

FILE = Phrase("File", "文件")
UPLOAD = Phrase(
    "A table (CSV, Excel, JSON), or documents (docx, PDF, zip). Up to {size} MB and {rows} rows",
    "表格（CSV、Excel、JSON）或文档（docx、PDF、zip），最大 {size} MB、{rows} 行",
)
SHEET = Phrase("Sheet", "工作表")
HEADER_ROW = Phrase("Header row (0: none)", "表头行（0：无）")
TEXT_COLUMN = Phrase("Text column", "文本列")
KNOWN_COLUMN = Phrase("Known answers", "已知答案列")
NO_COLUMN = Phrase("Not in this file", "文件中没有")
TAB = Phrase("Tab", "制表符")
READING = Phrase("Does it look wrong?", "读取得不对？")
ENCODING = Phrase("Encoding", "编码")
SEPARATOR = Phrase("Separator", "分隔符")
QUOTES = Phrase("Quotes", "引号")
STANDARD = Phrase("Standard", "标准")
BACKSLASH = Phrase("After a backslash", "反斜杠转义")
NO_QUOTES = Phrase("None: just characters", "普通字符")
FIRST_ROW = Phrase("First row of data", "数据起始行")
GUESS = Phrase("Guess", "自动识别")
PREVIEW = Phrase("{rows} rows. The first of them:", "共 {rows} 行，前几行如下：")
ROW = Phrase("Row", "行")
LABELS_OPTIONAL = Phrase("Labels, to classify", "标签（用于分类）")
FIELDS_OPTIONAL = Phrase("Fields, to extract", "字段（用于抽取）")
TRANSLATION = Phrase("Translation", "翻译")
JOB_STARTED = Phrase("The job has started.", "任务已开始。")
ALREADY_STARTED = Phrase(
    "This file has already been run this way. That job is shown.",
    "这个文件已按相同设置处理过，现显示该任务。",
)
TRY_ROWS = Phrase("Try {count} rows", "试跑 {count} 行")
START = Phrase("Run the whole file", "处理整个文件")
ESTIMATE = Phrase(
    "These {count} took {took}. All {rows} rows ({distinct} different texts) "
    "will take about {estimate}.",
    "这 {count} 行用时 {took}。全部 {rows} 行（{distinct} 条不同的文本）预计需要 {estimate}。",
)
YOUR_JOBS = Phrase("Your jobs", "你的任务")
NO_JOBS = Phrase(
    "Jobs appear here. They go on when you close the page.",
    "任务会显示在这里，关闭页面后仍会继续。",
)
JOB_RUNNING = Phrase("Running", "进行中")
JOB_PAUSED = Phrase("Paused", "已暂停")
JOB_DONE = Phrase("Done", "已完成")
JOB_CANCELLED = Phrase("Cancelled", "已取消")
ROWS_DONE = Phrase("{done} of {rows} rows", "{done} / {rows} 行")
RATE = Phrase("{rate} a second · {left} left", "每秒 {rate} 行 · 还需 {left}")
PAUSE = Phrase("Pause", "暂停")
RESUME = Phrase("Resume", "继续")
RETRY_ROW = Phrase("Run 1 failed row again", "重跑失败的 1 行")
RETRY_ROWS = Phrase("Run {count} failed rows again", "重跑失败的 {count} 行")
ROWS_FAILED = Phrase(
    "Rows that failed: {count}. The column of notes in the download says why.",
    "有 {count} 行失败，原因见下载文件的备注列。",
)
CANCEL_JOB = Phrase("Cancel", "取消任务")
DELETE = Phrase("Delete", "删除")
CONFIRM_CANCEL = Phrase(
    "Stop this job for good? The rows done so far can still be downloaded.",
    "确定终止此任务？已完成的行仍可下载。",
)
CONFIRM_DELETE = Phrase(
    "Delete this job, its answers and its file?", "确定删除此任务及其结果和文件？"
)
DOWNLOAD = Phrase("Download", "下载")
DOWNLOAD_PART = Phrase("Download so far", "下载已完成部分")
