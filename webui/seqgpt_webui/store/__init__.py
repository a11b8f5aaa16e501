"""Projects and jobs on disk, and all SQL. Methods and functions here block."""
