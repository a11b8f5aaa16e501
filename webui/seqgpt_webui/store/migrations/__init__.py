"""From what each release stored to what is stored today. Every step survives a kill."""
