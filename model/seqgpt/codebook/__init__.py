"""What is asked of a text, and what comes back. Plain data that checks itself."""
