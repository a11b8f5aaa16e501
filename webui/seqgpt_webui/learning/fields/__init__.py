"""Learning to extract. `extractor.py` says how the parts fit together."""
