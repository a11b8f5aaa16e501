"""What jobs say, on the page and in the files that they write."""

from seqgpt.wording.phrase import Phrase, give_codes

NO_SUCH_JOB = Phrase("There is no such job of yours.", "没有找到属于你的这个任务。")
NO_SUCH_ROW = Phrase(
    "The job has no answered row {row}. Rows are numbered as in the file, header included.",
    "任务中没有已处理的第 {row} 行。行号与文件一致，含表头。",
)
CANNOT_CHANGE = Phrase("The job has ended, so that cannot be done.", "任务已结束，无法执行此操作。")
ROW_CHANGED = Phrase(
    "Row {row} was changed elsewhere after it was shown here, so nothing was stored.",
    "第 {row} 行在显示之后已在别处被修改，因此本次没有保存。",
)
UPLOAD_FIRST = Phrase("Upload a file first.", "请先上传文件。")
UPLOAD_GONE = Phrase(
    "The uploaded file is no longer kept. Upload it again.", "上传的文件已过期，请重新上传。"
)
DISK_FULL = Phrase(
    "The disk is full or cannot be written to ({cause}). Nothing is lost: make room and go on.",
    "磁盘已满或无法写入（{cause}）。数据没有丢失，腾出空间后即可继续。",
)
SERVICE_FULL = Phrase(
    "With this the service would pass its quota of {limit} ({used} in use). Delete some jobs, or "
    "ask the admin to raise --disk-quota-gb.",
    "这会超出服务的 {limit} 磁盘配额（已用 {used}）。"
    "请删除一些任务，或请管理员调高 --disk-quota-gb。",
)
VISITOR_FULL = Phrase(
    "With this you would pass your quota of {limit} ({used} in use). Delete some of your jobs, or "
    "ask the admin to raise --visitor-quota-gb.",
    "这会超出你的 {limit} 配额（已用 {used}）。请删除一些任务，或请管理员调高 --visitor-quota-gb。",
)
CANCELLED_BY_ADMIN = Phrase("An admin has cancelled this job.", "管理员取消了此任务。")
PAUSED_BY_ADMIN = Phrase(
    "An admin has paused this job. Nothing is lost, and it can be resumed.",
    "管理员暂停了此任务。数据没有丢失，可以继续。",
)
OTHER_MODEL = Phrase(
    "This job began with {model}, and the service now runs {current}. Start the service with the "
    "first and resume, or start a new job.",
    "此任务开始时使用 {model}，而服务现在运行的是 {current}。请换回原模型后继续，或新建任务。",
)
KILLS_THE_WORKER = Phrase(
    "The model's process died {count} times on this text.",
    "模型进程在处理这条文本时崩溃了 {count} 次。",
)
QUESTIONS_KILL_THE_WORKER = Phrase(
    "The model's process died {count} times on this job's questions, whatever the text. "
    "The worker's log has the details. Run the file with other wording, or resume to try again.",
    "无论文本是什么，模型进程在处理此任务的问题时已崩溃 {count} 次，详情见模型进程的日志。"
    "请修改措辞后重新处理文件，或继续任务再试。",
)
KEEPS_FAILING = Phrase(
    "This text failed {count} times, while other texts were answered. The last time: {reason}",
    "这条文本失败了 {count} 次，而其他文本正常。最后一次：{reason}",
)
RETRY_AFTER_END = Phrase(
    "Failed rows can be run again once the job has ended.", "任务结束后才能重跑失败的行。"
)
DAMAGED = Phrase(
    "What is stored in {name} is damaged ({cause}). It is kept as it is, and can be deleted.",
    "{name} 中保存的数据已损坏（{cause}）。已原样保留，也可以删除。",
)
SEARCH_TOO_LONG = Phrase("A search has up to {limit} characters.", "搜索内容最多 {limit} 个字符。")
DAY_OR_MONTH = Phrase(
    "These dates can be read with the day, the month or the year first. Choose the order, which "
    "in the API is day_first or year_first.",
    "这些日期可按日、月或年在前来理解，请选择顺序（API 中用 day_first 或 year_first）。",
)
NEWER_FORMAT = Phrase("{path} is from a newer release.", "{path} 来自更新的版本。")
WRONG_FORMAT = Phrase("The output can be: {names}", "可导出的格式：{names}")

NOT_PROCESSED = Phrase("Not processed yet.", "尚未处理。")
CELL_CUT = Phrase(
    "A cell of this row was cut to the 32,767 characters that xlsx allows. The CSV has all of it.",
    "本行有单元格超过 xlsx 的 32,767 字符上限而被截断，完整内容请下载 CSV。",
)
SUMMARY = Phrase("SeqGPT summary", "SeqGPT 汇总")
SUMMARY_FILE = Phrase("File", "文件")
SUMMARY_COLUMN = Phrase("Text column", "文本列")
SUMMARY_MODEL = Phrase("Model", "模型")
SUMMARY_ROWS = Phrase("Rows", "行数")
SUMMARY_DONE = Phrase("Rows processed", "已处理行数")
SUMMARY_ADDED = Phrase("Columns added", "新增的列")
SUMMARY_LABEL = Phrase("Label", "标签")
SUMMARY_NONE = Phrase("(no label)", "（无标签）")
SUMMARY_FIELD = Phrase("Field", "字段")
SUMMARY_VALUE = Phrase("Commonest values", "最常见的值")

give_codes("job", globals())
