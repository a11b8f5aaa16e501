"""What the page says about questions, definitions and codebooks."""

from seqgpt.wording.phrase import Phrase

MORE_QUESTIONS = Phrase("More questions", "更多问题")
ADD_QUESTION = Phrase("Add a question", "添加问题")
REMOVE_QUESTION = Phrase("Remove", "删除")
QUESTION_NAME = Phrase("Name of its column", "列名")
QUESTION_KIND = Phrase("Kind", "类型")
KIND_CHOICE = Phrase("A choice of labels", "选择标签")
KIND_YES_NO = Phrase("Yes or no", "是或否")
KIND_VALUES = Phrase("Values", "抽取值")
KIND_RECORDS = Phrase("Records", "记录")
KIND_TRANSLATION = Phrase("Translation", "翻译")
ASK = Phrase("Question", "问题")
ASK_OPTIONAL = Phrase("The question that the labels answer", "标签所回答的问题")
NONE_LABEL = Phrase("Label for texts that none fits", "没有标签适用时使用的标签")
LOCALE = Phrase(
    "Locale, such as en_GB. It settles 03/04/2021, 1.250 and $",
    "地区，如 zh_CN，用于确定 03/04/2021、1.250 和 ¥ 的含义",
)
TYPES_HINT = Phrase(
    "After a field, write [number], [money], [date], [email] or [phone] for its type, and [one] "
    "for at most one value: total [money, one]",
    "在字段后写 [数字]、[金额]、[日期]、[邮箱] 或 [电话] 可指定类型，"
    "写 [单值] 表示最多一个值：总价 [金额, 单值]",
)
NAMES_TYPED = Phrase("Labels or fields, or the language", "标签、字段或目标语言")
NAMES_TYPED_HINT = Phrase(
    "PAY = a charge or an invoice\npaid = the amount paid [money, one]",
    "付款 = 扣款或发票\n实付 = 支付的金额 [金额, 单值]",
)
ADD_DEFINITIONS = Phrase("Add definitions", "添加定义")
ADVICE_PLAIN = Phrase(
    "The model reads the definition, not the name: use a few everyday words.",
    "模型读的是定义而不是名称：请用几个日常词语。",
)
ADVICE_POSITIVE = Phrase(
    "Say what a label is, not what it is not.", "说明标签是什么，而不是它不是什么。"
)
ADVICE_ONE = Phrase("Ask one thing in each question.", "每个问题只问一件事。")
START_FROM = Phrase("Start from", "从模板开始")
TICKETS = Phrase("Support tickets", "客服工单")
REVIEWS = Phrase("Reviews", "评价")
CONTRACTS = Phrase("Contracts", "合同")
REPLACE_QUESTIONS = Phrase("Replace the questions that are here?", "要替换现有的问题吗？")
OPEN_BOOK = Phrase("Open a codebook", "打开编码表")
SAVE_BOOK = Phrase("Save as a codebook", "保存为编码表")
DOWNLOAD_BOOK = Phrase("Download the codebook (questions: {count})", "下载编码表（{count} 个问题）")
CHANGED_SINCE = Phrase(
    "Answers that have changed since the last try: {count}.",
    "与上次试跑相比，有 {count} 个答案变了。",
)
