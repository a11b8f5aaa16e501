"""The wording of the Diagnostics tab."""

from seqgpt.wording.phrase import Phrase

# Causes
SERVICE_DOWN = Phrase("The model is down", "模型未在运行")
CAUSE_LOADING = Phrase("The model is loading", "模型正在加载")
WORKER_HUNG = Phrase("The model is stuck", "模型卡住了")
REPLICAS_MISSING = Phrase("Some replicas are missing", "部分副本不可用")
SELF_TEST = Phrase("The self-test did not pass", "自检未通过")
GPU_MEMORY = Phrase("GPU memory is nearly full", "显存快用完了")
GPU_UNUSED = Phrase("The GPU is not being used", "GPU 没有被使用")
GPU_SATURATED = Phrase("The GPU is at its limit", "GPU 已满负荷")
GPU_DRIVER = Phrase("The GPU driver is in trouble", "GPU 驱动异常")
CPU_BOUND = Phrase("The CPU is the bottleneck", "CPU 是瓶颈")
MEMORY_PRESSURE = Phrase("Memory is short", "内存紧张")
OPEN_FILES = Phrase("Too many open files", "打开的文件过多")
QUEUE_BACKLOG = Phrase("Requests are piling up", "请求正在积压")
LONG_INPUTS = Phrase("The inputs are long", "输入过长")
WEB_LAYER = Phrase("The web process is slow", "网页进程响应慢")
NETWORK = Phrase("The network is slow", "网络较慢")
WATCHDOG_DOWN = Phrase("The watchdog is not running", "看门狗未在运行")
HEALTHY = Phrase("All is well", "一切正常")
ALSO = Phrase("Also", "另外")
AGE = Phrase("Measured {age} s ago", "{age} 秒前测得")
RESTART_UNDER_WAY = Phrase("Restarting:", "正在重启：")

# Actions
TOKEN_HINT = Phrase(
    "Admin token, from SEQGPT_HOME/admin.token", "管理员令牌，见 SEQGPT_HOME/admin.token"
)
PID = Phrase("pid", "进程号")
SIGN_IN = Phrase("Sign in to act", "登录后操作")
SIGN_OUT = Phrase("Sign out", "退出登录")
RUN_CHECK = Phrase("Run check", "运行检查")
RESTART = Phrase("Restart service", "重启服务")
CLEAR_STRAYS = Phrase("Clear stray GPU processes", "清理残留 GPU 进程")
REPORT = Phrase("Download a report", "下载报告")
CONFIRM_RESTART = Phrase(
    "Restarting the model gives requests five seconds to finish, and the page stays up. "
    "Restarting the web process reloads everybody's page. File jobs go on afterwards.",
    "重启模型会给进行中的请求留五秒钟，页面保持可用；重启网页进程会刷新所有人的页面。文件任务之后会自动继续。",
)
RESTART_MODEL = Phrase("Restart the model", "重启模型")
RESTART_WEB = Phrase("Restart the web process", "重启网页进程")
CANCEL = Phrase("Cancel", "取消")
PICK = Phrase("Processes to end", "要结束的进程")
END_PICKED = Phrase("End the ticked processes", "结束勾选的进程")
NO_STRAYS = Phrase(
    "No process holds a GPU on this host, and this service has left none behind.",
    "本机没有进程占用 GPU，本服务也没有残留进程。",
)
STRAYS_HOST = Phrase("This covers the host {host} only.", "仅涵盖主机 {host}。")
KIND_ORPHAN = Phrase("Our orphan", "本服务的残留")
KIND_OTHER = Phrase("Somebody else's", "其他人的")
KIND_LIVE = Phrase("Our live worker", "本服务正在使用")
KIND_UNIDENTIFIABLE = Phrase("Unidentifiable", "无法识别")
PROTECTED = Phrase("protected", "受保护")
WHOSE = Phrase("Whose", "归属")
USER = Phrase("User", "用户")
COMMAND = Phrase("Command", "命令")
STEP = Phrase("Step", "步骤")
TOOK = Phrase("Took", "耗时")
EXPECTED = Phrase("Expected", "参考值")

# Figures
LATENCY = Phrase("Latency, P50", "延迟（P50）")
CPU = Phrase("CPU", "CPU")
MEMORY = Phrase("Memory", "内存")
CONTAINER_MEMORY = Phrase("Memory of the container", "容器内存")
WAITING = Phrase("Waiting", "排队中")
LATENCY_NOTE = Phrase("P90 {p90} · {rate} requests a second", "P90 {p90} · 每秒 {rate} 个请求")
QUEUE_NOTE = Phrase(
    "{running} running · batch {batch} · {refusals} refused, {errors} failed in a minute",
    "{running} 个进行中 · 批大小 {batch} · 一分钟内拒绝 {refusals}、失败 {errors}",
)
CPU_NOTE = Phrase("ours {ours} · {cores} usable cores", "本服务 {ours} · 可用 {cores} 核")
MEMORY_NOTE = Phrase(
    "ours {ours} of {limit} · swap {swap}", "本服务 {ours} / {limit} · 交换区 {swap}"
)
SPAN = Phrase("last {time}", "最近 {time}")
CHARTS_SPAN = Phrase("Charts go back", "图表范围")
AN_HOUR, A_DAY, A_WEEK = (
    Phrase("An hour", "一小时"),
    Phrase("A day", "一天"),
    Phrase("A week", "一周"),
)
RUNNING_WORK = Phrase("Running work", "进行中的工作")
MODEL_TIME = Phrase("Of the model's time", "占模型时间")
INCIDENTS = Phrase("Incidents of the last week", "最近一周的事件")
ENDED_BY = Phrase("Ended by", "结束原因")
CRASH = Phrase("A crash", "崩溃")
EXIT_CODE = Phrase("exit code {code}", "退出码 {code}")
NOT_BACK = Phrase("not back yet", "尚未恢复")
VERDICT_BEFORE = Phrase("Verdict before", "此前的诊断")
RESTART_MARK = Phrase("A process ended", "有进程退出")
WHERE_TIME_GOES = Phrase("Where the time goes", "时间花在哪里")
OVER_REQUESTS = Phrase("recent requests: {count}", "最近 {count} 个请求")
NO_REQUESTS = Phrase("No request has been answered in the last hour.", "最近一小时没有处理过请求。")
SHARE = Phrase("Share", "占比")
WEB = Phrase("Web layer", "网页层")
BROWSER = Phrase("Browser's round trip", "浏览器往返")
SLOWEST = Phrase("Slowest requests", "最慢的请求")
SIZE_NOTE = Phrase("{chars} chars, {tokens} tokens", "{chars} 字符，{tokens} 词元")
PROGRAMS = Phrase("Programs", "进程")
STATE = Phrase("State", "状态")
FILES = Phrase("Open files", "打开的文件")
LOG = Phrase("End of the model's log", "模型日志末尾")
ADMIN_ONLY = Phrase("Sign in to see the log and past actions.", "登录后可查看日志和操作记录。")
ACTIONS = Phrase("Recent actions", "最近的操作")
REPLICAS = Phrase("Replicas", "副本")
NODE = Phrase("Node", "节点")
DEVICE = Phrase("Device", "设备")
TEXTS_ANSWERED = Phrase("Texts answered", "已处理文本")
TIME_A_TEXT = Phrase("Time a text, P50", "每条耗时（P50）")
THREADS = Phrase("threads: {count}", "{count} 线程")
REPLICA_READY = Phrase("Ready", "就绪")
REPLICA_SILENT = Phrase("Does not answer", "没有响应")
REPLICA_STARTING = Phrase("Starting, or waiting for room", "正在启动或等待资源")

GPU_BUSY = Phrase("Utilisation", "利用率")
GPU_MEMORY_USED = Phrase("GPU memory", "显存")
GPU_SPLIT = Phrase(
    "ours {ours} · others {others} · unaccounted {unaccounted} · of {total}",
    "本服务 {ours} · 其他 {others} · 来源不明 {unaccounted} · 共 {total}",
)
THROTTLED_HEAT = Phrase("slowed by heat", "因过热降频")
THROTTLED_POWER = Phrase("at its power limit", "已达功耗上限")
GPU_IS_LOST = Phrase("lost", "已丢失")
GPU_NO_GPU = Phrase("This machine has no NVIDIA GPU.", "本机没有 NVIDIA GPU。")
GPU_NO_DRIVER = Phrase("No NVIDIA driver is loaded here.", "本机未加载 NVIDIA 驱动。")
GPU_NO_PERMISSION = Phrase(
    "This user may not read the GPU's figures.", "当前用户无权读取 GPU 数据。"
)
GPU_MISMATCH = Phrase("The driver and its library differ in version.", "驱动与运行库的版本不一致。")
GPU_HUNG = Phrase("The driver does not answer.", "驱动没有响应。")
GPU_FAILED = Phrase("Calls to the driver fail.", "驱动调用失败。")
GPU_NONE = Phrase("Asking the driver…", "正在询问驱动…")
