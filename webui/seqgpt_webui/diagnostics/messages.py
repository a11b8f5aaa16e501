"""The sentences of verdicts, checks and admin actions."""

from seqgpt.wording.phrase import Phrase, give_codes

HEALTHY = Phrase(
    "The model is ready, {waiting} waiting, CPU at {cpu}, memory at {memory}.",
    "模型已就绪，{waiting} 个请求在排队，CPU {cpu}，内存 {memory}。",
)
NOTHING_TO_DO = Phrase("Nothing needs doing.", "无需处理。")

NOT_STARTED = Phrase("supervisord is not running.", "supervisord 未在运行。")
START_IT = Phrase("Start the service: seqgpt up", "启动服务：seqgpt up")
WORKER_STATE = Phrase(
    "The model's process does not listen, and supervisord says {state}.",
    "模型进程未在监听，supervisord 显示其状态为 {state}。",
)
RESTART_LOOP = Phrase(
    "The model's process has restarted {count} times in a minute.",
    "模型进程在一分钟内重启了 {count} 次。",
)
ALL_FAIL = Phrase(
    "The model failed on the last {count} requests.", "最近 {count} 个请求都因模型出错而失败。"
)
CHECK_REMOTE = Phrase(
    "Look at the engine's server. Requests resume when it is back.",
    "请检查推理服务器，恢复后请求会自动继续。",
)
READ_LOG = Phrase(
    "Read the end of the log (seqgpt logs), mend the cause, and restart the service.",
    "查看日志末尾（seqgpt logs），排除原因后重启服务。",
)
WAIT = Phrase("Wait. Requests are taken as soon as it is ready.", "请稍候，就绪后即可接受请求。")
SILENT = Phrase(
    "The model's process has not answered for {time}.", "模型进程已有 {time} 没有响应。"
)
STALLED = Phrase(
    "{count} requests are waiting, and no pass has finished for {time}.",
    "{count} 个请求在等待，已有 {time} 没有完成任何一轮计算。",
)
RESTART = Phrase(
    "Restart the service. The watchdog will do so shortly by itself.",
    "重启服务。看门狗稍后也会自动重启它。",
)
CHECK_RAY = Phrase(
    "Ray is replacing the others. If they stay away, look at its nodes with: ray status",
    "Ray 正在替换其余副本。若迟迟不恢复，请用 ray status 查看各节点。",
)

GPU_FULL = Phrase(
    "GPU {index} has {used} of {total} in use: {ours} ours, {others} other processes', "
    "{unaccounted} unaccounted for.",
    "GPU {index} 的显存已用 {used}（共 {total}）：本服务 {ours}，"
    "其他进程 {others}，来源不明 {unaccounted}。",
)
RAN_OUT = Phrase(
    "The model ran out of memory {count} times in the last minute.",
    "最近一分钟内模型 {count} 次内存不足。",
)
CLEAR_STRAYS = Phrase("Clear stray GPU processes.", "清理残留的 GPU 进程。")
LOWER_BATCH = Phrase("Start again with a lower --batch-tokens.", "调低 --batch-tokens 后重新启动。")
GPU_UNUSED = Phrase(
    "This machine has a GPU ({name}), but the model runs on the CPU. {reason}",
    "本机有 GPU（{name}），但模型在 CPU 上运行。{reason}",
)
INSTALL_CUDA = Phrase(
    "Run ./launch.sh down and ./launch.sh, which picks the build of torch that suits the driver.",
    "请运行 ./launch.sh down 和 ./launch.sh，它会选择适合当前驱动的 torch。",
)
REPORT_IT = Phrase(
    "The answers can be trusted, but come slower. Update torch and the driver, or download a "
    "report and file it as a bug.",
    "回答可信，但速度较慢。请更新 torch 和驱动，或下载报告并提交问题。",
)
FREE_THE_GPU = Phrase(
    "Make the GPU available, then restart the service.", "确保 GPU 可用后重启服务。"
)
GPU_BUSY = Phrase(
    "GPU {index} is {busy} busy while {count} requests wait.",
    "GPU {index} 利用率 {busy}，同时有 {count} 个请求在排队。",
)
ADD_REPLICA = Phrase(
    "Add a replica on another GPU, with --replicas.", "用 --replicas 在另一块 GPU 上增加副本。"
)
GPU_HOT = Phrase(
    "GPU {index} is {busy} busy and slowed down by heat, at {temperature} °C.",
    "GPU {index} 利用率 {busy}，因过热而降频，温度 {temperature} °C。",
)
GPU_CAPPED = Phrase(
    "GPU {index} is {busy} busy and slowed down by its power limit.",
    "GPU {index} 利用率 {busy}，因功耗上限而降频。",
)
CHECK_COOLING = Phrase("Look at the GPU's cooling and power.", "检查 GPU 的散热和供电。")
DRIVER_SLOW = Phrase(
    "A call to the GPU driver has taken {time}.", "一次 GPU 驱动调用已耗时 {time}。"
)
DRIVER_FAILED = Phrase("Calls to the GPU driver fail.", "GPU 驱动调用失败。")
DRIVER_MISMATCH = Phrase(
    "The GPU driver and its library differ in version.", "GPU 驱动与其运行库的版本不一致。"
)
GPU_LOST = Phrase("The driver has lost GPU {index}.", "驱动已无法访问 GPU {index}。")
CHECK_DRIVER = Phrase(
    "Look at the driver with nvidia-smi and dmesg. A reboot may be needed.",
    "用 nvidia-smi 和 dmesg 检查驱动，可能需要重启机器。",
)

CPU_TAKEN = Phrase(
    "The CPU is {busy} busy: other processes take {others}, and this service {ours}.",
    "CPU 使用率 {busy}：其他进程占 {others}，本服务占 {ours}。",
)
BUSIEST = Phrase(
    "The busiest is {name} (pid {pid}), with {cores} cores.",
    "占用最多的是 {name}（pid {pid}），{cores} 个核。",
)
STOP_OTHERS = Phrase("Stop or move the other processes.", "停止或迁走其他进程。")
CPU_THROTTLED = Phrase(
    "The quota of {cores} cores held the service back in {share} of periods.",
    "{cores} 个核的配额在 {share} 的周期内限制了本服务。",
)
RAISE_QUOTA = Phrase(
    "Raise the CPU quota, or lower --threads.", "提高 CPU 配额，或调低 --threads。"
)
GPU_STARVED = Phrase(
    "This service keeps the CPU {busy} busy while its GPU idles.",
    "本服务的 CPU 使用率达 {busy}，而 GPU 却很空闲。",
)
MODEL_SLOW = Phrase(
    "The model itself took {time} for a text of {chars} characters, on {device}.",
    "模型本身处理 {chars} 个字符的文本用了 {time}（{device}）。",
)
MORE_POWER = Phrase(
    "Give the service more cores or a faster GPU.", "为服务分配更多的核或更快的 GPU。"
)

MEMORY_FULL = Phrase(
    "Memory is {share} full: {used} of {limit}, of which this service has {ours}.",
    "内存已用 {share}：{used}（共 {limit}），其中本服务占 {ours}。",
)
SWAPPING = Phrase("The machine is swapping {size} a second.", "机器正以每秒 {size} 的速度换页。")
OOM_KILLED = Phrase(
    "The kernel has killed {count} processes for lack of memory in ten minutes.",
    "十分钟内，内核因内存不足终止了 {count} 个进程。",
)
LARGEST = Phrase(
    "The largest other process is {name} (pid {pid}), with {size}.",
    "其他进程中最大的是 {name}（pid {pid}），占 {size}。",
)
FREE_MEMORY = Phrase("Free some memory, or raise the limit.", "释放内存，或提高内存上限。")
FILES_FULL = Phrase(
    "{name} has {count} files open, and may have {limit}.",
    "{name} 已打开 {count} 个文件，上限为 {limit}。",
)
OUT_OF_FILES = Phrase(
    "The web process can open no more files (errno 24).", "网页进程已无法再打开文件（errno 24）。"
)
RAISE_FILES = Phrase(
    "Raise the limit with --open-files, and the hard one with ulimit -Hn.",
    "用 --open-files 提高上限，必要时用 ulimit -Hn 提高硬上限。",
)

QUEUE_TIME = Phrase(
    "Requests spend {share} of their time in the queue, and P90 is {time}. {waiting} are waiting.",
    "请求有 {share} 的时间在排队，P90 为 {time}。当前 {waiting} 个在等待。",
)
QUEUE_DEEP = Phrase(
    "A burst has {waiting} requests waiting, and {refused} were refused in the last minute.",
    "突发流量导致 {waiting} 个请求在排队，最近一分钟拒绝了 {refused} 个。",
)
JOB_SLOWS = Phrase(
    "The file job {job} ({done} of {rows} rows) has {share} of the model's time. Other requests "
    "spend {queued} of theirs waiting, and P90 is {time}.",
    "文件任务 {job}（{done} / {rows} 行）占用了模型 {share} 的时间。"
    "其他请求有 {queued} 的时间在排队，P90 为 {time}。",
)
WORK_SLOWS = Phrase(
    "A visitor's work ({title}) has {share} of the model's time, and P90 is {time}.",
    "一位访客的工作（{title}）占用了模型 {share} 的时间，P90 为 {time}。",
)
LET_IT_END = Phrase(
    "Let it finish. It stops if its visitor leaves.", "请等它完成。访客离开后它会自动停止。"
)
JOB_IS = Phrase("It is {name}, of visitor {owner}.", "该任务是访客 {owner} 的 {name}。")
PAUSE_JOB = Phrase(
    "Pause that job under Running work, or let it finish.",
    "在“进行中的工作”里暂停该任务，或等它完成。",
)
WATCHDOG_STATE = Phrase(
    "The watchdog is {state}, so nothing would restart a model that hangs.",
    "看门狗状态为 {state}，模型卡住时不会被自动重启。",
)
START_WATCHDOG = Phrase(
    "Start it: supervisorctl start seqgpt-watchdog", "启动它：supervisorctl start seqgpt-watchdog"
)
SLOW_THE_BURST = Phrase(
    "Have the caller send fewer requests at once, or send them as a file job.",
    "请调用方减少并发请求，或改用文件任务。",
)
LONG_TEXT = Phrase(
    "Request {id} took {time} for {chars} characters. A tiny probe takes {probe}, and took "
    "{baseline} at start-up.",
    "请求 {id} 处理 {chars} 个字符用了 {time}。微型探测请求耗时 {probe}，启动时为 {baseline}。",
)
LONG_ANSWER = Phrase(
    "Request {id} ran to the token limit, in {time}. A tiny probe takes {probe}, and took "
    "{baseline} at start-up.",
    "请求 {id} 的回答达到了词元上限，用时 {time}。微型探测请求耗时 {probe}，启动时为 {baseline}。",
)
SHORTEN = Phrase(
    "Send shorter or fewer texts, or send them as a file job.", "缩短或减少文本，或改用文件任务。"
)
WEB_SILENT = Phrase(
    "The model is fine, but the web process does not answer on this machine.",
    "模型正常，但网页进程在本机上没有响应。",
)
WEB_SLOW = Phrase(
    "The web process adds {time} to a request, apart from the model's time.",
    "在模型耗时之外，网页进程给每个请求增加了 {time}。",
)
RESTART_WEB = Phrase(
    "Restart the web process: the button, or seqgpt restart --web",
    "重启网页进程：点按钮，或运行 seqgpt restart --web",
)
ROUND_TRIP = Phrase(
    "The browser's round trip takes {time}, which is {share} of a request. "
    "The server takes {server}.",
    "浏览器往返耗时 {time}，占一次请求的 {share}。服务器只用了 {server}。",
)
CHECK_NETWORK = Phrase(
    "Check DNS, proxies and browser extensions, and compare with another client.",
    "检查 DNS、代理和浏览器扩展，并与其他客户端对比。",
)

# Run check
STEP_WORKER = Phrase("A tiny text, straight to the model", "极短文本，直接发给模型")
STEP_LOOPBACK = Phrase("The same through HTTP on this machine", "同一文本，经本机 HTTP")
STEP_BROWSER = Phrase("The same from this browser", "同一文本，从当前浏览器")
STEP_USUAL = Phrase("A text of usual length", "常规长度的文本")
STEP_PORT = Phrase("Connecting to {address}", "连接 {address}")
STEP_NAME = Phrase("Looking up the page's name", "解析页面域名")
CHECK_PASSED = Phrase("No step is slower than it should be.", "各步骤的耗时均正常。")
CHECK_JUMPS = Phrase("The time jumps at this step: {step}", "耗时在这一步陡增：{step}")
CHECK_FAILS = Phrase("This step fails: {step}", "这一步失败了：{step}")

# Admin
NEEDS_ADMIN = Phrase(
    "This needs the admin token, from the file admin.token in SEQGPT_HOME.",
    "此操作需要管理员令牌，见 SEQGPT_HOME 中的 admin.token 文件。",
)
WRONG_TOKEN = Phrase(
    "That is not the admin token. It is the content of {path} on {host}.",
    "这不是管理员令牌。正确的令牌在 {host} 的 {path} 文件中。",
)
STRAYS_UNKNOWN = Phrase(
    "The GPU driver does not say which processes hold memory, so there may be others.",
    "GPU 驱动未能提供占用显存的进程，因此可能还有其他进程。",
)
STRAYS_UNACCOUNTED = Phrase(
    "{size} on GPU {index} belongs to no process that can be seen here. Look on the host, or in "
    "other containers.",
    "GPU {index} 上有 {size} 不属于这里可见的任何进程。请在宿主机或其他容器中查找。",
)
NONE_TICKED = Phrase(
    "No process was ticked, so nothing was ended.", "没有勾选进程，因此没有结束任何进程。"
)
ALREADY_RESTARTING = Phrase("A restart is already under way.", "重启已在进行中。")
NOT_SUPERVISED = Phrase(
    "This web process is not run by supervisord, so nothing would start it again.",
    "当前网页进程不由 supervisord 管理，退出后无法自动启动。",
)
RESTARTED = Phrase(
    "The model was restarted, and answered after {time}.", "模型已重启，{time} 后成功完成推理。"
)
WEB_RESTARTING = Phrase(
    "The web process is restarting. This page will reload by itself.",
    "网页进程正在重启，本页稍后会自动刷新。",
)
STRAYS_CLEARED = Phrase(
    "Ended: {ended}. Survived: {survived}. Not touched: {refused}. GPU memory freed: {freed}.",
    "已结束：{ended}。仍存活：{survived}。未处理：{refused}。释放显存：{freed}。",
)

give_codes("diagnostics", globals())
