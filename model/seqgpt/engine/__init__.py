"""The one queue: admit, plan, schedule, cache."""
