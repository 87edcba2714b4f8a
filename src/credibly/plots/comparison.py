"""The posterior above its credible interval and the confidence intervals."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection

from ..display.names import literal
from ..display.numbers import brief, level, probability, typeset
from ..inputs.options import Options, takes_options
from ..models.comparison import compare, posteriors_of
from ..prose.claims import RECIPES
from ..stats.density import density
from .columns import Column, flanked, notes_column
from .estimates import Estimate, by_row
from .intervals import axis_limits, interval_marks
from .outcomes import check_names, renamed
from .render import Size, render
from .scene import INK, MUTED, Area, Axis, Caption, Key, Line, Mark, Panel, Points
from .shapes import shape_marks, span_of

#: Where the densities stand, and how high, in rows.
_BASE, _HEIGHT = 0.8, 6.0


@takes_options
def plot_comparison(
    data: Any,
    classical: xr.Dataset | None = None,
    *,
    null: float | None = None,
    ci_prob: float | None = None,
    ci_kind: str = "hdi",
    alternative: str | None = None,
    labels: Mapping[str, str] | None = None,
    math: bool = False,
    backend: str | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """The posterior under each prior, above its credible interval and the confidence intervals.

    The numbers are those of `compare` and `density`.

    Parameters
    ----------
    data, classical, null, ci_prob, ci_kind, alternative
        As in `compare`: one posterior or a dict of them by prior, and the classical analysis.
    labels : dict, optional
        New names for the parameter, the priors and the classical methods.
    math, backend, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the panels "labels", "comparison" and "estimates".
    """
    if isinstance(data, xr.Dataset) and "approach" in data.dims:
        raise TypeError("A comparison holds no density. Give the arguments of `compare` instead.")
    asked: dict[str, Any] = {"null": null, "ci_prob": ci_prob, "alternative": alternative}
    found = compare(data, classical, ci_kind=ci_kind, **asked, **options)
    parameter, kind = found.attrs["parameter"], found.attrs["ci_kind"]
    check_names(labels, [parameter, *found["approach"].values])
    rows = [_estimate(values, kind, labels, math) for values in by_row(found, ["approach"])]
    ours = [row for row in rows if row["bayesian"]]
    theirs, fits = rows[len(ours) :], posteriors_of(data)
    shapes = [_shape(fits[row.values["approach"]], parameter, row, options) for row in ours]

    centre, prob = float(found["null"]), float(found["ci_prob"])
    spans = [*map(span_of, shapes), *(row.limits.ravel() for row in rows)]
    limits = axis_limits(np.concatenate(spans), [centre])
    heights = -np.arange(len(rows)) - 0.4 * ~found["bayesian"].values
    plot = Panel(
        "comparison", Axis(limits, label=renamed(parameter, labels, math)), Axis((0, 1)), 22.0, 0.0
    )
    top, null_text = _BASE + 1.05 * _HEIGHT, typeset(brief(centre))
    keys: list[Key] = [
        (
            Points("key", [], [], INK if len(ours) > 1 else "C0"),
            f"posterior median and {rows[0].interval_name}",
        ),
        (
            Points("key", [], [], MUTED, "square", True),
            f"estimate and {level(prob)} confidence interval",
        ),
    ]
    if limits[0] < centre < limits[1]:
        line = Line("null", [centre, centre], [heights.min() - 0.7, top], MUTED, 0.1, "dotted")
        plot.marks.append(line)
        keys.append((line, f"null, {null_text}"))
    peaks = np.nan_to_num([np.median(np.sort(shape["density"])[-20:]) for shape in shapes], nan=1.0)
    for i, (row, shape) in enumerate(zip(ours, shapes, strict=True)):
        color, shaded = f"C{i % 10}", row.limits[0] if len(ours) == 1 else np.empty((0, 2))
        scale = _HEIGHT * peaks[i] / peaks.max()
        plot.marks += [_raised(mark, scale) for mark in shape_marks(shape, shaded, color)]
        plot.marks += interval_marks([row], heights[[i]], limits, (color, "circle", False))
    plot.marks += interval_marks(theirs, heights[len(ours) :], limits, (MUTED, "square", True))
    if found["disagree"]:
        plot.captions = [Caption(f"only some intervals exclude {null_text}")]

    sided = {"two-sided": "two-sided"}.get(found.attrs["alternative"], "one-sided")
    right = [
        Column("estimate", "Estimate", [row.median_text for row in rows], "right"),
        Column("limits", f"{level(prob)} interval", [row.interval_text for row in rows]),
        Column(
            "p_greater", f"P(above {null_text})", [r.chance("p_greater") for r in rows], "right"
        ),
        Column("p_value", f"p, {sided}", [probability(row["p_value"]) for row in rows], "right"),
        notes_column(rows),
    ]
    panels = flanked(plot, heights, [Column("label", "", [row.name for row in rows])], right, top)
    return render(panels, backend, keys=keys, col_wrap=3, figsize=figsize)


def _estimate(
    values: dict[str, Any], kind: str, labels: Mapping[str, str] | None, math: bool
) -> Estimate:
    key = values["approach"]
    name = renamed(key, labels, math)
    if not values["bayesian"] and key not in (labels or {}):
        name = RECIPES.get(key, name)
    limits = np.array([[[values["ci_lower"], values["ci_upper"]]]])
    values = values | {"median": values["estimate"]}
    return Estimate(literal(key), name, "", values, limits, [values["ci_prob"]], kind, False)


def _shape(fit: Any, parameter: str, row: Estimate, options: Options) -> dict[str, Any]:
    """A model may have further parameters, which `compare` left out by itself."""
    shapes = by_row(density(fit, row.probs[0], row.kind, **options).compute(), ["parameter"])
    return next((shape for shape in shapes if shape["parameter"] == parameter), shapes[0])


def _raised(mark: Mark, scale: float) -> Mark:
    if isinstance(mark, Area):
        return replace(mark, bottom=_BASE, top=_BASE + scale * np.asarray(mark.top))
    return replace(mark, y=_BASE + scale * np.asarray(mark.y))
