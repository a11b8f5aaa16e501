"""The pages, the HTTP API and the `seqgpt` command."""
