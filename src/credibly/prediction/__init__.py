"""New observations, and whether their intervals hold the outcomes."""
