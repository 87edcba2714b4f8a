"""What tables, prose and plots share: digits, names, and saving a file whole."""
