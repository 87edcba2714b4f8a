"""`table`, and the object that it returns."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from ..display.names import Naming, marked
from ..display.saving import replacing
from ..inputs.labels import as_names
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.types import Data
from ..measures.custom import with_measures
from ..messages import choice, spelt, unknown
from ..results.account import is_result
from ..stats.fits import is_several, summarise_each, summarised
from ..wording import read
from . import paged, plain
from .cells import Cells
from .formats import SUFFIXES, TEXT_FORMATS
from .formatting import canonical, chosen
from .layout import Layout
from .word import write_word

_WRITERS = {
    "text": plain.as_text,
    "csv": plain.as_csv,
    "markdown": plain.as_markdown,
    "latex": paged.as_latex,
    "html": paged.as_html_table,
    "typst": paged.as_typst,
}
_MOST_SHOWN, _ENDS = 100, 15


class Table:
    """A formatted table. Print it, show it in a notebook, or write it in any format."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def _cells(self, format: str) -> Cells:
        # Data for other programs has no headings, so each row keeps its full name.
        return self._layout.cells(flat=format in ("csv", "pandas"))

    def _shown(self) -> Cells:
        return self._layout.cells(_ENDS if self._layout.size > _MOST_SHOWN else None)

    def __repr__(self) -> str:
        return plain.as_text(self._shown()).rstrip("\n")

    def _repr_html_(self) -> str:
        return paged.as_html_table(self._shown())

    def render(self, format: str = "text") -> str:
        """The whole table as "text", "csv", "latex", "markdown", "html" or "typst"."""
        format = choice("format", format, TEXT_FORMATS)
        return _WRITERS[format](self._cells(format))

    def to_latex(self) -> str:
        """A booktabs table or, past 40 rows, a longtable."""
        return self.render("latex")

    def to_markdown(self) -> str:
        """A pipe table, as GitHub and Pandoc read it."""
        return self.render("markdown")

    def to_html(self) -> str:
        """A `<table>` with its style."""
        return self.render("html")

    def to_typst(self) -> str:
        """A Typst figure."""
        return self.render("typst")

    def to_csv(self) -> str:
        """The cells without caption or footnote. Text that starts like a formula gets a `'`."""
        return self.render("csv")

    def to_pandas(self) -> pd.DataFrame:
        """The cells as strings. For the numbers themselves, use the summary's `to_dataframe()`."""
        return plain.as_frame(self._cells("pandas"))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a .tex, .md, .html, .typ, .csv, .txt or .docx file, whole or not at all."""
        suffix = Path(path).suffix.lower()
        if format is None and suffix not in SUFFIXES:
            raise unknown("suffix", suffix, SUFFIXES)
        format = choice("format", format or SUFFIXES[suffix], (*TEXT_FORMATS, "word"))
        cells = self._cells(format)
        with replacing(path) as scratch:
            if format == "word":
                write_word(cells, scratch)
            else:
                text = paged.as_html_page(cells) if format == "html" else _WRITERS[format](cells)
                # Without the mark, Excel misreads every accent.
                scratch.write_text(text, "utf-8-sig" if format == "csv" else "utf-8")


@takes_options
def table(
    data: Data,
    *,
    columns: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    caption: str = "",
    label: str = "",
    digits: int | Mapping[str, int] | None = None,
    group_rows: bool = False,
    footnote: bool | str = True,
    headers: Mapping[str, str] | None = None,
    note: str = "",
    **keywords: Unpack[SummaryOptions],
) -> Table:
    """A table that a journal would take as it is.

    Parameters
    ----------
    data
        The result of `summary` or of another statistic; anything that `summary` takes; or a dict
        of fits or summaries, which are set side by side.
    columns : list of str, optional
        Which columns, in order, by their names in the result. "interval" and "rope" stand for
        both of their limits. Of draws, any measure can be named, such as "mode". Notes are always
        shown.
    labels : dict, optional
        New names, by variable or by row: {"mu": "Mean effect", "effect[Boston]": "Boston"}.
    labeller : optional
        One of ArviZ's, such as `MapLabeller`.
    math : bool, default False
        Read `$...$` as LaTeX maths in `labels`, the labeller's names and the caption. Labels that
        come from the data are never maths.
    caption, label : str, optional
        The label is for cross-references, such as "tab:effects".
    digits : int or dict, optional
        Decimals of the estimates, for all or by variable or row. Without it, each row shows two
        significant digits of half its interval's width. A limit always gets the digits that show
        its side of the null and the ROPE.
    group_rows : bool, default False
        Put each variable's name over its rows.
    footnote : bool or str, default True
        Define the columns under the table. Text goes before the definitions, as `note` does.
    headers : dict, optional
        New headers, by the column's name: {"median": "OR", "parameter": "Predictor"}.
    note : str, optional
        Your own note, which opens the footnote.
    **keywords
        Those of `summary`, such as `rope` and `var_names`, if `data` is not yet a result.
    """
    if label and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:._-]*", label):
        raise ValueError(
            f'{spelt("label")} takes letters, digits and ":._-", as in "tab:1"; got {label!r}.'
        )
    columns = None if columns is None else as_names(columns)
    fits = data if is_several(data) else {"": data}
    assert isinstance(fits, dict)
    asked: dict[str, Any] = dict(keywords)
    if columns and not any(map(is_result, fits.values())):
        asked["extra"] = with_measures(keywords.get("extra"), columns)
    results = summarise_each(fits, **asked) if fits is data else {"": summarised(data, **asked)}
    models = {marked(name, math): read(result) for name, result in results.items()}
    every, naming = list(models.values()), Naming(labels, labeller, math)
    known = [name for records in every for name in records.known_names]
    naming.check(known)
    if isinstance(digits, Mapping):
        Naming(dict.fromkeys(digits, "")).check(known, "digits")
    names = chosen(every, columns)
    renamed = {
        canonical(every[0], name): marked(own, math) for name, own in (headers or {}).items()
    }
    for name in renamed.keys() - {*names, *every[0].keys}:
        raise unknown("column in `headers`:", name, [*every[0].keys, *names])
    notes = [marked(own, math) for own in (note, footnote) if own and isinstance(own, str)]
    layout = Layout(
        models,
        names,
        naming,
        digits,
        group_rows,
        marked(caption or "", math),
        label or "",
        bool(footnote),
        renamed,
        " ".join(own if own.endswith((".", "!", "?")) else f"{own}." for own in notes),
    )
    layout.cells(min(1, layout.size))  # Bad arguments should fail here, not when it is printed.
    return Table(layout)
