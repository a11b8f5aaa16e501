"""From options to a running engine: the files, the format, the backend and its self-test."""
