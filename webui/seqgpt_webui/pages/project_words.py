"""The wording of projects, themes, charts and rows."""

from seqgpt.wording.phrase import Phrase

# Projects
PROJECT = Phrase("Project", "项目")
NO_PROJECT = Phrase("No project", "不使用项目")
PROJECT_HINT = Phrase(
    "A project keeps these questions and every answer that you check, and learns from them for the "
    "next file.",
    "项目会保存这些问题和你复核过的每个答案，并从中学习，用于下一个文件。",
)
PROJECT_NAME = Phrase("Name", "名称")
SAVE = Phrase("Save as a project", "保存为项目")
SAVED = Phrase("Saved as “{name}”.", "已保存为“{name}”。")
NAME_TAKEN = Phrase(
    "There is already a project called “{name}”. Replace its questions, or choose another name.",
    "已有名为“{name}”的项目。可以替换它的问题，或换一个名字。",
)
REPLACE = Phrase("Replace its questions", "替换它的问题")
OPEN_PROJECT = Phrase("Import a project", "导入项目")
KEEP_IN_PROJECT = Phrase("Keep these answers in a project", "把这些答案保存到项目")
NOT_SAVED = Phrase(
    "These questions are not those of “{name}”. Save them under Project, or choose No project.",
    "这些问题与“{name}”的不同。请在“项目”中保存，或选择“不使用项目”。",
)
QUESTIONS_RELOADED = Phrase(
    "The project's questions were changed elsewhere, and are now shown. Look, and click again.",
    "项目的问题已在别处被修改，现已显示。请查看后再点一次。",
)
PROJECT_SIZE = Phrase("Examples: {examples} · Jobs: {jobs}", "{examples} 条示例 · {jobs} 个任务")
GAIN = Phrase(
    "{question}: learning takes accuracy from {before} to {after}, on {count} examples held out in "
    "turn.",
    "{question}：学习使准确率从 {before} 升至 {after}（在 {count} 条示例上轮流留出验证）。",
)
NO_GAIN = Phrase(
    "{question}: learning does not clearly help ({before} to {after} on {count} examples), so the "
    "model's answers stand.",
    "{question}：学习没有明显帮助（{count} 条示例上从 {before} 变为 {after}），仍使用模型的结果。",
)
NOT_LEARNT_YET = Phrase(
    "The latest changes will be learnt at the next use.", "最近的改动会在下次使用时学习。"
)
TOO_FEW_EXAMPLES = Phrase("Learning begins at {count} examples.", "满 {count} 条示例后开始学习。")
LEARNING_IS_OFF = Phrase(
    "Learning is off. Texts that were checked are still remembered.",
    "学习已关闭，复核过的文本仍会被记住。",
)
LEARN_NOW = Phrase("Learn now", "立即学习")
MAY_SKIP = Phrase(
    "Leave the model out where the learned answer alone is as right",
    "学到的答案同样准确时，不再调用模型",
)
TRY_A_TEXT = Phrase("Paste a text to try", "粘贴一段文本试试")
ADD_KNOWN = Phrase("Add the uploaded file's known answers", "导入已上传文件中的已知答案")
ADDED_KNOWN = Phrase("Known answers added: {count}.", "已导入 {count} 条已知答案。")
LABEL_TO_CHANGE = Phrase("Label", "标签")
NEW_NAME = Phrase("New name, or one to merge into", "新名称，或要并入的标签")
RENAME = Phrase("Rename", "改名")
MAKE_LINK = Phrase("Share by a link", "生成共享链接")
LINK_MADE = Phrase(
    "Whoever opens this link can do all that you can in the project. It is shown only now. Keep it "
    "too: it is your way in from another computer.",
    "打开此链接的人在项目中拥有与你相同的权限。链接只显示这一次，请自己也保存一份，以便在其他电脑上使用。",
)
REVOKE = Phrase("Revoke the link (people: {count})", "撤销链接（{count} 人）")
EXPORT = Phrase("Export", "导出")
CONFIRM_FORGET = Phrase(
    "Delete this project, with its examples and its jobs?", "确定删除此项目及其示例和任务？"
)
RUN_AGAIN = Phrase("Run again with the project's questions", "用项目当前的问题重新运行")
WITHOUT_MODEL = Phrase(
    "Without the model: {remembered} rows that a person had answered, {skipped} by learning alone.",
    "未调用模型：{remembered} 行已有人工答案，{skipped} 行仅凭学习得出。",
)
SOURCE_MODEL = Phrase("model", "模型")
SOURCE_LEARNED = Phrase("learned", "学习")
SOURCE_PERSON = Phrase("person", "人工")

# Themes
SUGGEST_THEMES = Phrase("No labels yet? Suggest themes", "还没有标签？推荐主题")
THEMES_FOR_ROWS = Phrase("Suggest themes for these rows", "为这些行推荐主题")
THEME_NAME = Phrase("Theme's name", "主题名称")
THEME_SIZE = Phrase("{count} texts", "{count} 条")
FEWER, MORE = Phrase("Fewer", "更少"), Phrase("More", "更多")
SPLIT, DROP = Phrase("Split", "拆分"), Phrase("Drop", "去掉")
MERGE = Phrase("Merge the ticked", "合并勾选的主题")
TICK_TWO = Phrase("Tick two or more themes first.", "请先勾选至少两个主题。")
USE_THEMES = Phrase("Use as labels", "用作标签")
THEMES_USED = Phrase(
    "The themes are now labels with definitions. Try them, or run the whole file.",
    "主题已成为带定义的标签。可以试跑，或处理整个文件。",
)

# Charts
TO_CHART = Phrase("Chart and rows", "图表和明细")
SPLIT_BY = Phrase("Split by", "分组依据")
NOTHING_SPLIT = Phrase("Nothing", "不分组")
BY_JOB = Phrase("Job", "任务")
GROUP_AS = Phrase("Group as", "分组方式")
BY_VALUE, BY_MONTH, BY_WEEK = (
    Phrase("Values", "按值"),
    Phrase("Months", "按月"),
    Phrase("Weeks", "按周"),
)
DAY_FIRST = Phrase("3 April 2005", "2005 年 4 月 3 日")
MONTH_FIRST = Phrase("March 4, 2005", "2005 年 3 月 4 日")
YEAR_FIRST = Phrase("2003 April 5", "2003 年 4 月 5 日")
SHOWN_ROWS = Phrase("Rows of", "范围")
OF_JOB = Phrase("This job", "当前任务")
OF_PROJECT = Phrase("The whole project", "整个项目")
OF_EXAMPLES = Phrase("The project's examples", "项目的示例")
SAVE_PICTURE = Phrase("Save as a picture", "保存为图片")
AS_TABLE = Phrase("The figures", "具体数字")
DATE_ORDER = Phrase("Order of 03/04/05", "03/04/05 的顺序")
OTHER_LABELS = Phrase("all others", "其他")
OWN_COUNTS = Phrase(
    "These are the model's own counts, with any corrections. Check a random sample, 20 rows or "
    "more in a group, to correct them for its errors.",
    "这是模型给出的数量（含已复核的行）。每组随机复核 20 行以上，即可校正模型的误差。",
)
ARE_CORRECTED = Phrase(
    "Bars are the answers as they stand. Corrected shares allow for the errors seen in the random "
    "sample, with 95% intervals.",
    "条形为现有答案的占比。校正值考虑了随机样本中发现的误差，附 95% 置信区间。",
)
CORRECTED_TO = Phrase("corrected {share} ({low}–{high})", "校正后 {share}（{low}–{high}）")
NO_DATE = Phrase("Rows with no readable date: {count}.", "有 {count} 行的日期无法识别。")
CLICK_A_BAR = Phrase("Click a bar to see its rows.", "点击条形可查看对应的行。")

# Rows
SEARCH = Phrase("Search", "搜索")
ANY = Phrase("Any", "不限")
SOURCE = Phrase("Source", "来源")
UNDER = Phrase("under {share}", "低于 {share}")
SORT = Phrase("Order", "排序")
IN_ORDER = Phrase("As in the file", "按文件顺序")
LEAST_SURE, SUREST = (
    Phrase("Least sure first", "最没把握的在前"),
    Phrase("Surest first", "最有把握的在前"),
)
GO_TO_ROW = Phrase("From row", "起始行")
ROW_RANGE = Phrase("{first}–{last} of {count}", "第 {first}–{last} 条，共 {count} 条")
NO_MATCH = Phrase("No row matches.", "没有符合条件的行。")
EARLIER, LATER = Phrase("Previous", "上一页"), Phrase("Next", "下一页")
TICK, TICK_ALL = Phrase("Tick", "勾选"), Phrase("Tick all", "全选")
SET_TICKED = Phrase("Set the ticked rows to…", "把勾选的行改为…")
TICK_FIRST = Phrase("Tick some rows first.", "请先勾选一些行。")
DELETE_TICKED = Phrase("Delete the ticked", "删除勾选的示例")
CONFIRM_DELETE_TICKED = Phrase("Delete these examples?", "确定删除这些示例？")
DOWNLOAD_SHOWN = Phrase("Download these rows", "下载这些行")
