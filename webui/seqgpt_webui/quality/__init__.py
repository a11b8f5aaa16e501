"""How right the answers are: measuring, reviewing, and learning from corrections."""
