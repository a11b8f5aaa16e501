"""What the audit log says, and supervisord's states."""

from seqgpt.wording.phrase import Phrase, give_codes

ADMIN_AT = Phrase("admin at {address}")
AN_ADMIN = Phrase("admin")
COMMAND_LINE = Phrase("command line")
WATCHDOG = Phrase("watchdog")

SIGN_IN = Phrase("sign in")
RUN_CHECK = Phrase("run check")
RESTART = Phrase("restart {program}")
CLEAR_STRAYS = Phrase("clear strays")
DOWNLOAD_REPORT = Phrase("download report")

CHANGE_JOB = Phrase("change job {job}")
JOB_STATES = {
    "paused": Phrase("paused"),
    "deleted": Phrase("deleted"),
    "running": Phrase("resumed"),
    "cancelled": Phrase("cancelled"),
    "retried": Phrase("failed rows run again"),
}
BEGUN = Phrase("begun")
ENDING = Phrase("ending process {pid}")
DONE = Phrase("done")
NO_PROGRESS = Phrase("no progress for {seconds} s")

STATES = {
    "RUNNING": Phrase("RUNNING"),
    "STARTING": Phrase("STARTING"),
    "STOPPING": Phrase("STOPPING"),
    "STOPPED": Phrase("STOPPED"),
    "BACKOFF": Phrase("BACKOFF"),
    "EXITED": Phrase("EXITED"),
    "FATAL": Phrase("FATAL"),
    "UNKNOWN": Phrase("UNKNOWN"),
}

give_codes("supervisor", globals())
