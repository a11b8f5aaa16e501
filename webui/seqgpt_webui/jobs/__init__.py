"""Running a file through the model, and writing it out with its answers."""
