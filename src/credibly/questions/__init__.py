"""Questions about several parameters at once."""
