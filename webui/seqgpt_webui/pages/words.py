"""The wording of the pages."""

from seqgpt.wording.phrase import Phrase

# Frame
TAGLINE = Phrase("Classify and extract, with no training", "无需训练的文本分类与信息抽取")
ANALYZE = Phrase("Analyze", "分析")
DIAGNOSTICS = Phrase("Diagnostics", "诊断")
CONNECTING = Phrase("Connecting", "正在连接")
LOADING = Phrase("Loading", "加载中")
RESTARTING = Phrase("Restarting", "正在重启")
READY = Phrase("Ready", "就绪")
FAILED = Phrase("Failed", "失败")
STOPPED = Phrase("Stopped", "已停止")
PAGE_REFUSED = Phrase(
    "The service does not know this page's address, and refuses its requests. Start it with:",
    "服务不认识此页面的地址，因此拒绝了它的请求。请这样启动服务：",
)
SERVICE_IS_DOWN = Phrase(
    "The service is down or out of reach. Your input is kept, and the page goes on by itself when "
    "the service is back.",
    "服务已停止或无法连接。你的输入已保留，服务恢复后页面会自动继续。",
)
OFFLINE = Phrase("Down", "无法连接")
CLEAR = Phrase("Clear", "清除")
CONFIRM_CLEAR = Phrase(
    "Clear the texts, labels, answers and upload that this browser keeps? Jobs stay until you "
    "delete them.",
    "清除此浏览器保留的文本、标签、结果和上传的文件？任务会保留，直到你删除它们。",
)
FALLBACK_TITLE = Phrase(
    "This is not SeqGPT but a stand-in. It misses many values, extracts nothing from Chinese, "
    "and labels Chinese only roughly.",
    "当前不是 SeqGPT，而是替代模型：会漏掉不少值，无法从中文里抽取，中文分类也比较粗略。",
)
ONLY_TRANSLATES = Phrase(
    "This is a translation model. For labels and fields, start the service with SeqGPT.",
    "当前是翻译模型。如需分类或抽取，请用 SeqGPT 启动服务。",
)
FALLBACK_HOW = Phrase("How to get SeqGPT", "如何获取 SeqGPT")
FALLBACK_ASK = Phrase(
    "SeqGPT could not be downloaded, so {model} answers. Whoever runs this service can start it "
    "again in one of these ways:",
    "SeqGPT 未能下载，因此由 {model} 回答。服务的管理员可以用以下任一方式重新启动：",
)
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
NO_TRANSLATION = Phrase("Do not translate", "不翻译")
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
MIN_CONFIDENCE_HINT = Phrase(
    "Below this there is no label. 0 is off.", "低于此值时为“无标签”。0 表示不使用。"
)
SHORTLIST = Phrase("Of many labels, weigh only the closest", "标签很多时，只比较最接近的几个")
ABSENT_THRESHOLD = Phrase("Confidence needed to call a field absent", "判定字段不存在所需的置信度")
ABSENT_THRESHOLD_HINT = Phrase(
    "Higher finds more values, and more wrong ones. 0 is the model's own setting.",
    "越高找到的值越多，错的也越多。0 表示使用模型的默认值。",
)
PROMPT = Phrase("Prompt", "提示")
PROMPT_HINT = Phrase(
    "Sent as it is. SeqGPT expects it to end with [GEN].", "原样发送。SeqGPT 要求以 [GEN] 结尾。"
)
MAX_TOKENS = Phrase("Longest answer, in tokens", "回答的最大词元数")
SHORTCUT = Phrase("Shift+Enter runs it", "按 Shift+Enter 运行")
OPEN_DOCUMENT = Phrase("Open a document", "打开文档")
ON_PAGE = Phrase("page {number}", "第 {number} 页")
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
WORKING = Phrase("Working…", "处理中…")
STOP = Phrase("Stop", "停止")
INPUT_CHANGED = Phrase("The input has changed since this answer.", "得到此结果之后，输入已更改。")
NO_REPLY = Phrase("No answer came back. Try again.", "没有收到回复，请重试。")
UNREADABLE_FORM = Phrase(
    "The page sent something unreadable. Check the numbers, or reload it.",
    "页面发送的内容无法读取。请检查数字，或刷新页面。",
)
COPY = Phrase("Copy", "复制")
ANSWER = Phrase("Answer", "结果")
NO_LABEL = Phrase("No label", "无标签")
NO_LABEL_FITS = Phrase("No label seems to fit", "似乎没有合适的标签")
CLOSEST_LABEL = Phrase(
    "The closest is “{label}”. The bars say which would win if one had to.",
    "最接近的是“{label}”。下面是必须选一个时各标签的概率。",
)
FIELD = Phrase("Field", "字段")
VALUE = Phrase("Value", "值")
POSITION = Phrase("Position", "位置")
CONFIDENCE = Phrase("Confidence", "置信度")
NOT_FOUND = Phrase("not found", "未找到")
NOTHING_WRITTEN = Phrase("The model wrote nothing.", "模型没有生成内容。")
REQUEST = Phrase("Request", "请求")
FROM_CACHE = Phrase("from the cache", "来自缓存")
QUEUE = Phrase("Queue", "排队")
TOKENIZE = Phrase("Tokenize", "分词")
DECODE = Phrase("Decode", "解码")
TOTAL = Phrase("Total", "总计")
