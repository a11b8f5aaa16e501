"""Pure functions of text: labels as typed, word boundaries, windows and offsets."""
