"""Which bytes may come next, and how a task asks a backend about them."""
