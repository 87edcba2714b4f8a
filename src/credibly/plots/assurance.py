"""The chance of each answer, and the width of the interval, against the size of a study."""

from typing import Any

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection
from numpy.typing import ArrayLike

from ..display.records import Records
from ..display.words import given
from ..inputs.arguments import one_level
from ..inputs.types import Data
from ..planning.assurance import assurance
from ..planning.simulation import Experiment
from ..results.account import is_result, read_account
from ..wording import read
from ..wording.planning import size_label
from .estimates import DECISION_LOOKS
from .render import Size, render
from .scene import (
    FAINT,
    INK,
    MUTED,
    Area,
    Axis,
    Caption,
    Dash,
    Key,
    Line,
    Mark,
    Panel,
    Points,
    padded,
)
from .visuals import Visuals

_DASHES: dict[str, Dash] = {"reject": "solid", "undecided": "dotted", "accept": "dashed"}
_ROLES = (*_DASHES, "excludes_null", "width", "power", "error", "sizes")
#: With more sizes than this, markers would hide the line.
_MOST_MARKED = 25
_ERROR_ALPHA = 0.25


def plot_assurance(
    data: xr.Dataset | str | Experiment,
    n: ArrayLike | None = None,
    truth: Data | None = None,
    *,
    power: float | None = None,
    visuals: Visuals | None = None,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **keywords: Any,
) -> PlotCollection:
    """The chance of each decision, and the mean width of the interval, against n.

    The numbers are those of `assurance`. A simulation has a band of two Monte Carlo standard
    errors on each side.

    Parameters
    ----------
    data
        The result of `assurance`, or a family.
    n, truth, **keywords
        With a family, as in `assurance`.
    power : float, optional
        A chance to draw a line at, such as 0.8.
    visuals, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the dim `panel`: "assurance" and "width".

    Examples
    --------
    >>> import credibly as cr
    >>> plan = cr.assurance("binomial", range(10, 101), 0.75, rope=(0.45, 0.55))
    >>> cr.plot_assurance(plan, power=0.8, backend="none").viz["panel"].values.tolist()
    ['assurance', 'width']
    """
    if (isinstance(data, str) or callable(data)) and n is not None:
        data = assurance(data, n, truth, **keywords)
    elif not (isinstance(data, xr.Dataset) and is_result(data)):
        raise TypeError("Give the result of `assurance`, or a family with `n` and `truth`.")
    elif read_account(data).kind != "assurance":
        raise TypeError("Of ready results, this takes that of `assurance`.")
    elif keywords or n is not None or truth is not None:
        raise TypeError("This assurance is finished. Give the options to `assurance`.")
    records = read(data)
    sizes = records.values("n")
    x = Axis(padded(sizes), "numbers" if (sizes % 1).any() else "whole", size_label(records))
    panels: list[Panel] = []
    keys: list[Key] = []
    if any(name.startswith("p_") for name in records.columns):
        panel, keys = _chances(records, x, None if power is None else one_level(power, "power"))
        panels.append(panel)
    if np.isfinite(widths := records.values("mean_width")).any():
        y = Axis((0, padded([0, *widths])[1]), label=f"mean width of the {records.interval_name()}")
        marks = _curve(records, "mean_width", Line("width", [], [], INK, 0.15))
        panels.append(Panel("width", x, y, 16.0, 14.0, marks))
    if not panels:
        raise ValueError("A one-sided interval has no width to draw. Give a `rope` or a `null`.")
    if "simulations" in records.details:
        keys.append((Area("error", [], [], [], FAINT, 2 * _ERROR_ALPHA), "± 2 MCSE"))
    return render(
        panels,
        backend,
        keys=keys,
        visuals=visuals,
        roles=_ROLES,
        col_wrap=col_wrap,
        figsize=figsize,
    )


def _chances(records: Records, x: Axis, power: float | None) -> tuple[Panel, list[Key]]:
    looks = {
        word: (Line(word, [], [], DECISION_LOOKS[word][0], 0.17, dash), word)
        for word, dash in _DASHES.items()
    }
    looks["excludes_null"] = (
        Line("excludes_null", [], [], INK, 0.08),
        f"excludes {records.in_words('null')}",
    )
    looks = {word: own for word, own in looks.items() if f"p_{word}" in records}
    marks = [mark for word, own in looks.items() for mark in _curve(records, f"p_{word}", own[0])]
    keys: list[Key] = list(looks.values())
    if power is not None:
        wanted = Line("power", x.limits, [power, power], MUTED, 0.06, "dashed")
        marks.insert(0, wanted)
        keys.append((wanted, f"power {given(power)}"))
    panel = Panel("assurance", x, Axis((-0.03, 1.03), "percent", "probability"), 24.0, 14.0, marks)
    rope = f", ROPE {records.in_words('rope')}" if "rope_lower" in records else ""
    panel.captions = [Caption(records.interval_name() + rope)]
    return panel, keys


def _curve(records: Records, column: str, look: Line) -> list[Mark]:
    order = records.values("n").argsort()
    sizes, values, errors = (records.values(n)[order] for n in ("n", column, f"mcse_{column}"))
    marks: list[Mark] = [Line(look.role, sizes, values, look.color, look.width, look.dash)]
    if np.isfinite(errors).all():
        top = np.inf if column == "mean_width" else 1
        low, high = np.clip([values - 2 * errors, values + 2 * errors], 0, top)
        marks.insert(0, Area("error", sizes, low, high, look.color, _ERROR_ALPHA))
    if len(sizes) <= _MOST_MARKED:
        _, shape, hollow = DECISION_LOOKS.get(look.role, (INK, "circle", False))
        marks.append(Points("sizes", sizes, values, look.color, shape, hollow, 0.45))
    return marks
