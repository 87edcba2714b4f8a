"""`table`, and the object that it returns."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

import pandas as pd

from ..display.markup import printable
from ..display.names import Naming
from ..display.saving import replacing
from ..inputs.labels import as_names
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.types import Data
from ..measures.custom import with_measures
from ..messages import choice, unknown
from ..results.account import is_result
from ..stats.fits import is_several, summarise_each, summarised
from ..wording import read
from . import latex, paged, plain
from .cells import Cells
from .extra_rows import ExtraRows
from .formats import SUFFIXES, TEXT_FORMATS
from .layout import Fit, Layout
from .look import Look, Sections, laid_out, named_order
from .word import write_word

_WRITERS = {
    "text": plain.as_text,
    "csv": plain.as_csv,
    "markdown": plain.as_markdown,
    "latex": latex.as_latex,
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
        return printable(plain.as_text(self._shown()).rstrip("\n"))

    def _repr_html_(self) -> str:
        return paged.as_html_table(self._shown())

    def render(self, format: str = "text") -> str:
        """The whole table as "text", "csv", "latex", "markdown", "html" or "typst"."""
        format = choice("format", format, TEXT_FORMATS)
        return _WRITERS[format](self._cells(format))

    def to_latex(self) -> str:
        """A booktabs table or, past 40 lines, a longtable."""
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
    sections: Sections | None = None,
    extra_rows: ExtraRows | None = None,
    style: Literal["interval", "plus-minus"] = "interval",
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
    sections : dict, optional
        Headed groups of rows, in order: {"Effects": ["age", "arm[b]"], "Scale": "sigma"}. Rows
        that none names come last.
    extra_rows : dict, optional
        Rows below a rule: {"Observations": 944}. Side by side, give a list or a dict of values.
    style : {"interval", "plus-minus"}, default "interval"
        "plus-minus" writes the median with its distances to the limits: 12.3 +1.1 −0.9.
    **keywords
        Those of `summary`, such as `rope` and `var_names`, if `data` is not yet a result.

    Examples
    --------
    >>> import credibly as cr
    >>> from scipy.stats import norm
    >>> laws = {"age": norm(12.3, 0.5), "dose": norm(4, 1)}
    >>> shown = cr.table(laws, columns=["median", "interval"], extra_rows={"N": 944})
    >>> print(shown.to_csv(), end="")
    Parameter,Median,95% HDI
    age,12.30,"[11.32, 13.28]"
    dose,4.0,"[2.0, 6.0]"
    N,944,
    """
    look = Look(
        columns=columns,
        labels=labels,
        labeller=labeller,
        math=math,
        caption=caption,
        label=label,
        digits=digits,
        group_rows=group_rows,
        footnote=footnote,
        headers=headers,
        note=note,
        sections=sections,
        extra_rows=extra_rows,
        style=style,
    )
    fits = data if is_several(data) else {"": data}
    assert isinstance(fits, dict)
    asked: dict[str, Any] = dict(keywords)
    if columns and not any(map(is_result, fits.values())):
        asked["extra"] = with_measures(keywords.get("extra"), as_names(columns))
    results = summarise_each(fits, **asked) if fits is data else {"": summarised(data, **asked)}
    naming = Naming(labels, labeller, math)
    each = {name: Fit(read(result), naming, {}) for name, result in results.items()}
    return Table(laid_out(each, look, named_order(each, keywords)))
