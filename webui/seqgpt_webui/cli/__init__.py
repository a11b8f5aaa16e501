"""The `seqgpt` command."""
