"""Tasks: which tokens may come next, and what the answer means. They hold no tensors."""
