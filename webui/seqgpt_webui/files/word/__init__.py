"""The text of a Word file, as Word shows it."""
