"""Runs the service under supervisord: settings, start, stop, restart and the watchdog."""
