"""Everything that the library says to a user: errors, warnings and progress."""

from seqgpt.wording.phrase import Phrase, give_codes

# Requests
BLANK_TEXT = Phrase("The text is blank.", "文本为空。")
NOT_UNICODE = Phrase(
    "The input holds a broken character (an unpaired surrogate). Save it as UTF-8 and try again.",
    "输入中含有损坏的字符（不成对的代理项）。请另存为 UTF-8 后重试。",
)
TEXT_TOO_LONG = Phrase(
    "The text has {count} characters and the limit is {limit}. Split it up.",
    "文本有 {count} 个字符，上限为 {limit}。请拆分后再试。",
)
NO_TEXTS = Phrase("Give at least one text.", "请至少提供一条文本。")
TOO_MANY_TEXTS = Phrase(
    "One request takes at most {texts} texts and {chars} characters. Send fewer at a time.",
    "单次请求最多 {texts} 条文本、{chars} 个字符。请分批发送。",
)
NEED_TWO_LABELS = Phrase(
    "Give at least two different labels. To test for one, add a rival such as “other”.",
    "请至少提供两个不同的标签。若只想判断一个标签，可再加一个“其他”。",
)
NEED_A_FIELD = Phrase("Give at least one field to extract.", "请至少提供一个要抽取的字段。")
TOO_MANY_NAMES = Phrase(
    "There are {count} labels or fields and the limit is {limit}.",
    "共有 {count} 个标签或字段，上限为 {limit}。",
)
NAME_TOO_LONG = Phrase(
    "The label or field “{name}…” is longer than {limit} characters. Shorten it.",
    "标签或字段“{name}…”超过 {limit} 个字符，请缩短。",
)
NAME_HAS_CONTROL = Phrase(
    "The label or field {name} holds a line break, a tab or another control character.",
    "标签或字段 {name} 含有换行、制表符或其他控制字符。",
)
OUT_OF_RANGE = Phrase(
    "The value of {name} must be from {low} to {high}.", "{name} 的取值须在 {low} 到 {high} 之间。"
)

# What a model can read
UNREADABLE_TEXT = Phrase(
    "The model {model} cannot read this text: it does not know characters such as “{sample}”. "
    "SeqGPT-560M reads Chinese and English.",
    "模型 {model} 无法读取这段文本：它不认识“{sample}”等字符。SeqGPT-560M 支持中文和英文。",
)
UNREADABLE_NAME = Phrase(
    "The model {model} cannot read the label or field “{name}”. Reword it in English.",
    "模型 {model} 无法读取标签或字段“{name}”。请改用英文表述。",
)
PARTLY_UNREADABLE = Phrase(
    "The model skipped characters that it does not know: “{sample}”.",
    "模型跳过了它不认识的字符：“{sample}”。",
)
LABELS_LOOK_ALIKE = Phrase(
    "The model cannot tell the labels “{first}” and “{second}” apart. Reword one.",
    "模型无法区分标签“{first}”和“{second}”，请修改其中一个。",
)
NO_SUCH_TASK = Phrase(
    "The model {model} cannot {task} here. It can: {tasks}",
    "当前模型 {model} 不支持{task}。它支持：{tasks}",
)
TASKS = {
    "classify": Phrase("classify", "分类"),
    "extract": Phrase("extract", "抽取"),
    "translate": Phrase("translate", "翻译"),
    "generate": Phrase("generate", "生成"),
}
NO_SUCH_PAIR = Phrase(
    "This model cannot translate {source} to {target}. It translates from {sources} to {targets}.",
    "此模型无法将 {source} 翻译为 {target}。它支持的源语言：{sources}；目标语言：{targets}。",
)
NO_ROOM_FOR_TEXT = Phrase(
    "The labels or fields leave no room for text in a prompt of {limit} tokens. Shorten them.",
    "标签或字段过长，{limit} 个词元的提示中已放不下文本。请缩短。",
)
PROMPT_TOO_LONG = Phrase(
    "The prompt has {count} tokens and the model reads at most {limit}. Shorten it.",
    "提示有 {count} 个词元，模型最多读取 {limit} 个。请缩短。",
)

# Warnings on a result
READ_IN_WINDOWS = Phrase(
    "The text is long, so it was read in {count} overlapping parts.",
    "文本较长，已分成 {count} 个相互重叠的片段读取。",
)
READ_IN_PARTS = Phrase(
    "The text is long, so it was read in {count} parts.", "文本较长，已分成 {count} 个片段读取。"
)
LETTER_MISSING = Phrase(
    "A letter is missing in the sentence “{start}”: the model cannot write it.",
    "句子“{start}”中缺少字母：模型无法写出它。",
)
MUCH_SHORTER = Phrase(
    "The translation of “{start}…” is much shorter than it. Check that nothing is missing.",
    "“{start}…”的译文比原文短很多，请检查是否有遗漏。",
)
ONE_VALUE = Phrase(
    "This model looks for a field's values one at a time, and often misses some.",
    "此模型逐个查找字段的值，常会漏掉一些。",
)
CANNOT_TAKE_LABEL = Phrase(
    "“{label}” cannot be a label of “{name}”. Give a name, to a question that is a choice.",
    "“{label}”不能作为“{name}”的标签。请填写名称，且该问题须为选择题。",
)
NO_SUCH_LABEL = Phrase("“{name}” has no label “{label}”.", "“{name}”没有标签“{label}”。")
NONE_UNCHECKED = Phrase(
    "Whether any label fits at all could not be checked.", "无法检查是否真的有标签适用。"
)
RECORDS_CUT = Phrase("Only the first {limit} records were made.", "只生成了前 {limit} 条记录。")
NO_SUCH_LOCALE = Phrase(
    "There is no locale “{name}”. Give one such as en_GB.",
    "没有“{name}”这个区域设置。例如可填 zh_CN。",
)
SAME_DEFINITION = Phrase(
    "Two labels or fields would both be read as “{words}”.", "有两个标签或字段都会被读作“{words}”。"
)
BLANK_OR_DOUBLED = Phrase(
    "A label or a field is blank, or is given twice.", "有标签或字段为空，或者重复。"
)
NONE_IS_A_LABEL = Phrase(
    "“{name}” is for texts that no label fits, so leave it out of the labels.",
    "“{name}”用于没有标签适用的文本，请不要把它列入标签。",
)
NEED_TWO_FIELDS = Phrase("Records need two fields or more.", "记录至少需要两个字段。")
CODEBOOK_TOO_LONG = Phrase(
    "The codebook has more than {limit} characters.", "编码表超过 {limit} 个字符。"
)
LABELS_IN_GROUPS = Phrase(
    "The labels do not fit in one prompt, so they were compared in {count} groups.",
    "标签无法放入同一个提示，已分成 {count} 组比较。",
)
ANSWER_CUT = Phrase(
    "The answer reached the limit of {limit} tokens and may be incomplete.",
    "回答已达到 {limit} 个词元的上限，可能不完整。",
)
SHORTLISTED = Phrase(
    "The model chose among the {count} of {total} labels that are closest to the text in meaning.",
    "模型是从 {total} 个标签中语义最接近的 {count} 个里选择的。",
)
BY_ENCODER = Phrase(
    "The model {model} cannot read this, so {encoder} answered, by likeness of meaning alone.",
    "模型 {model} 无法读取这段内容，因此改由 {encoder} 仅按语义相似度作答。",
)
BELOW_CONFIDENCE = Phrase(
    "No label reached the minimum confidence of {limit}.", "没有标签达到最低置信度 {limit}。"
)
NOT_A_LABEL = Phrase(
    "The model answered “{answer}”, which is not one of the labels.",
    "模型的回答是“{answer}”，不在给定标签之中。",
)
NOT_IN_TEXT = Phrase(
    "The model answered “{answer}”, which is not in the text.",
    "模型的回答是“{answer}”，但文本中没有这段内容。",
)

# The queue and the worker
QUEUE_FULL = Phrase(
    "The queue is full ({count} requests). Try again in a moment.",
    "队列已满（{count} 个请求），请稍后重试。",
)
DEADLINE = Phrase(
    "No answer came within {seconds} seconds. Send less text, or see the Diagnostics tab.",
    "{seconds} 秒内没有得到回答。请减少文本，或查看“诊断”页。",
)
OUT_OF_MEMORY = Phrase(
    "The model ran out of memory. Free some memory or lower --context-tokens.",
    "模型内存不足。请释放内存，或调低 --context-tokens。",
)
MODEL_FAILED = Phrase(
    "The model failed ({cause}). The worker's log has the details.",
    "模型出错（{cause}）。详情见模型进程的日志。",
)
FAILED_ON_TEXT = Phrase(
    "The model failed on this text ({cause}), and not on others. The worker's log has the details.",
    "模型处理这段文本时出错（{cause}），其他文本正常。详情见模型进程的日志。",
)
BROKE_DOWN = Phrase(
    "The model broke down ({cause}) and cannot answer again in this process. Start a new one.",
    "模型发生故障（{cause}），在当前进程中无法恢复。请重新启动程序。",
)
WORKER_BROKE_DOWN = Phrase(
    "The model broke down ({cause}), so its process is restarted.",
    "模型发生故障（{cause}），因此重启其进程。",
)
STILL_LOADING = Phrase(
    "The model is not ready yet. Try again shortly. Now: {detail}",
    "模型尚未就绪，请稍后重试。当前：{detail}",
)
RESTARTING = Phrase("The model is restarting. Try again shortly.", "模型正在重启，请稍后重试。")
NO_BF16 = Phrase(
    "This CPU has no bf16 instructions (AVX-512 BF16 or AMX), so --precision bf16 would be slower "
    "than full. Leave it out, or try int8.",
    "此 CPU 没有 bf16 指令（AVX-512 BF16 或 AMX），--precision bf16 会比 full 更慢。"
    "请去掉该选项，或改用 int8。",
)
WORKER_DIED = Phrase(
    "The model's process died during this request. Try again shortly.",
    "模型进程在处理此请求时退出，请稍后重试。",
)
KEEPS_KILLING = Phrase(
    "The model's process died {count} times on this request's text, so it is not tried again.",
    "模型进程在处理此请求的文本时崩溃了 {count} 次，因此不再重试。",
)
WORKER_DOWN = Phrase(
    "The model worker is not running. If it does not come back, run: seqgpt restart",
    "模型进程未在运行。如果没有自动恢复，请运行：seqgpt restart",
)
WORKER_SILENT = Phrase("The model worker does not answer.", "模型进程没有响应。")
WITHDRAWN = Phrase("The request was dropped. Send it again.", "请求已被丢弃，请重新发送。")
CLOSED = Phrase("The model has been closed.", "模型已关闭。")
REMOTE_DOWN = Phrase(
    "The engine at {address} does not serve ({cause}). Check it, and --engine-url.",
    "位于 {address} 的推理服务器不可用（{cause}）。请检查该服务器和 --engine-url。",
)
REMOTE_BUSY = Phrase(
    "The engine at {address} is busy (HTTP 429). Try again shortly.",
    "位于 {address} 的推理服务器繁忙（HTTP 429），请稍后重试。",
)
REMOTE_REFUSED = Phrase(
    "The engine refused this text ({cause}).", "推理服务器拒绝了这段文本（{cause}）。"
)
WHICH_REMOTE_MODEL = Phrase(
    "Say with --model which of the engine's models to use: {names}",
    "请用 --model 指定使用推理服务器上的哪个模型：{names}",
)

# Replicas
WAITING_FOR_RAY = Phrase("Waiting for Ray at {address}", "正在等待位于 {address} 的 Ray")
REPLICAS_READY = Phrase(
    "{count} of {wanted} replicas answer.", "{wanted} 个副本中有 {count} 个可用。"
)
ROLLING = Phrase(
    "{count} of {wanted} replicas have been restarted.", "{wanted} 个副本中已重启 {count} 个。"
)
ROLL_STOPPED = Phrase(
    "The restart did not reach {count} of the replicas ({cause}). "
    "Another restart takes them all at once.",
    "有 {count} 个副本未能重启（{cause}）。再次重启将同时重启全部副本。",
)
REPLICA_DIED = Phrase(
    "Two replicas died during this request. Try again shortly.",
    "处理此请求期间有两个副本退出，请稍后重试。",
)
RAY_FAILED = Phrase(
    "Ray cannot be used ({cause}). See docs/cluster.md.",
    "无法使用 Ray（{cause}）。见 docs/cluster.md。",
)
TOO_FEW_GPUS = Phrase(
    "This machine's GPUs have room for {count} of the {wanted} replicas. "
    "Lower --replicas or --replica-gpus.",
    "本机 GPU 只能容纳 {wanted} 个副本中的 {count} 个。请调低 --replicas 或 --replica-gpus。",
)
OTHER_WEIGHTS = Phrase(
    "The weights of {model} on {host} differ from those on the service's machine. Copy them again.",
    "{host} 上 {model} 的权重与服务所在机器上的不同，请重新复制。",
)
APP_REMOVED = Phrase(
    "The application {app} was removed from Ray Serve. Run: seqgpt restart",
    "应用 {app} 已从 Ray Serve 中删除。请运行：seqgpt restart",
)

# Loading
STARTING = Phrase("Starting", "正在启动")
LOOKING_FOR = Phrase("Looking for {model}", "正在查找 {model}")
DOWNLOADING = Phrase(
    "Downloading {model}: {done} of {total} MB", "正在下载 {model}：{done} / {total} MB"
)
LOADING = Phrase("Loading {model}", "正在加载 {model}")
WARMING_UP = Phrase("Warming up", "正在预热")
NO_SUCH_FOLDER = Phrase(
    "The model folder {folder} does not exist. Check --model.",
    "模型文件夹 {folder} 不存在。请检查 --model。",
)
NOT_A_MODEL = Phrase(
    "The folder {folder} is not a whole model: it has no {missing}. Check --model.",
    "文件夹 {folder} 不是完整的模型：缺少 {missing}。请检查 --model。",
)
CANNOT_DOWNLOAD = Phrase(
    "Could not download {model} ({cause}). Try ./launch.sh --source {other}, set HF_ENDPOINT to a "
    "mirror, or give --model a folder.",
    "无法下载 {model}（{cause}）。可尝试 ./launch.sh --source {other}、将 HF_ENDPOINT 设为镜像，"
    "或用 --model 指定本地文件夹。",
)
NO_MODELSCOPE = Phrase(
    "ModelScope's client is not installed. Run: ./launch.sh --source modelscope",
    "尚未安装 ModelScope 客户端。请运行：./launch.sh --source modelscope",
)
CANNOT_LOAD = Phrase(
    "Could not load the model in {folder} ({cause}). If a file is damaged, download it again.",
    "无法加载 {folder} 中的模型（{cause}）。如果文件已损坏，请重新下载。",
)
NO_ENCODER = Phrase(
    "The sentence encoder is not available ({cause}). Give --encoder a hub id or a folder.",
    "句向量模型不可用（{cause}）。请用 --encoder 指定模型名或文件夹。",
)
FALLING_BACK = Phrase(
    "SeqGPT-560M is not available, so {model} is answering instead. It reads English only. "
    "{reason}",
    "无法获取 SeqGPT-560M，当前改由 {model} 回答，它只懂英文。{reason}",
)
CPU_CHOSEN = Phrase("The service was started with --device cpu.", "服务以 --device cpu 启动。")
CPU_BUILD = Phrase("This build of torch has no CUDA support.", "当前安装的 torch 不支持 CUDA。")
CUDA_UNAVAILABLE = Phrase(
    "torch finds no usable GPU. Check the driver and CUDA_VISIBLE_DEVICES.",
    "torch 找不到可用的 GPU。请检查驱动和 CUDA_VISIBLE_DEVICES。",
)
NO_KERNELS = Phrase(
    "This build of torch cannot run on this GPU ({cause}).",
    "当前安装的 torch 无法在此 GPU 上运行（{cause}）。",
)
GPU_WRONG = Phrase("The GPU failed the self-test.", "GPU 未通过自检。")
NO_CUDA = Phrase("--device cuda cannot be used. {reason}", "无法使用 --device cuda。{reason}")
NO_MEMORY_TO_LOAD = Phrase(
    "The model has too little free memory on {device}. Free some, then run: seqgpt restart",
    "{device} 的空闲内存不足以运行模型。请释放内存后运行：seqgpt restart",
)
GPU_FULL = Phrase(
    "The GPU had too little free memory for the model.", "GPU 的空闲显存不足以加载模型。"
)
DIED_LOADING = Phrase(
    "The worker was killed {count} times while it loaded the model, which usually means too "
    "little memory. Free some, then run: seqgpt restart",
    "模型进程在加载时被终止了 {count} 次，通常是内存不足。请释放内存后运行：seqgpt restart",
)

# How the model is run
PLAIN_FAMILY = Phrase(
    "The tuned backend is not proven for {family} models, so the plain one runs this.",
    "优化后端尚未在 {family} 系列模型上验证，因此使用普通后端。",
)
PLAIN_SETTING = Phrase(
    "The tuned backend is not proven with this model's {setting}, so the slower plain one runs it.",
    "优化后端尚未针对此模型的 {setting} 验证，因此使用较慢的普通后端。",
)
NO_GEN_TOKEN = Phrase(
    "This BLOOM model has no [GEN] token, so it is asked in plain English and not in SeqGPT's "
    "format. If it is a SeqGPT, copy the original tokenizer files into its folder.",
    "此 BLOOM 模型没有 [GEN] 词元，因此使用普通英文提示，而不是 SeqGPT 的格式。"
    "如果它是 SeqGPT，请将原始分词器文件复制到模型文件夹。",
)
TRANSLATES = Phrase(
    "This model was trained to translate. Do not rely on it for labels or fields.",
    "此模型是为翻译训练的，请不要用它来分类或抽取。",
)
BACKENDS = {"tuned": Phrase("tuned", "优化后端"), "plain": Phrase("plain", "普通后端")}
HALF_WEIGHTS = Phrase("{stored} weights, fp32 arithmetic", "{stored} 权重、fp32 运算")
AS_SERVED = Phrase("as the server has it", "由推理服务器决定")
AS_PUBLISHED = Phrase(
    "The self-test passed ({way}): the answer is the one that the makers published.",
    "自检通过（{way}）：回答与模型作者公布的一致。",
)
FINITE = Phrase(
    "The self-test passed ({way}): all scores are finite.",
    "自检通过（{way}）：所有得分均为有限值。",
)
AGREES = Phrase(
    "The self-test passed ({way}): the scores agree with plain transformers.",
    "自检通过（{way}）：得分与原版 transformers 一致。",
)
ODD_BUT_AGREES = Phrase(
    "The self-test passed ({way}): the scores agree with plain transformers. The answer is not the "
    "makers' published one, as may be right for a fine-tuned model.",
    "自检通过（{way}）：得分与原版 transformers 一致。"
    "回答与模型作者公布的不同，微调过的模型可能如此。",
)
NOT_COMPARED = Phrase(
    "The self-test is not complete ({way}): there is too little free memory to compare with plain "
    "transformers. Free some, then run: seqgpt doctor --check",
    "自检未完成（{way}）：空闲内存不足，无法与原版 transformers 对比。"
    "请释放内存后运行：seqgpt doctor --check",
)
SAFER = Phrase(
    "The self-test failed ({way}). {cause} The slower, safer path is taken ({safer}).",
    "自检未通过（{way}）。{cause}已改用较慢但更稳妥的方式（{safer}）。",
)
NO_SAFER = Phrase(
    "The self-test failed ({way}). {cause} Memory is too short for fp32. Try --backend plain.",
    "自检未通过（{way}）。{cause}内存不足以使用 fp32，可尝试 --backend plain。",
)
NOT_FINITE = Phrase("A score was not finite.", "出现了非有限的得分。")
PASS_FAILED = Phrase("A pass failed: {cause}.", "计算出错：{cause}。")
SCORES_DIFFER = Phrase(
    "The scores were {gap} off those of plain transformers.", "得分与原版 transformers 相差 {gap}。"
)
BAD_WEIGHTS = Phrase(
    "The model fails its self-test even on plain transformers in fp32. {cause} Download it again.",
    "即使使用原版 transformers 和 fp32，模型仍未通过自检。{cause}请重新下载模型。",
)

# Codebooks
NOTHING_ASKED = Phrase(
    "Give labels, fields, or both, or a language to translate into.", "请填写标签、字段或目标语言。"
)
NOT_A_CODEBOOK = Phrase("A codebook has a list of `questions`.", "编码本须包含 `questions` 列表。")
UNREADABLE_CODEBOOK = Phrase(
    "Cannot read the codebook {path} ({cause}).", "无法读取编码本 {path}（{cause}）。"
)
YAML_ALIAS = Phrase("A codebook cannot hold YAML aliases.", "编码本不能使用 YAML 别名。")
CODEBOOK_VERSION = Phrase(
    "The codebook has version {version}, and this release reads version 1.",
    "编码本的版本为 {version}，当前只能读取版本 1。",
)
TOO_MANY_QUESTIONS = Phrase(
    "A codebook has at most {limit} questions.", "最多只能有 {limit} 个问题。"
)
BAD_QUESTION_NAME = Phrase(
    "Each question needs a name of its own, with no space around it: “{name}”.",
    "每个问题都需要独有的名称，且首尾不能有空格：“{name}”。",
)
IN_QUESTION = Phrase("Question {name}: {reason}", "问题 {name}：{reason}")
UNKNOWN_KEY = Phrase(
    "There is no key `{key}`. The keys are: {keys}", "没有 `{key}` 这个键。可用：{keys}"
)
MISSING_KEY = Phrase("`{key}` is missing.", "缺少 `{key}`。")
NO_SUCH_TYPE = Phrase(
    "“{written}” is no type. Write one as in total [money, one]. The types are {types}.",
    "“{written}”不是类型。请写成 total [money, one] 这样。可用的类型有 {types}。",
)
WRONG_VALUE = Phrase("`{key}` takes a value such as {wanted}.", "`{key}` 的值应形如 {wanted}。")

give_codes("model", globals())
