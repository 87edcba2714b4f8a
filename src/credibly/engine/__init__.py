"""Run a statistic over a selection: in blocks, on threads, from files or lazily."""
