"""The formats' names and suffixes. This imports nothing, so the command line can list them."""

TEXT_FORMATS = ("text", "csv", "latex", "markdown", "html", "typst")
SUFFIXES = {
    ".txt": "text",
    ".csv": "csv",
    ".tex": "latex",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".typ": "typst",
    ".docx": "word",
}
