"""The wording of reviewing a job."""

from seqgpt.wording.phrase import Phrase

REVIEW = Phrase("Check these rows", "复核")
DOUBTFUL_FIRST = Phrase("Most useful first", "先看最值得复核的")
RANDOM_SAMPLE = Phrase("A random sample", "随机抽样")
TARGET = Phrase("Accuracy needed, %", "所需准确率（%）")
ROW_NUMBER = Phrase("Row {row}", "第 {row} 行")
CHECKED = Phrase("{count} checked", "已复核 {count} 条")
ALL_CHECKED = Phrase("Every row here has been checked.", "这里的行都已复核。")
CONFIRM = Phrase("Confirm", "确认")
GO_BACK = Phrase("Back", "撤回上一条")
OTHER_LABEL = Phrase("Another label…", "其他标签…")
NEW_LABEL_HINT = Phrase("+ New label", "+ 新标签")
RECORDS_HINT = Phrase("one record a line", "每行一条记录")
VALUES_HINT = Phrase("no value; put ; between several", "无；多个值用分号隔开")
ONE_VALUE_HINT = Phrase("One value at most.", "最多一个值。")
UP_NEXT = Phrase("Next", "接下来")
NEED_SAMPLE = Phrase(
    "Check {count} more random rows to learn which rows you can accept unseen.",
    "再复核 {count} 条随机样本，即可知道哪些行可以直接采用。",
)
CHECK_THE_REST = Phrase(
    "Too few rows are left to sample. Check the last {count}.",
    "剩余的行太少，不必抽样，请直接复核最后 {count} 行。",
)
BAD_TARGET = Phrase(
    "Give the accuracy needed, from 1 to 100.", "请填写 1 到 100 之间的所需准确率。"
)
ACCEPT = Phrase(
    "Accept the {accept} unchecked rows with {certainty} or more in the column “{column}”: at "
    "least {low} are right (about {accuracy}). Review the other {review}.",
    "可直接采用“{column}”列不低于 {certainty} 的 {accept} 个未复核行："
    "准确率至少 {low}（约 {accuracy}）。其余 {review} 行需要复核。",
)
NOT_YET = Phrase(
    "Not shown yet: the {accept} surest unchecked rows are about {accuracy} right ({low} to "
    "{high}). About {more} more random rows would settle it.",
    "还不能确定：最有把握的 {accept} 个未复核行准确率约 {accuracy}（{low}–{high}）。"
    "再复核约 {more} 条随机样本即可确定。",
)
CANNOT_ACCEPT = Phrase(
    "No rows can be accepted unseen, and sampling the rest is unlikely to change that. The best "
    "group is about {accuracy} right ({low} to {high}).",
    "没有可以直接采用的行，继续抽样也很难改变这一点。"
    "最好的一组准确率约 {accuracy}（{low}–{high}）。",
)
FROM_SAMPLE = Phrase("From {count} random rows.", "依据 {count} 条随机样本。")
OLD_LABEL = Phrase("Was", "原标签")
NEW_LABEL = Phrase("Is now", "新标签")
FIRST_CHANGES = Phrase(
    "These are the first. A download has them all.", "这里只列出前一部分，下载文件中有全部。"
)
LEARN = Phrase("Learn from my corrections", "从我的复核中学习")
UNLEARN = Phrase("Undo learning", "撤销学习")
UNLEARNED = Phrase("The model's own answers are back.", "已恢复为模型的原始结果。")

AGAINST_KNOWN = Phrase("Against the known answers", "与已知答案对比")
ON_ROWS = Phrase("{count} rows, 95% intervals", "{count} 行，95% 置信区间")
ACCURACY = Phrase("Accuracy", "准确率")
MACRO_F1 = Phrase("Macro F1", "宏平均 F1")
CALIBRATION_ERROR = Phrase("Calibration error", "校准误差")
PRECISION = Phrase("Precision", "精确率")
RECALL = Phrase("Recall", "召回率")
F1 = Phrase("F1", "F1")
KNOWN_GIVEN = Phrase("Known ↓ Given →", "已知 ↓ 预测 →")
MISTAKES = Phrase("Commonest mistakes", "最常见的错误")
CALIBRATION_BIN = Phrase(
    "Rows at {confidence} confidence: {count}", "置信度约 {confidence} 的 {count} 行"
)
WERE_RIGHT = Phrase("{accuracy} right", "{accuracy} 正确")
