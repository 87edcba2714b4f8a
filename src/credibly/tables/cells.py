"""The one model that every format is written from."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from ..display.markup import with_powers
from ..display.names import MATH
from ..display.numbers import typeset

Kind = Literal["text", "number", "interval"]
EMPTY = "–"
_HEAD = re.compile(r"[^\d.∞]*\d*")


@dataclass
class Column:
    """Text cells are marked text; the others hold ASCII numbers."""

    name: str
    header: str
    cells: list[str]
    kind: Kind = "number"
    #: The model that it belongs to, where several stand side by side.
    span: str = ""

    def typeset(self, powers: bool = False) -> list[str]:
        if self.kind == "text":
            return self.cells
        cells = [typeset(cell) or EMPTY for cell in self.cells]
        return [with_powers(cell) for cell in cells] if powers else cells

    def padding(self) -> list[str]:
        """The invisible characters that line up the decimal points.

        They go after a number, which is set flush right, and before an interval, set flush left.
        """
        if self.kind == "text":
            return [""] * len(self.cells)
        heads = [_HEAD.match(cell).end() for cell in self.cells]  # type: ignore[union-attr]
        if self.kind == "number":
            tails = ["" if "e" in c else c[h:] for c, h in zip(self.cells, heads, strict=True)]
            longest = re.sub(r"\d", "0", max(tails, key=len, default=""))
            return [
                "" if "e" in c else longest[len(t) :]
                for c, t in zip(self.cells, tails, strict=True)
            ]
        starts = [cell[1:head] for cell, head in zip(self.cells, heads, strict=True)]
        longest = typeset(re.sub(r"\d", "0", max(starts, key=len, default="")))
        return [longest[: len(longest) - len(start)] for start in starts]


@dataclass
class Cells:
    columns: list[Column]
    caption: str = ""
    label: str = ""
    #: Sentences under the table.
    footnote: list[str] = field(default_factory=list)
    #: What each note in the rows means.
    meanings: dict[str, str] = field(default_factory=dict)
    #: The heading that stands before a row, and the rows that stand under one.
    headings: dict[int, str] = field(default_factory=dict)
    indented: set[int] = field(default_factory=set)
    #: Where rows are left out of a long table, and how many.
    gap: tuple[int, int] | None = None

    @property
    def size(self) -> int:
        return len(self.columns[0].cells)

    def spans(self) -> list[tuple[str, int, int]]:
        """Each run of columns under one model: its name, first column and width. Or none."""
        found, start = [], 0
        for name, members in groupby(self.columns, lambda column: column.span):
            found.append((name, start, len(list(members))))
            start += found[-1][2]
        return found if any(name for name, _, _ in found) else []

    def flat_headers(self) -> list[str]:
        return [f"{c.span}: {c.header}" if c.span else c.header for c in self.columns]

    def notes(self) -> list[str]:
        return self.footnote + [f"{note}: {meaning}." for note, meaning in self.meanings.items()]

    def for_a_page(self) -> "Cells":
        """The notes as raised letters, since a page has no room for a column of them."""
        letters = dict(zip(self.meanings, "abcdefghijklmnop", strict=False))
        columns: list[Column] = []
        for column in self.columns:
            if column.name != "notes" or not columns:
                columns.append(column)
                continue
            marks = [",".join(letters[n] for n in notes.split(", ") if n) for notes in column.cells]
            if column.span:
                columns.append(
                    Column("notes", "", [_raised(m) for m in marks], "text", column.span)
                )
            else:
                # After maths, a bare letter would read as part of an exponent.
                named = [
                    name + _raised(f"({mark})" if mark and name.endswith(MATH) else mark)
                    for name, mark in zip(columns[0].cells, marks, strict=True)
                ]
                columns[0] = replace(columns[0], cells=named)
        legend = [f"{_raised(letters[n])} {n}: {meaning}." for n, meaning in self.meanings.items()]
        return replace(self, columns=columns, footnote=self.footnote + legend, meanings={})

    def width(self) -> int:
        """Roughly, in characters, with two between columns."""
        return sum(
            2
            + max(
                len(column.header),
                *(len(cell.partition(MATH)[0]) + 3 * cell.count("e-") for cell in column.cells),
            )
            for column in self.columns
            if column.cells
        )


def _raised(letters: str) -> str:
    return f"{MATH}{{}}^{{\\mathrm{{{letters}}}}}{MATH}" if letters else ""
