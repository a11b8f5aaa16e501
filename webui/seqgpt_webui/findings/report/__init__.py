"""The report: what it says, and how it is written as a page or as a Word file."""
