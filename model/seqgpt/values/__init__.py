"""Typed values: where in a text one stands, and what it means."""
