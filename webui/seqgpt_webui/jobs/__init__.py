"""File jobs: a whole table through the model, kept on disk so that no row is lost."""
