"""Everything that the library says to a user: errors, warnings and progress."""

from seqgpt.wording.phrase import Phrase, give_codes

# Requests
BLANK_TEXT = Phrase("The text is blank.")
NOT_UNICODE = Phrase(
    "The input holds a broken character (an unpaired surrogate). Save it as UTF-8 and try again."
)
TEXT_TOO_LONG = Phrase("The text has {count} characters and the limit is {limit}. Split it up.")
NO_TEXTS = Phrase("Give at least one text.")
TOO_MANY_TEXTS = Phrase(
    "One request takes at most {texts} texts and {chars} characters. Send fewer at a time."
)
NEED_TWO_LABELS = Phrase(
    "Give at least two different labels. To test for one, add a rival such as “other”."
)
NEED_A_FIELD = Phrase("Give at least one field to extract.")
TOO_MANY_NAMES = Phrase("There are {count} labels or fields and the limit is {limit}.")
NAME_TOO_LONG = Phrase(
    "The label or field “{name}…” is longer than {limit} characters. Shorten it."
)
NAME_HAS_CONTROL = Phrase(
    "The label or field {name} holds a line break, a tab or another control character."
)
OUT_OF_RANGE = Phrase("The value of {name} must be from {low} to {high}.")

# What a model can read
UNREADABLE_TEXT = Phrase(
    "The model {model} cannot read this text: it does not know characters such as “{sample}”. "
    "SeqGPT-560M reads Chinese and English."
)
UNREADABLE_NAME = Phrase(
    "The model {model} cannot read the label or field “{name}”. Reword it in English."
)
PARTLY_UNREADABLE = Phrase("The model skipped characters that it does not know: “{sample}”.")
LABELS_LOOK_ALIKE = Phrase(
    "The model cannot tell the labels “{first}” and “{second}” apart. Reword one."
)
NO_SUCH_TASK = Phrase("The model {model} cannot {task} here. It can: {tasks}")
TASKS = {
    "classify": Phrase("classify"),
    "extract": Phrase("extract"),
    "translate": Phrase("translate"),
    "generate": Phrase("generate"),
}
NO_SUCH_PAIR = Phrase(
    "This model cannot translate {source} to {target}. It translates from {sources} to {targets}."
)
NO_ROOM_FOR_TEXT = Phrase(
    "The labels or fields leave no room for text in a prompt of {limit} tokens. Shorten them."
)
PROMPT_TOO_LONG = Phrase(
    "The prompt has {count} tokens and the model reads at most {limit}. Shorten it."
)

# Warnings on a result
READ_IN_WINDOWS = Phrase("The text is long, so it was read in {count} overlapping parts.")
READ_IN_PARTS = Phrase("The text is long, so it was read in {count} parts.")
LETTER_MISSING = Phrase("A letter is missing in the sentence “{start}”: the model cannot write it.")
MUCH_SHORTER = Phrase(
    "The translation of “{start}…” is much shorter than it. Check that nothing is missing."
)
ONE_VALUE = Phrase("This model looks for a field's values one at a time, and often misses some.")
CANNOT_TAKE_LABEL = Phrase(
    "“{label}” cannot be a label of “{name}”. Give a name, to a question that is a choice."
)
NO_SUCH_LABEL = Phrase("“{name}” has no label “{label}”.")
NONE_UNCHECKED = Phrase("Whether any label fits at all could not be checked.")
RECORDS_CUT = Phrase("Only the first {limit} records were made.")
NO_SUCH_LOCALE = Phrase("There is no locale “{name}”. Give one such as en_GB.")
SAME_DEFINITION = Phrase("Two labels or fields would both be read as “{words}”.")
BLANK_OR_DOUBLED = Phrase("A label or a field is blank, or is given twice.")
NONE_IS_A_LABEL = Phrase("“{name}” is for texts that no label fits, so leave it out of the labels.")
NEED_TWO_FIELDS = Phrase("Records need two fields or more.")
CODEBOOK_TOO_LONG = Phrase("The codebook has more than {limit} characters.")
LABELS_IN_GROUPS = Phrase(
    "The labels do not fit in one prompt, so they were compared in {count} groups."
)
ANSWER_CUT = Phrase("The answer reached the limit of {limit} tokens and may be incomplete.")
SHORTLISTED = Phrase(
    "The model chose among the {count} of {total} labels that are closest to the text in meaning."
)
BY_ENCODER = Phrase(
    "The model {model} cannot read this, so {encoder} answered, by likeness of meaning alone."
)
SENTIMENT_BY_ENCODER = Phrase(
    "The model {model} cannot read this, so {encoder} judged the sentiment. It tells positive "
    "from negative, and never says neutral."
)
SENTIMENT_UNKNOWN = Phrase("The sentiment is unknown, since the model {model} cannot read this.")
SENTIMENT_IN_PART = Phrase(
    "The text is long, so a sentiment was judged by the sentences closest to its label."
)
ENCODER_CANNOT_READ = Phrase("The encoder {encoder} cannot read this text.")
BELOW_CONFIDENCE = Phrase("No label reached the minimum confidence of {limit}.")
NOT_A_LABEL = Phrase("The model answered “{answer}”, which is not one of the labels.")
NOT_IN_TEXT = Phrase("The model answered “{answer}”, which is not in the text.")
NOT_OF_TYPE = Phrase("The model answered “{answer}” for {field}, which is not of the type {type}.")
NOT_FIELDS = Phrase("The model made up fields, which were dropped: “{names}”.")
NO_VALUES_READ = Phrase("The model answered “{answer}”, from which no values could be read.")
LABELS_PASSED_OVER = Phrase("The model said neither yes nor no to: {labels}")
NO_SENTIMENT_GIVEN = Phrase("The model named no sentiment for “{label}”.")
CONFIDENCE_UNCHECKED = Phrase("The confidence is unknown, so its minimum was not applied.")
ABSENT_UNCHECKED = Phrase(
    "A remote engine decides by itself that a field is absent, with no threshold."
)
NO_SCORES = Phrase("The engine gives no log-probabilities, so its confidence is unknown.")

# The queue and the worker
QUEUE_FULL = Phrase("The queue is full ({count} requests). Try again in a moment.")
DEADLINE = Phrase(
    "No answer came within {seconds} seconds. Send less text, or see the Diagnostics tab."
)
OUT_OF_MEMORY = Phrase("The model ran out of memory. Free some memory or lower --context-tokens.")
MODEL_FAILED = Phrase("The model failed ({cause}). The worker's log has the details.")
FAILED_ON_TEXT = Phrase(
    "The model failed on this text ({cause}), and not on others. The worker's log has the details."
)
BROKE_DOWN = Phrase(
    "The model broke down ({cause}) and cannot answer again in this process. Start a new one."
)
WORKER_BROKE_DOWN = Phrase("The model broke down ({cause}), so its process is restarted.")
STILL_LOADING = Phrase("The model is not ready yet. Try again shortly. Now: {detail}")
RESTARTING = Phrase("The model is restarting. Try again shortly.")
NO_BF16 = Phrase(
    "This CPU has no bf16 instructions (AVX-512 BF16 or AMX), so --precision bf16 would be "
    "slower than full. Leave it out, or try int8."
)
WORKER_DIED = Phrase("The model's process died during this request. Try again shortly.")
KEEPS_KILLING = Phrase(
    "The model's process died {count} times on this request's text, so it is not tried again."
)
WORKER_DOWN = Phrase(
    "The model worker is not running. If it does not come back, run: seqgpt restart"
)
WORKER_SILENT = Phrase("The model worker does not answer.")
WITHDRAWN = Phrase("The request was dropped. Send it again.")
CLOSED = Phrase("The model has been closed.")
CLOSEST = Phrase("The closest label is “{label}”, with an unknown probability.")
REMOTE_DOWN = Phrase(
    "The engine at {address} does not serve ({cause}). Check it, and --engine-url."
)
REMOTE_BUSY = Phrase(
    "The engine at {address} asks for a pause (HTTP {status}). Try again in {seconds} s."
)
REMOTE_CHANGED = Phrase(
    "The engine at {address} no longer serves {model}. "
    "Serve it again, or change models with seqgpt up."
)
KEEPS_TRYING = Phrase("The service stays up, and will answer when the engine is back.")
REMOTE_BOUND = Phrase("Calls at once: {count} (--max-running).")
REMOTE_REFUSED = Phrase("The engine refused this text ({cause}).")
REMOTE_ABILITIES = Phrase(
    "It is asked {format}. Structured output: {structure}. Log-probabilities: {scores}."
)
AS_CHAT = Phrase("as a chat model")
AS_SEQGPT = Phrase("in SeqGPT's format")
HAS = Phrase("available")
LACKS = Phrase("not available")
WHICH_REMOTE_MODEL = Phrase("Say with --model which of the engine's models to use: {names}")
NOT_ITS_MODEL = Phrase(
    "The engine does not list {model}, and would answer with another model. "
    "It serves {names}. Name that with --model, or give --unset model."
)

# Replicas
WAITING_FOR_RAY = Phrase("Waiting for Ray at {address}")
REPLICAS_READY = Phrase("{count} of {wanted} replicas answer.")
ROLLING = Phrase("{count} of {wanted} replicas have been restarted.")
ROLL_STOPPED = Phrase(
    "The restart did not reach {count} of the replicas ({cause}). Another restart takes them "
    "all at once."
)
REPLICA_DIED = Phrase("Two replicas died during this request. Try again shortly.")
RAY_FAILED = Phrase("Ray cannot be used ({cause}). See docs/cluster.md.")
TOO_FEW_GPUS = Phrase(
    "This machine's GPUs have room for {count} of the {wanted} replicas. Lower --replicas or "
    "--replica-gpus."
)
OTHER_WEIGHTS = Phrase(
    "The weights of {model} on {host} differ from those on the service's machine. Copy them again."
)
APP_REMOVED = Phrase("The application {app} was removed from Ray Serve. Run: seqgpt restart")

# Loading
STARTING = Phrase("Starting")
LOOKING_FOR = Phrase("Looking for {model}")
DOWNLOADING = Phrase("Downloading {model}: {done} of {total} MB")
LOADING = Phrase("Loading {model}")
WARMING_UP = Phrase("Warming up")
NO_SUCH_FOLDER = Phrase("The model folder {folder} does not exist. Check --model.")
NOT_A_MODEL = Phrase(
    "The folder {folder} is not a whole model: it has no {missing}. Check --model."
)
CANNOT_DOWNLOAD = Phrase(
    "Could not download {model} ({cause}). Try ./launch.sh --source {other}, set HF_ENDPOINT to "
    "a mirror, or give --model a folder."
)
NO_MODELSCOPE = Phrase("ModelScope's client is not installed. Run: ./launch.sh --source modelscope")
CANNOT_LOAD = Phrase(
    "Could not load the model in {folder} ({cause}). If a file is damaged, download it again."
)
NO_ENCODER = Phrase(
    "The sentence encoder is not available ({cause}). Give --encoder a hub id or a folder, "
    "or none to do without."
)
ENCODER_OFF = Phrase("This needs the sentence encoder, which --encoder none has switched off.")
WITHOUT_ENCODER = Phrase("The model answered alone, which may change the answer. {reason}")
FALLING_BACK = Phrase(
    "SeqGPT-560M is not available, so {model} is answering instead. It reads English only. {reason}"
)
CPU_CHOSEN = Phrase("The service was started with --device cpu.")
CPU_BUILD = Phrase("This build of torch has no CUDA support.")
CUDA_UNAVAILABLE = Phrase("torch finds no usable GPU. Check the driver and CUDA_VISIBLE_DEVICES.")
NO_KERNELS = Phrase("This build of torch cannot run on this GPU ({cause}).")
GPU_WRONG = Phrase("The GPU failed the self-test.")
NO_CUDA = Phrase("--device cuda cannot be used. {reason}")
NO_MEMORY_TO_LOAD = Phrase(
    "The model has too little free memory on {device}. Free some, then run: seqgpt restart"
)
GPU_FULL = Phrase("The GPU had too little free memory for the model.")
DIED_LOADING = Phrase(
    "The worker was killed {count} times while it loaded the model, which usually means too "
    "little memory. Free some, then run: seqgpt restart"
)

# How the model is run
NEEDS_TUNED = Phrase(
    "--precision {precision} needs the tuned backend. {cause} Use --precision full."
)
PLAIN_ASKED_FOR = Phrase("{flag} runs on the plain one.")
PLAIN_FAMILY = Phrase(
    "The tuned backend is not proven for {family} models, so the plain one runs this."
)
PLAIN_SETTING = Phrase(
    "The tuned backend is not proven with this model's {setting}, so the slower plain one runs it."
)
NO_GEN_TOKEN = Phrase(
    "This BLOOM model has no [GEN] token, so it is asked in plain English and not in SeqGPT's "
    "format. If it is a SeqGPT, copy the original tokenizer files into its folder."
)
TRANSLATES = Phrase("This model was trained to translate. Do not rely on it for labels or fields.")
BACKENDS = {"tuned": Phrase("tuned"), "plain": Phrase("plain")}
HALF_WEIGHTS = Phrase("{stored} weights, fp32 arithmetic")
AS_SERVED = Phrase("as the server has it")
AS_PUBLISHED = Phrase(
    "The self-test passed ({way}): the answer is the one that the makers published."
)
FINITE = Phrase("The self-test passed ({way}): all scores are finite.")
AGREES = Phrase("The self-test passed ({way}): the scores agree with plain transformers.")
ODD_BUT_AGREES = Phrase(
    "The self-test passed ({way}): the scores agree with plain transformers. The answer is not "
    "the makers' published one, as may be right for a fine-tuned model."
)
NOT_COMPARED = Phrase(
    "The self-test is not complete ({way}): there is too little free memory to compare with "
    "plain transformers. Free some, then run: seqgpt doctor --check"
)
SAFER = Phrase("The self-test failed ({way}). {cause} The slower, safer path is taken ({safer}).")
NO_SAFER = Phrase(
    "The self-test failed ({way}). {cause} Memory is too short for fp32. Try --backend plain."
)
NOT_FINITE = Phrase("A score was not finite.")
PASS_FAILED = Phrase("A pass failed: {cause}.")
SCORES_DIFFER = Phrase("The scores were {gap} off those of plain transformers.")
BAD_WEIGHTS = Phrase(
    "The model fails its self-test even on plain transformers in fp32. {cause} Download it again."
)

# Codebooks
NOTHING_ASKED = Phrase("Give labels, fields, or both, or a language to translate into.")
NOT_A_CODEBOOK = Phrase("A codebook has a list of `questions`.")
UNREADABLE_CODEBOOK = Phrase("Cannot read the codebook {path} ({cause}).")
YAML_ALIAS = Phrase("A codebook cannot hold YAML aliases.")
CODEBOOK_VERSION = Phrase("The codebook has version {version}, and this release reads version 1.")
TOO_MANY_QUESTIONS = Phrase("A codebook has at most {limit} questions.")
BAD_QUESTION_NAME = Phrase(
    "Each question needs a name of its own, with no space around it: “{name}”."
)
IN_QUESTION = Phrase("Question {name}: {reason}")
UNKNOWN_KEY = Phrase("There is no key `{key}`. The keys are: {keys}")
MISSING_KEY = Phrase("`{key}` is missing.")
NO_SUCH_TYPE = Phrase(
    "“{written}” is no type. Write one as in total [money, one]. The types are {types}."
)
WRONG_VALUE = Phrase("`{key}` takes a value such as {wanted}.")

give_codes("model", globals())
