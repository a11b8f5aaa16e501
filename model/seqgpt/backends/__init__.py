"""Backends turn tokens into scores for candidate next tokens. Only they import torch."""
