"""What jobs say, on the page and in the files that they write."""

from seqgpt.phrase import Message

NOTHING_ASKED = Message(
    "Give labels, fields, or both, or a language to translate into.", "请填写标签、字段或目标语言。"
)
NO_SUCH_JOB = Message("There is no such job of yours.", "没有找到属于你的这个任务。")
CANNOT_CHANGE = Message(
    "The job is {state}, so that cannot be done.", "任务状态为 {state}，无法执行此操作。"
)
DISK_FULL = Message(
    "The disk is full or cannot be written to ({cause}). Nothing is lost: make room and go on.",
    "磁盘已满或无法写入（{cause}）。数据没有丢失，腾出空间后即可继续。",
)
OTHER_MODEL = Message(
    "This job began with {model}, and the service now runs {current}. Start the service with the "
    "first and resume, or start a new job.",
    "此任务开始时使用 {model}，而服务现在运行的是 {current}。请换回原模型后继续，或新建任务。",
)
KILLS_THE_WORKER = Message(
    "The model's process died {count} times on this text.",
    "模型进程在处理这条文本时崩溃了 {count} 次。",
)
NEWER_FORMAT = Message("{path} is from a newer release.", "{path} 来自更新的版本。")
NAME_THE_SET = Message(
    "Give the set a name of up to {limit} characters.",
    "请为这组标签起个名字，最多 {limit} 个字符。",
)
WRONG_FORMAT = Message("The output can be: {names}", "可导出的格式：{names}")

NOT_PROCESSED = Message("Not processed yet.", "尚未处理。")
CELL_CUT = Message(
    "A cell of this row was cut to the 32,767 characters that xlsx allows. The CSV has all of it.",
    "本行有单元格超过 xlsx 的 32,767 字符上限而被截断，完整内容请下载 CSV。",
)
SUMMARY = Message("SeqGPT summary", "SeqGPT 汇总")
SUMMARY_FILE = Message("File", "文件")
SUMMARY_COLUMN = Message("Text column", "文本列")
SUMMARY_MODEL = Message("Model", "模型")
SUMMARY_ROWS = Message("Rows", "行数")
SUMMARY_DONE = Message("Rows processed", "已处理行数")
SUMMARY_ADDED = Message("Columns added", "新增的列")
SUMMARY_LABEL = Message("Label", "标签")
SUMMARY_NONE = Message("(none)", "（无）")
SUMMARY_FIELD = Message("Field", "字段")
SUMMARY_VALUE = Message("Commonest values", "最常见的值")
