"""Planning a study: what it will be able to decide, and how large it must be."""
