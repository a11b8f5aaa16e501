"""The process that owns the model, and how to talk to it."""
