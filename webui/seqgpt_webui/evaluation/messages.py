"""What measuring, reviewing and learning say."""

from seqgpt.wording.phrase import Phrase, give_codes

CLOSE_CALL = Phrase(
    "A close call: “{first}” {first_share}, “{second}” {second_share}.",
    "难以取舍：“{first}” {first_share}，“{second}” {second_share}。",
)
LABEL_SHARE = Phrase("The label has a confidence of {share}.", "该标签的置信度为 {share}。")
MAY_APPLY = Phrase(
    "“{label}” applies with a confidence of {share}.", "“{label}”适用的置信度为 {share}。"
)
WEAK_VALUE = Phrase(
    "The value “{value}” for {field} has a confidence of {share}.",
    "{field} 的值“{value}”的置信度为 {share}。",
)
NOTHING_FOUND = Phrase("No value was found for any field.", "所有字段都没有找到值。")
DRAWN = Phrase("Drawn at random, to measure accuracy.", "随机抽取，用于估计准确率。")

NOT_FINISHED = Phrase("Review begins when the job has ended.", "任务结束后才能复核。")
NOTHING_TO_REVIEW = Phrase("A translation cannot be reviewed.", "译文无法复核。")
UNKNOWN_NAME = Phrase(
    "“{name}” is no label or field of the question.", "“{name}”不是该问题的标签或字段。"
)
ONE_LABEL_ONLY = Phrase("This question takes one label a text.", "此问题每条文本只能有一个标签。")
ONE_VALUE_ONLY = Phrase("“{name}” can have only one value.", "“{name}”只能有一个值。")
NOTHING_TO_LEARN = Phrase("Only labels and values can be learnt.", "只有标签和字段值可以学习。")
VALUES_LEARNED = Phrase(
    "The values that were added or rejected changed {changed} other rows.",
    "根据新增和删去的值，另有 {changed} 行的结果改变。",
)
TOO_FEW_CORRECTIONS = Phrase(
    "Check at least {count} rows first, so that there is something to learn from.",
    "请先复核至少 {count} 行，才有可供学习的内容。",
)
LEARNED = Phrase(
    "It helps: on the {count} checked rows, each held out in turn, accuracy goes from {before} to "
    "{after}. {changed} other rows got a new label.",
    "有帮助：在已复核的 {count} 行上轮流留出验证，准确率从 {before} 升至 {after}。"
    "另有 {changed} 行的标签因此改变。",
)
NOT_LEARNED = Phrase(
    "It does not clearly help: on the {count} checked rows, each held out in turn, accuracy goes "
    "from {before} to {after}. The model's answers stand.",
    "没有明显帮助：在已复核的 {count} 行上轮流留出验证，准确率从 {before} 变为 {after}。"
    "仍保留模型的结果。",
)
NO_KNOWN_ANSWERS = Phrase("No answered row has a known answer.", "已处理的行中没有已知答案。")
NO_KNOWN_COLUMN = Phrase(
    "The job was started without a column of known answers (known_column).",
    "此任务创建时没有指定已知答案列（known_column）。",
)
NEVER_RIGHT = Phrase(
    "No known answer in “{column}” is one of the labels or a piece of its text. "
    "Check --known-column, --labels and --fields.",
    "“{column}”列中的已知答案既不是给定的标签，也不是文本的片段。"
    "请检查 --known-column、--labels 和 --fields。",
)
BAD_KNOWN = Phrase(
    "The known answer in row {row} cannot be read. Spans are a JSON list of objects with a field, "
    "and a start and an end inside the text.",
    "第 {row} 行的已知答案无法读取。片段应为 JSON 列表，"
    "每项含 field，以及文本范围内的 start 和 end。",
)
NONE_FITS = Phrase(
    "The closest label, {label}, seems not to fit.", "最接近的标签“{label}”似乎并不适用。"
)
WHOLE_ANSWER = Phrase(
    "Give an answer for each of the job's questions, and for no other. See “{name}”.",
    "请为任务的每个问题给出答案，且不要多给。请检查“{name}”。",
)
ANSWERS_BY_NAME = Phrase(
    "This job has several questions, so give `answers` by their names.",
    "此任务有多个问题，请按问题名称给出 `answers`。",
)

give_codes("quality", globals())
