"""The CPU's kernels, compiled in this process for this CPU."""
