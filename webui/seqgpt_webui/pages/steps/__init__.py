"""The Projects tab: the list, and a project's steps."""
