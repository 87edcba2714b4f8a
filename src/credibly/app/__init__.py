"""The ROPE dashboard: widgets bound to the public functions."""
