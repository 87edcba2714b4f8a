"""The one model that every format is written from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from ..display.markup import pieces, with_errors_raised, with_powers
from ..display.names import MATH
from ..display.numbers import typeset

Kind = Literal["text", "number", "interval", "plus-minus"]
EMPTY = "–"
#: A table with more lines than this may break across pages.
ONE_PAGE = 40
_HEAD = re.compile(r"[^\d.∞]*\d*")
#: Widths in a book font. Its figures, and the average letter, take half an em.
_EMS = {
    ".": 0.25,
    ",": 0.25,
    " ": 0.25,
    "[": 0.33,
    "]": 0.33,
    "−": 0.65,
    "%": 0.83,
} | dict.fromkeys("<>+", 0.65)


def ems(text: str) -> float:
    """Roughly how wide a marked text is."""
    return sum(_EMS.get(c, 0.7 if c.isupper() else 0.5) for piece, _ in pieces(text) for c in piece)


class Figures(str):
    """A cell of an extra row that holds ASCII numbers, and no words."""


class ExtraRow(NamedTuple):
    label: str
    #: By model.
    cells: dict[str, str]


@dataclass
class Column:
    """Text cells are marked text; the others hold ASCII numbers."""

    name: str
    header: str
    cells: list[str]
    kind: Kind = "number"
    #: The model that it belongs to, where several stand side by side.
    span: str = ""
    #: On a page, the letters of each cell's notes.
    marks: Sequence[str] = ()

    def typeset(self, on_page: bool = False) -> list[str]:
        cells = self.cells
        if self.kind != "text":
            cells = [typeset(cell) or EMPTY for cell in cells]
            raised = with_errors_raised if self.kind == "plus-minus" else with_powers
            cells = list(map(raised, cells)) if on_page else cells
        return list(map(_with_mark, cells, self.marks)) if self.marks else cells

    @cached_property
    def ems(self) -> float:
        padded = set(map(str.__add__, self.typeset(on_page=True), self.padding()))
        return max(map(ems, [self.header, *padded]))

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
        starts = [cell[:head].lstrip("[") for cell, head in zip(self.cells, heads, strict=True)]
        longest = typeset(re.sub(r"\d", "0", max(starts, key=len, default="")))
        return [longest[: len(longest) - len(start)] for start in starts]


@dataclass
class Cells:
    columns: list[Column]
    #: So many of the first columns name the rows.
    keys: int
    caption: str = ""
    label: str = ""
    #: Sentences under the table.
    footnote: list[str] = field(default_factory=list)
    #: The rows below a rule.
    extra: Sequence[ExtraRow] = ()
    #: What each note in the rows means.
    meanings: dict[str, str] = field(default_factory=dict)
    #: The headings that stand before a row, each after its depth; and the depth of rows.
    headings: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    indents: dict[int, int] = field(default_factory=dict)
    #: Where rows are left out of a long table, and how many.
    gap: tuple[int, int] | None = None

    @property
    def size(self) -> int:
        return len(self.columns[0].cells)

    @property
    def lines(self) -> int:
        return self.size + sum(map(len, self.headings.values())) + len(self.extra)

    @property
    def ems(self) -> float:
        return sum(1 + column.ems for column in self.columns)

    def only(self, rows: Sequence[int]) -> "Cells":
        columns = [
            replace(
                c, cells=[c.cells[r] for r in rows], marks=c.marks and [c.marks[r] for r in rows]
            )
            for c in self.columns
        ]
        headings = {at: self.headings.get(row, []) for at, row in enumerate(rows)}
        indents = {at: self.indents.get(row, 0) for at, row in enumerate(rows)}
        return replace(self, columns=columns, headings=headings, indents=indents)

    def extra_lines(self, raw: bool = False) -> Iterator[list[tuple[str, int]]]:
        """The label and the cells of each extra row, with the number of columns that each spans."""
        spans = groupby(column.span for column in self.columns[self.keys :])
        models = [(model, len(list(columns))) for model, columns in spans]
        for label, by_model in self.extra:
            cells = [(by_model.get(model, ""), count) for model, count in models]
            if not raw:
                cells = [
                    (typeset(t) if isinstance(t, Figures) else t or EMPTY, n) for t, n in cells
                ]
            yield [(label, self.keys), *cells]

    def extra_cells(self, raw: bool = False) -> Iterator[list[str]]:
        """The same for a format in which no cell spans columns."""
        for line in self.extra_lines(raw):
            yield [cell for text, count in line for cell in (text, *[""] * (count - 1))]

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
            # Side by side, a note belongs to one model, and stands on its interval if it can.
            own = [at for at, c in enumerate(columns) if c.span == column.span]
            intervals = [at for at in own if column.span and columns[at].kind == "interval"]
            at = (intervals or own or [0])[0]
            columns[at] = replace(columns[at], marks=marks)
        legend = [f"{_raised(letters[n])} {n}: {meaning}." for n, meaning in self.meanings.items()]
        return replace(self, columns=columns, footnote=self.footnote + legend, meanings={})


def _with_mark(text: str, letters: str) -> str:
    # After maths, a bare letter would read as part of an exponent.
    return text + _raised(f"({letters})" if letters and text.endswith(MATH) else letters)


def _raised(letters: str) -> str:
    return f"{MATH}{{}}^{{\\mathrm{{{letters}}}}}{MATH}" if letters else ""
