"""The wording of reviewing a job."""

from seqgpt.wording.phrase import Phrase

REVIEW = Phrase("Check these rows", "复核")
DOUBTFUL_FIRST = Phrase("Least sure first", "先看最没把握的")
RANDOM_SAMPLE = Phrase("A random sample", "随机抽样")
TARGET = Phrase("Accuracy needed, %", "所需准确率（%）")
ROW_NUMBER = Phrase("Row {row}", "第 {row} 行")
CHECKED = Phrase("{count} checked", "已复核 {count} 条")
ALL_CHECKED = Phrase("Every row here has been checked.", "这里的行都已复核。")
CONFIRM = Phrase("Confirm", "确认")
GO_BACK = Phrase("Back", "撤回上一条")
OTHER_LABEL = Phrase("Another label…", "其他标签…")
NO_LABEL_FITS = Phrase("None fits", "都不合适")
VALUES_HINT = Phrase("no value; put ; between several", "无；多个值用分号隔开")
UP_NEXT = Phrase("Next", "接下来")
NEED_SAMPLE = Phrase(
    "Check {count} more random rows to learn which rows you can accept unseen.",
    "再复核 {count} 条随机样本，即可知道哪些行可以直接采用。",
)
ACCEPT = Phrase(
    "Accept the {accept} rows whose {column} is {certainty} or more, at about {accuracy} "
    "accuracy ({low} to {high}). Review the other {review}.",
    "可直接采用 {column} 列不低于 {certainty} 的 {accept} 行，"
    "准确率约 {accuracy}（{low}–{high}）；其余 {review} 行需要复核。",
)
CANNOT_ACCEPT = Phrase(
    "No group of rows reaches that accuracy. The best is the {accept} surest, at about {accuracy} "
    "({low} to {high}).",
    "没有哪部分行达到所需准确率。最好的是最有把握的 {accept} 行，约 {accuracy}（{low}–{high}）。",
)
FROM_SAMPLE = Phrase(
    "From {count} random rows. More narrow the interval.",
    "依据 {count} 条随机样本，样本越多区间越窄。",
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
