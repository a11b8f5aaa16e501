"""The text of a PDF, as its pages look."""
