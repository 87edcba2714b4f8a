"""Open traces that are stored on disk."""
