"""What projects, learning and themes say."""

from seqgpt.wording.phrase import Phrase, give_codes

NO_SUCH_PROJECT = Phrase("There is no such project of yours.", "没有找到属于你的这个项目。")
NAME_IT = Phrase(
    "Give the project a name of up to {limit} characters.",
    "请为项目起个名字，最多 {limit} 个字符。",
)
BAD_LINK = Phrase(
    "This link does not open a project. It may have been revoked.",
    "此链接无法打开项目，可能已被撤销。",
)
NEWER_PROJECT = Phrase(
    "This project is of version {version}, which only a newer release reads.",
    "此项目的版本为 {version}，需要更新的版本才能读取。",
)
NOT_A_PROJECT = Phrase("This cannot be read as a project: {cause}", "无法作为项目读取：{cause}")
TOO_MANY_EXAMPLES = Phrase(
    "A project holds at most {count} examples and {size} MB of them. Delete some first.",
    "一个项目最多保存 {count} 条示例、共 {size} MB。请先删除一些。",
)
IN_EXAMPLE = Phrase("Example {number}: {reason}", "第 {number} 条示例：{reason}")
IN_ROW = Phrase("Row {number}: {reason}", "第 {number} 行：{reason}")
NO_SUCH_QUESTION = Phrase(
    "There is no question “{name}” that a person can answer.", "没有可供人工回答的问题“{name}”。"
)
NO_SUCH_EXAMPLE = Phrase("The project has no such example.", "项目中没有这条示例。")
NO_ANSWER_COLUMN = Phrase(
    "No column has known answers. Name one after a question or field ({names}), or choose it as "
    "the known answers.",
    "没有找到已知答案列。请用问题或字段的名称（{names}）命名该列，或把它选为已知答案列。",
)
ANSWERED_ELSEWHERE = Phrase(
    "Somebody has answered “{text}” in the meantime, so nothing was stored. Look at it again.",
    "“{text}”已被他人作答，因此本次没有保存。请重新查看。",
)
CHANGED_ELSEWHERE = Phrase(
    "The project's questions were changed elsewhere, so nothing was stored. Choose it again.",
    "项目的问题已在别处被修改，因此本次没有保存。请重新选择该项目。",
)
HAS_ITS_QUESTIONS = Phrase(
    "A project has its own questions, so give no labels, fields or codebook with it.",
    "项目已有自己的问题，请不要同时给出标签、字段或编码表。",
)
IN_A_PROJECT = Phrase("This job is in a project already.", "此任务已属于某个项目。")
NOT_IN_A_PROJECT = Phrase("Start a project from this job first.", "请先用此任务创建项目。")
RUN_AGAIN = Phrase(
    "The project's labels have changed since this job. Run it again, which keeps every correction.",
    "项目的标签在此任务之后已有改动。请重新运行，所有复核结果都会保留。",
)
ANSWERED_IN_PROJECT = Phrase(
    "Since this job ran, the project has got this answer: {answer}. It counts here once it is "
    "confirmed, or the job is run again.",
    "任务运行之后，项目中已有此答案：{answer}。确认或重新运行后，才会计入此任务。",
)
TEACHES = Phrase(
    "Unsure, and like other rows that nobody has checked.", "把握不大，且与其他未复核的行相似。"
)
TOO_FEW_TEXTS = Phrase(
    "There are too few different texts to find themes in: {count}, and it takes {least}.",
    "不同的文本太少，无法归纳主题：只有 {count} 条，至少需要 {least} 条。",
)
ALL_ALIKE = Phrase(
    "These texts are too alike to be divided into themes.", "这些文本过于相似，无法划分主题。"
)
THEMES_GONE = Phrase(
    "These themes are no longer kept. Suggest them again.", "这些主题已过期，请重新生成。"
)
SAMPLED = Phrase(
    "From a random {count} of the {total} different texts.",
    "依据 {total} 条不同文本中随机抽取的 {count} 条。",
)
ROSE = Phrase(
    "“{label}” rose from {before} to {after}, from {group} on.",
    "自 {group} 起，“{label}”从 {before} 升至 {after}。",
)
FELL = Phrase(
    "“{label}” fell from {before} to {after}, from {group} on.",
    "自 {group} 起，“{label}”从 {before} 降至 {after}。",
)
STANDS_OUT = Phrase(
    "“{label}” has {after} in {group}, against {before} elsewhere.",
    "“{label}”在 {group} 中占 {after}，在其余各组中占 {before}。",
)
SAME_THEME_NAME = Phrase(
    "Two themes have the same name. Rename one, or merge them.", "有两个主题同名，请改名或合并。"
)
ALIKE = Phrase(
    "“{first}” and “{second}” mean nearly the same. Merge them, or define how they differ.",
    "“{first}”和“{second}”的意思几乎相同。请合并，或在定义中写明区别。",
)
ALL_ROWS = Phrase("All rows", "全部")
NO_GROUP = Phrase("(empty or unreadable)", "（空白或无法识别）")
OTHER_GROUPS = Phrase("(all others)", "（其他）")
SHARE = Phrase("Share", "占比")
CORRECTED = Phrase("Corrected share", "校正后的占比")
LOW, HIGH = Phrase("From (95%)", "下限（95%）"), Phrase("To (95%)", "上限（95%）")

give_codes("project", globals())
