"""Metrics and thresholds, as pure functions, for the page and `eval` alike."""
