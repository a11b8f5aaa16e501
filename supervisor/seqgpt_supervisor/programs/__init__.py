"""The programs that supervisord runs, apart from the web process."""
