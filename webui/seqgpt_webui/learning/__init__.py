"""Labels and values from examples, and which rows to ask about."""
