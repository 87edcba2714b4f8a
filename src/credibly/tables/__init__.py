"""Tables: one model of formatted cells, and a writer for each format."""
