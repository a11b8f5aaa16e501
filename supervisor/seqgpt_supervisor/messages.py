"""What the audit log says, and supervisord's states."""

from seqgpt.wording.phrase import Phrase, give_codes

ADMIN_AT = Phrase("admin at {address}", "管理员（{address}）")
AN_ADMIN = Phrase("admin", "管理员")
COMMAND_LINE = Phrase("command line", "命令行")
WATCHDOG = Phrase("watchdog", "看门狗")

SIGN_IN = Phrase("sign in", "登录")
RUN_CHECK = Phrase("run check", "运行检查")
RESTART = Phrase("restart {program}", "重启 {program}")
CLEAR_STRAYS = Phrase("clear strays", "清理残留进程")
DOWNLOAD_REPORT = Phrase("download report", "下载报告")

CHANGE_JOB = Phrase("change job {job}", "更改任务 {job}")
JOB_STATES = {
    "paused": Phrase("paused", "已暂停"),
    "deleted": Phrase("deleted", "已删除"),
    "running": Phrase("resumed", "已继续"),
    "cancelled": Phrase("cancelled", "已取消"),
    "retried": Phrase("failed rows run again", "已重跑失败的行"),
}
BEGUN = Phrase("begun", "已开始")
DONE = Phrase("done", "已完成")
NO_PROGRESS = Phrase("no progress for {seconds} s", "{seconds} 秒没有进展")

STATES = {
    "RUNNING": Phrase("RUNNING", "运行中"),
    "STARTING": Phrase("STARTING", "启动中"),
    "STOPPING": Phrase("STOPPING", "停止中"),
    "STOPPED": Phrase("STOPPED", "已停止"),
    "BACKOFF": Phrase("BACKOFF", "等待重试"),
    "EXITED": Phrase("EXITED", "已退出"),
    "FATAL": Phrase("FATAL", "无法启动"),
    "UNKNOWN": Phrase("UNKNOWN", "未知"),
}

give_codes("supervisor", globals())
