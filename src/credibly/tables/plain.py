"""Terminal text, Markdown and CSV."""

import csv
import io
import textwrap
import unicodedata
from typing import TYPE_CHECKING

from ..display.markup import markdown
from ..display.names import plain
from .cells import Cells, Column, Figures

if TYPE_CHECKING:
    import pandas as pd


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _aligned(column: Column, header: str, texts: list[str]) -> list[str]:
    """The header and the cells, all equally wide."""
    flush_right = column.kind == "number"
    spaces = [" " * len(padding) for padding in column.padding()]
    lines = [header] + [t + s if flush_right else s + t for t, s in zip(texts, spaces, strict=True)]
    widths = list(map(_width, lines))
    width = max(3, *widths)
    fills = [" " * (width - own) for own in widths]
    return [f + t if flush_right else t + f for t, f in zip(lines, fills, strict=True)]


def _indented(cells: Cells, texts: list[str], indent: str) -> list[str]:
    return [indent * cells.indents.get(row, 0) + text for row, text in enumerate(texts)]


def _spread(line: list[tuple[str, int]], grid: list[list[str]]) -> str:
    """Texts that each span some columns, the last of which is widened if need be."""
    texts, end = [], 0
    for text, count in line:
        end += count
        room = sum(_width(column[0]) + 2 for column in grid[end - count : end]) - 2
        spare = room - _width(plain(text))
        grid[end - 1] = [cell + " " * -spare for cell in grid[end - 1]]
        texts.append(plain(text) + " " * spare)
    return "  ".join(texts)


def as_text(cells: Cells) -> str:
    texts = [list(map(plain, column.typeset())) for column in cells.columns]
    texts[0] = _indented(cells, texts[0], "  ")
    grid = [_aligned(c, plain(c.header), t) for c, t in zip(cells.columns, texts, strict=True)]
    spanning = [[(name, count) for name, _, count in cells.spans()], *cells.extra_lines()]
    for spans in spanning:  # Widens the columns, so that the second pass lines up.
        _spread(spans, grid)
    top, *extra = (_spread(line, grid) for line in spanning)
    header, *body = ("  ".join(row) for row in zip(*grid, strict=True))
    width = _width(header)
    lines = [plain(cells.caption)] if cells.caption else []
    lines += ["─" * width, *([top] if top else []), header, "─" * width]
    for row, line in enumerate(body):
        if cells.gap and row == cells.gap[0]:
            lines.append(f"… {cells.gap[1]:,} more rows …")
        lines += ["  " * depth + plain(text) for depth, text in cells.headings.get(row, ())]
        lines.append(line)
    lines += ["─" * width, *extra] if extra else []
    lines.append("─" * width)
    notes = [plain(note) for note in cells.notes()]
    for paragraph in (" ".join(notes[: len(cells.footnote)]), *notes[len(cells.footnote) :]):
        lines += textwrap.wrap(paragraph, max(width, 72), break_on_hyphens=False)
    return "\n".join(line.rstrip() for line in lines) + "\n"


def as_markdown(cells: Cells) -> str:
    texts = [
        list(map(markdown, column.cells)) if column.kind == "text" else column.typeset()
        for column in cells.columns
    ]
    texts[0] = _indented(cells, texts[0], "&emsp;")
    headers = map(markdown, cells.flat_headers())
    grid = [_aligned(c, h, t) for c, h, t in zip(cells.columns, headers, texts, strict=True)]
    rules = ["-" * (_width(column[0]) - 1) for column in grid]
    rules = [
        f"{r}:" if c.kind == "number" else f":{r}"
        for c, r in zip(cells.columns, rules, strict=True)
    ]
    header, *body = (f"| {' | '.join(row)} |" for row in zip(*grid, strict=True))
    lines = [markdown(cells.caption), ""] if cells.caption else []
    lines += [header, f"| {' | '.join(rules)} |"]
    for row, line in enumerate(body):
        for depth, heading in cells.headings.get(row, ()):
            text = markdown(heading).strip()
            lines.append(
                f"| {f'&emsp;{text}' if depth else f'**{text}**'} |" + " |" * (len(grid) - 1)
            )
        lines.append(line)
    # Markdown has no rule within a table.
    lines += ["|" + " |" * len(grid)] if cells.extra else []
    lines += [f"| {' | '.join(map(markdown, extra))} |" for extra in cells.extra_cells()]
    if cells.notes():
        lines += ["", markdown(" ".join(cells.notes()))]
    return "\n".join(lines) + "\n"


def as_frame(cells: Cells) -> "pd.DataFrame":
    import pandas as pd

    rows = zip(*(map(plain, column.cells) for column in cells.columns), strict=True)
    extra = [tuple(str(plain(cell)) for cell in line) for line in cells.extra_cells(raw=True)]
    return pd.DataFrame([*rows, *extra], columns=list(map(plain, cells.flat_headers())))


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def tidy_csv(frame: "pd.DataFrame") -> str:
    """A DataFrame with every digit, and with its text made inert."""
    text = frame.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz", "timedelta"])
    inert = {
        n: own.map(lambda v: _inert(v) if isinstance(v, str) else v) for n, own in text.items()
    }
    headers = [_inert(str(name)) for name in frame]
    return frame.assign(**inert).to_csv(index=False, header=headers, lineterminator="\n")


def as_csv(cells: Cells) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_inert(plain(header)) for header in cells.flat_headers())
    columns = [
        [_inert(plain(cell)) for cell in column.cells] if column.kind == "text" else column.cells
        for column in cells.columns
    ]
    writer.writerows(zip(*columns, strict=True))
    for line in cells.extra_cells(raw=True):
        writer.writerow(c if isinstance(c, Figures) else _inert(plain(c)) for c in line)
    return stream.getvalue()
