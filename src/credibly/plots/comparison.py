"""The posterior above its credible interval and the confidence intervals."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import interval_name, level, probability
from ..display.words import given
from ..inputs.options import Options, takes_options
from ..inputs.types import Data, Kind
from ..models.comparison import compare, posteriors_of
from ..stats.density import density
from ..wording.classical import RECIPES
from .columns import Column, flanked, notes_column
from .estimates import Estimate, curves_of, estimates_of, trouble_captions
from .intervals import INTERVAL_ROLES, axis_limits, interval_marks
from .render import Size, render
from .scene import INK, MUTED, Axis, Caption, Key, Line, Panel, Points
from .shapes import SHAPE_ROLES, Density, raised, shape_marks, span_of
from .visuals import Visuals

#: Where the densities stand, and how high, in rows.
_BASE, _HEIGHT = 0.8, 6.0


@takes_options
def plot_comparison(
    data: Data,
    classical: xr.Dataset | None = None,
    *,
    null: float | None = None,
    ci_prob: float | None = None,
    ci_kind: Kind | None = None,
    alternative: str | None = None,
    labels: Mapping[str, str] | None = None,
    math: bool = False,
    visuals: Visuals | None = None,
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
    math, visuals, backend, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the panels "labels", "comparison" and "estimates".

    Examples
    --------
    >>> import credibly as cr
    >>> figure = cr.plot_comparison(cr.beta_binomial(26, 40), backend="none")
    >>> figure.get_viz("caption", panel="comparison")[0]["string"]
    'only some intervals exclude 0.5'
    """
    if isinstance(data, xr.Dataset) and "approach" in data.dims:
        raise TypeError("A comparison holds no density. Give the arguments of `compare` instead.")
    asked: dict[str, Any] = {"null": null, "ci_prob": ci_prob, "alternative": alternative}
    found = compare(data, classical, ci_kind=ci_kind, **asked, **options)
    rows = estimates_of(found, Naming())
    parameter, naming = rows[0].records.details["parameter"], Naming(labels, math=math)
    naming.check([parameter, *found["approach"].values])
    for row in rows:
        approach = row.text("approach")
        renamed = row["bayesian"] or approach in (labels or {})
        row.parameter = naming.of_variable(approach) if renamed else RECIPES.get(approach, approach)
    ours = [row for row in rows if row["bayesian"]]
    theirs, fits = rows[len(ours) :], posteriors_of(data)
    shapes = [_shape(fits[row.text("approach")], parameter, row, options) for row in ours]

    centre, prob = float(found["null"]), float(found["ci_prob"])
    spans = [*map(span_of, shapes), *(row.nested.ravel() for row in rows)]
    limits = axis_limits(np.concatenate(spans), [centre])
    heights = -np.arange(len(rows)) - 0.4 * ~found["bayesian"].values
    plot = Panel(
        "comparison", Axis(limits, label=naming.of_variable(parameter)), Axis((0, 1)), 22.0, 0.0
    )
    top, null_text = _BASE + 1.05 * _HEIGHT, given(centre)
    keys: list[Key] = [
        (
            Points("key", [], [], INK if len(ours) > 1 else "C0"),
            f"posterior median and {interval_name(rows[0].probs[0], rows[0].kind)}",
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
        color, shaded = f"C{i % 10}", row.nested[0] if len(ours) == 1 else np.empty((0, 2))
        scale = _HEIGHT * peaks[i] / peaks.max()
        plot.marks += [raised(mark, scale, _BASE) for mark in shape_marks(shape, shaded, color)]
        plot.marks += interval_marks([row], heights[[i]], plot.x, (color, "circle", False))
    plot.marks += interval_marks(theirs, heights[len(ours) :], plot.x, (MUTED, "square", True))
    if found["disagree"]:
        plot.captions = [Caption(f"only some intervals exclude {null_text}")]
    plot.captions += trouble_captions(rows[0].records.troubles)

    sided = {"two-sided": "two-sided"}.get(found.attrs["alternative"], "one-sided")
    right = [
        Column("estimate", "Estimate", [row.shown("estimate") for row in rows], "right"),
        Column("limits", f"{level(prob)} interval", [row.interval() for row in rows]),
        Column(
            "p_greater",
            f"P(above {null_text})",
            [r.shown("p_greater", "probability") for r in rows],
            "right",
        ),
        Column("p_value", f"p, {sided}", [probability(row["p_value"]) for row in rows], "right"),
        notes_column(rows),
    ]
    panels = flanked(
        plot, heights, [Column("label", "", [row.parameter for row in rows])], right, top
    )
    roles = (*SHAPE_ROLES, *INTERVAL_ROLES, "null", "note")
    return render(
        panels, backend, keys=keys, col_wrap=3, figsize=figsize, visuals=visuals, roles=roles
    )


def _shape(fit: Data, parameter: str, row: Estimate, options: Options) -> Density:
    """A model may have further parameters, which `compare` left out by itself."""
    shapes = curves_of(density(fit, row.probs[0], row.kind, **options))
    return next((shape for shape in shapes if shape["parameter"] == parameter), shapes[0])
