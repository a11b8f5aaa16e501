"""The wording of the pages."""

from seqgpt.wording.phrase import Phrase

# Frame
TAGLINE = Phrase("Classify and extract, with no training", "无需训练的文本分类与信息抽取")
ANALYZE = Phrase("Analyze", "分析")
DIAGNOSTICS = Phrase("Diagnostics", "诊断")
CONNECTING = Phrase("Connecting", "正在连接")
LOADING = Phrase("Loading", "加载中")
READY = Phrase("Ready", "就绪")
FAILED = Phrase("Failed", "失败")
STOPPED = Phrase("Stopped", "已停止")
PAGE_REFUSED = Phrase(
    "The service does not know this page's address, and refuses its requests. Start it with:",
    "服务不认识此页面的地址，因此拒绝了它的请求。请这样启动服务：",
)
FALLBACK_TITLE = Phrase(
    "This is not SeqGPT. {model} is answering. Chinese gets rough labels, and no extraction.",
    "当前不是 SeqGPT，而是 {model} 在回答：中文只能粗略分类，无法抽取。",
)
FALLBACK_HOW = Phrase("How to get the real model", "如何获取真正的模型")
FALLBACK_MIRROR = Phrase("through a mirror of Hugging Face", "通过 Hugging Face 镜像")
FALLBACK_MODELSCOPE = Phrase("from ModelScope", "从魔搭 ModelScope 下载")
FALLBACK_FOLDER = Phrase("from a folder that you copied here", "使用已拷贝到本机的文件夹")

# Analyze
CLASSIFY = Phrase("Classify", "分类")
EXTRACT = Phrase("Extract", "抽取")
FREE_PROMPT = Phrase("Free prompt", "自由提示")
TRANSLATE = Phrase("Translate", "翻译")
SOURCE_LANGUAGE = Phrase("Translate from", "源语言")
TARGET_LANGUAGE = Phrase("Translate into", "目标语言")
DETECT = Phrase("Any language", "自动识别")
TRANSLATE_EMPTY = Phrase(
    "The translation appears here, with its paragraphs.", "译文会显示在这里，并保留段落。"
)
GENERATE = Phrase("Generate", "生成")
TEXT = Phrase("Text", "文本")
TEXT_HINT = Phrase("Type or paste here", "在此输入或粘贴")
LABELS = Phrase("Labels", "标签")
LABELS_HINT = Phrase("With commas between them, or one a line", "用逗号、顿号分隔，或每行一个")
FIELDS = Phrase("Fields", "字段")
FIELDS_HINT = Phrase("person, city, date, or a question", "如：人物，城市，时间；也可以是一个问题")
UNDERSTOOD = Phrase("Read as {count}:", "识别为 {count} 个：")
OPTIONS = Phrase("Options", "选项")
MULTI_LABEL = Phrase("Several labels may apply", "允许多个标签")
MIN_CONFIDENCE = Phrase("Minimum confidence", "最低置信度")
MIN_CONFIDENCE_HINT = Phrase("Below this the answer is “none”.", "低于此值时回答“无”。")
SHORTLIST = Phrase("Of many labels, weigh only the closest", "标签很多时，只比较最接近的几个")
ABSENT_THRESHOLD = Phrase("Certainty needed to call a field absent", "判定字段不存在所需的概率")
ABSENT_THRESHOLD_HINT = Phrase(
    "Higher finds more values, and more wrong ones. 0 is the model's own setting.",
    "越高找到的值越多，错的也越多。0 表示使用模型的默认值。",
)
PROMPT = Phrase("Prompt", "提示")
PROMPT_HINT = Phrase(
    "Sent as it is. SeqGPT expects it to end with [GEN].", "原样发送。SeqGPT 要求以 [GEN] 结尾。"
)
MAX_TOKENS = Phrase("Longest answer, in tokens", "回答的最大词元数")
TRY = Phrase("Try", "示例")
CLASSIFY_EMPTY = Phrase(
    "Give a text and two or more labels, or try an example.",
    "输入文本和至少两个标签，或点一个示例。",
)
EXTRACT_EMPTY = Phrase(
    "Give a text and name what to find in it, or try an example.",
    "输入文本和要查找的字段，或点一个示例。",
)
GENERATE_EMPTY = Phrase("The model's own words appear here.", "模型生成的内容会显示在这里。")
ANSWER = Phrase("Answer", "结果")
NONE = Phrase("None", "无")
FIELD = Phrase("Field", "字段")
VALUE = Phrase("Value", "值")
POSITION = Phrase("Position", "位置")
SCORE = Phrase("Score", "得分")
NOT_FOUND = Phrase("not found", "未找到")
NOTHING_WRITTEN = Phrase("The model wrote nothing.", "模型没有生成内容。")
REQUEST = Phrase("Request", "请求")
FROM_CACHE = Phrase("from the cache", "来自缓存")
QUEUE = Phrase("Queue", "排队")
TOKENIZE = Phrase("Tokenize", "分词")
DECODE = Phrase("Decode", "解码")
TOTAL = Phrase("Total", "总计")
