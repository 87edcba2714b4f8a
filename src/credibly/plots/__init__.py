"""Figures. Each plot describes its panels (`scene`), and `render` draws them on any backend."""
