"""The sentences of verdicts, checks and admin actions."""

from seqgpt.wording.phrase import Phrase, give_codes

HEALTHY = Phrase(
    "Every probe has just passed, {waiting} waiting, CPU at {cpu}, memory at {memory}."
)
NOTHING_TO_DO = Phrase("Nothing needs doing.")

NOT_STARTED = Phrase("supervisord is not running.")
START_IT = Phrase("Start the service: seqgpt up")
WORKER_STATE = Phrase("The model's process does not listen, and supervisord says {state}.")
RESTART_LOOP = Phrase("The model's process has restarted {count} times in a minute.")
ALL_FAIL = Phrase("The model failed on the last {count} requests.")
CHECK_REMOTE = Phrase("Look at the engine's server. Requests resume when it is back.")
READ_LOG = Phrase("Read the end of the log (seqgpt logs), mend the cause, and restart the service.")
WAIT = Phrase("Wait. Requests are taken as soon as it is ready.")
SILENT = Phrase("The model's process has not answered for {time}.")
STALLED = Phrase("{count} requests are waiting, and no pass has finished for {time}.")
RESTART = Phrase("Restart the service. The watchdog will do so shortly by itself.")
CHECK_RAY = Phrase(
    "Ray is replacing the others. If they stay away, look at its nodes with: ray status"
)

DISK_FULL = Phrase(
    "The disk has {free} free. Texts are still answered, but files and corrections are refused."
)
NO_MORE_FILES = Phrase("The disk can hold no more files, so uploads and corrections are refused.")
DISK_LOW = Phrase("The disk has only {free} of {total} free.")
FREE_DISK = Phrase(
    "Make room on the disk of SEQGPT_HOME, or remove what is under Recently deleted."
)
NEED_ENCODER = Phrase("What needs it is refused, and jobs wait.")
MEND_ENCODER = Phrase("Put its files back or let it be downloaded. It is tried again by itself.")

PATHS = {
    "model": Phrase("Asking the model"),
    "encoder": Phrase("Asking the encoder"),
    "database": Phrase("Writing to a database"),
    "child": Phrase("Running a child process"),
}
PATH_FAILS = Phrase("{path} has been failing for {time}. The last error: {error}")
PATH_LATE = Phrase("{path} has been slow for {time}, and no known cause explains it.")
ENCODER_LOADING = Phrase(
    "The sentence encoder has been downloading or loading for {time}. What needs it waits."
)
REMOTE_SLOW = Phrase("The remote engine took {time} for a request of {chars} characters.")
RELIEVE_REMOTE = Phrase("Look at the engine's server. If our jobs fill it, lower --max-running.")
REMOTE_LATE = Phrase("For {time} the remote engine has been late with a single token.")
RAISE_DISK_QUOTA = Phrase("Raise --disk-quota-gb, or remove what is under Recently deleted.")
UNOPENED = Phrase("Projects or jobs that cannot be opened: {count}.")
UNOPENED_ARE = Phrase("Their folders in SEQGPT_HOME: {folders}.")
RESTORE_FOLDERS = Phrase(
    "Put their folders back from a backup and restart the web process, or delete them in Projects."
)
PATH_UNCHECKED = Phrase("{path} has not passed yet.")
ROUTE_FAILS = Phrase(
    "{route} has failed {count} of {requests} times, beginning {time} ago. The last error: {error}"
)
ROUTE_SLOW = Phrase(
    "{route} was slow {count} of {requests} times, beginning {time} ago. It waited up to {longest} "
    "for something other than the model."
)
IS_LOCKED = Phrase(
    "Another program has had a database locked for {time}, so its project or job has to wait."
)
END_HOLDER = Phrase("Close that program, or let it finish.")
ANSWER_CHANGED = Phrase("A fixed text no longer gets the answer that it should.")
CHILD_DIES = Phrase("A new child process ends without answering.")
CHILD_STALLED = Phrase("A child process has work, and has not run for {time}.")
READINGS_OLD = Phrase("The last readings are {time} old.")
LOOK_AGAIN = Phrase("Look again in a few seconds.")
READ_WEB_LOG = Phrase(
    "Read the end of the log (seqgpt logs seqgpt-web), mend the cause, and restart the web process."
)
CHECK_HOME = Phrase("Look at SEQGPT_HOME: its disk, its permissions and the file that is named.")

GPU_FULL = Phrase(
    "GPU {index} has {used} of {total} in use: {ours} ours, {others} other processes', "
    "{unaccounted} unaccounted for."
)
RAN_OUT = Phrase("The model ran out of memory {count} times in the last minute.")
CLEAR_STRAYS = Phrase("Clear stray GPU processes.")
LOWER_BATCH = Phrase("Start again with a lower --batch-tokens.")
GPU_UNUSED = Phrase("This machine has a GPU ({name}), but the model runs on the CPU. {reason}")
INSTALL_CUDA = Phrase(
    "Run ./launch.sh down and ./launch.sh, which picks the build of torch that suits the driver."
)
REPORT_IT = Phrase(
    "The answers can be trusted, but come slower. Update torch and the driver, or download a "
    "report and file it as a bug."
)
FREE_THE_GPU = Phrase("Make the GPU available, then restart the service.")
GPU_BUSY = Phrase("GPU {index} is {busy} busy while {count} requests wait.")
ADD_REPLICA = Phrase("Add a replica on another GPU, with --replicas.")
GPU_HOT = Phrase("GPU {index} is {busy} busy and slowed down by heat, at {temperature} °C.")
GPU_CAPPED = Phrase("GPU {index} is {busy} busy and slowed down by its power limit.")
CHECK_COOLING = Phrase("Look at the GPU's cooling and power.")
DRIVER_SLOW = Phrase("A call to the GPU driver has taken {time}.")
DRIVER_FAILED = Phrase("Calls to the GPU driver fail.")
DRIVER_MISMATCH = Phrase("The GPU driver and its library differ in version.")
GPU_LOST = Phrase("The driver has lost GPU {index}.")
CHECK_DRIVER = Phrase("Look at the driver with nvidia-smi and dmesg. A reboot may be needed.")

CPU_TAKEN = Phrase(
    "The CPU is {busy} busy: other processes take {others}, and this service {ours}."
)
BUSIEST = Phrase("The busiest is {name} (pid {pid}), with {cores} cores.")
STOP_OTHERS = Phrase("Stop or move the other processes.")
CPU_THROTTLED = Phrase("The quota of {cores} cores held the service back in {share} of periods.")
RAISE_QUOTA = Phrase("Raise the CPU quota, or lower --threads.")
GPU_STARVED = Phrase("This service keeps the CPU {busy} busy while its GPU idles.")
MODEL_SLOW = Phrase("The model itself took {time} for a text of {chars} characters, on {device}.")
MORE_POWER = Phrase("Give the service more cores or a faster GPU.")

MEMORY_FULL = Phrase("Memory is {share} full: {used} of {limit}, of which this service has {ours}.")
SWAPPING = Phrase("The machine is swapping {size} a second.")
OOM_KILLED = Phrase("The kernel has killed {count} processes for lack of memory in ten minutes.")
LARGEST = Phrase("The largest other process is {name} (pid {pid}), with {size}.")
FREE_MEMORY = Phrase("Free some memory, or raise the limit.")
FILES_FULL = Phrase("{name} has {count} files open, and may have {limit}.")
OUT_OF_FILES = Phrase("The web process can open no more files (errno 24).")
RAISE_FILES = Phrase("Raise the limit with --open-files, and the hard one with ulimit -Hn.")

QUEUE_TIME = Phrase(
    "Requests spend {share} of their time in the queue, and P90 is {time}. {waiting} are waiting."
)
QUEUE_DEEP = Phrase(
    "A burst has {waiting} requests waiting, and {refused} were refused in the last minute."
)
JOB_SLOWS = Phrase(
    "The file job {job} ({done} of {rows} rows) has {share} of the model's time. Other requests "
    "spend {queued} of theirs waiting, and P90 is {time}."
)
WORK_SLOWS = Phrase(
    "A visitor's work ({title}) has {share} of the model's time, and P90 is {time}."
)
LET_IT_END = Phrase("Let it finish. It stops if its visitor leaves.")
JOB_IS = Phrase("It is {name}, of visitor {owner}.")
PAUSE_JOB = Phrase("Pause that job under Running work, or let it finish.")
WATCHDOG_STATE = Phrase("The watchdog is {state}, so nothing would restart a model that hangs.")
START_WATCHDOG = Phrase("Start it: supervisorctl start seqgpt-watchdog")
SLOW_THE_BURST = Phrase("Have the caller send fewer requests at once, or send them as a file job.")
LONG_TEXT = Phrase(
    "Request {id} took {time} for {chars} characters. A tiny probe takes {probe}, and took "
    "{baseline} at start-up."
)
LONG_ANSWER = Phrase(
    "Request {id} ran to the token limit, in {time}. A tiny probe takes {probe}, and took "
    "{baseline} at start-up."
)
SHORTEN = Phrase("Send shorter or fewer texts, or send them as a file job.")
WEB_SILENT = Phrase("The model is fine, but the web process does not answer on this machine.")
WEB_SLOW = Phrase("The web process adds {time} to a request, apart from the model's time.")
RESTART_WEB = Phrase("Restart the web process: the button, or seqgpt restart --web")
ROUND_TRIP = Phrase(
    "The browser's round trip takes {time}, which is {share} of a request. The server takes "
    "{server}."
)
CHECK_NETWORK = Phrase(
    "Check DNS, proxies and browser extensions, and compare with another client."
)

# Run check
STEP_WORKER = Phrase("A tiny text, straight to the model")
STEP_LOOPBACK = Phrase("The same through HTTP on this machine")
STEP_BROWSER = Phrase("The same from this browser")
STEP_USUAL = Phrase("A text of usual length")
STEP_PORT = Phrase("Connecting to {address}")
STEP_NAME = Phrase("Looking up the page's name")
CHECK_PASSED = Phrase("No step is slower than it should be.")
CHECK_JUMPS = Phrase("The time jumps at this step: {step}")
CHECK_FAILS = Phrase("This step fails: {step}")

# Admin
NEEDS_ADMIN = Phrase("This needs the admin token, from the file admin.token in SEQGPT_HOME.")
WRONG_TOKEN = Phrase("That is not the admin token. It is the content of {path} on {host}.")
STRAYS_UNKNOWN = Phrase(
    "The GPU driver does not say which processes hold memory, so there may be others."
)
STRAYS_UNACCOUNTED = Phrase(
    "{size} on GPU {index} belongs to no process that can be seen here. Look on the host, or in "
    "other containers."
)
NONE_TICKED = Phrase("No process was ticked, so nothing was ended.")
ALREADY_RESTARTING = Phrase("A restart is already under way.")
NOT_SUPERVISED = Phrase(
    "This web process is not run by supervisord, so nothing would start it again."
)
RESTARTED = Phrase("The model was restarted, and answered after {time}.")
WEB_RESTARTING = Phrase("The web process is restarting. This page will reload by itself.")
STRAYS_CLEARED = Phrase(
    "Ended: {ended}. Survived: {survived}. Not touched: {refused}. GPU memory freed: {freed}."
)

give_codes("diagnostics", globals())
