"""What the best answers add up to: rows, trends, accuracy and themes."""
