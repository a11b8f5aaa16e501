"""Prompt formats: how each model family wants to be asked, and how it answers."""
