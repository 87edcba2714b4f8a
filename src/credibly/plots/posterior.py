"""A panel for each parameter: its shape, interval, ROPE and decision."""

from collections.abc import Mapping
from typing import Unpack

import numpy as np
from arviz_base.labels import BaseLabeller
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import brief, typeset
from ..display.words import given, relation
from ..inputs.containers import as_trace
from ..inputs.options import DEFAULT_PROB, takes_options
from ..inputs.types import Data, Kind, Levels, PerRow, Rope
from ..stats.density import density_of
from ..stats.summary import summary
from .collection import Canvas, FacetOptions
from .estimates import ROPE_ALPHA, Estimate, curves_of, estimates_of, headings_of, selected
from .facets import facets_of_rows
from .intervals import INTERVAL_ROLES, axis_limits, interval_marks
from .lettering import width_of
from .priors import prior_line, prior_shapes
from .render import Size, check_panel_count
from .scene import (
    FAINT,
    INK,
    MAIN,
    MUTED,
    Axis,
    Caption,
    Dash,
    Key,
    Line,
    Panel,
    Texts,
    box,
    padded,
)
from .shapes import SHAPE_ROLES, Density, raised, shape_marks, span_of, spikes_of, unit_of
from .visuals import Visuals

ROLES = (*SHAPE_ROLES, *INTERVAL_ROLES, "rope", "null", "threshold", "prior", "spike_label")
#: Heights, where the density's peak is 1.
_FLOOR, _INTERVAL, _CEILING, _LABEL, _HIGHEST_PRIOR = -0.17, -0.085, 1.06, 0.22, 2.0
#: On each side, the axis grows by at most this share to show the prior.
_FOR_THE_PRIOR = 0.5
#: Less mass than this may lie off the axis unremarked.
_NEGLIGIBLE = 0.01


@takes_options
def plot_posterior(
    data: Data,
    ci_prob: Levels = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    null: PerRow | None = None,
    threshold: PerRow | None = None,
    rope: Rope | None = None,
    *,
    prior: Data | bool | None = None,
    labels: Mapping[str, str] | None = None,
    labeller: BaseLabeller | None = None,
    math: bool = False,
    plot_collection: PlotCollection | None = None,
    visuals: Visuals | None = None,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **options: Unpack[FacetOptions],
) -> PlotCollection:
    """A panel for each parameter, with its density, interval, ROPE, probabilities and decision.

    Counts are bars, a constant is a point, and a point mass is a spike with its probability. The
    darker area is the interval, or with `threshold` the mass above it. The numbers are those of
    `summary` and `density`.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or a dict of the last
        three.
    ci_prob, ci_kind, null, threshold, rope
        As in `summary`. Several levels nest, and the widest is printed and decides.
    prior : True, or a distribution, draws or a dict of them by variable, optional
        Draw the prior too, on the same scale. True takes the trace's `prior` group.
    labels : dict, optional
        New names, keyed by variable or by row.
    labeller : ArviZ labeller, optional
    math : bool, default False
        Set `$...$` in `labels` and the labeller's names as maths. All other text stays text.
    plot_collection : arviz_plots.PlotCollection, optional
        Draw on its panels, in its colours. The captions then stand inside the frames.
    visuals : dict, optional
        By role, such as "density", "interval", "rope", "title" or "caption": False hides it, and
        a dict of the backend's keywords restyles it.
    backend : {"matplotlib", "plotly", "bokeh", "none"}, optional
        Left out, ArviZ's rcParams["plot.backend"].
    col_wrap : int, optional
        The number of columns.
    figsize : (width, height), optional
        In inches. Left out, the figure is as large as its text needs.
    aes, color, sample_dims, figure_kwargs
        As in ArviZ's plots: `aes={"color": ["school"]}` gives each school a colour.

    Returns
    -------
    arviz_plots.PlotCollection
        Its `data` holds the draws, and its panels are facets of their variables and dims.

    Examples
    --------
    >>> import credibly as cr
    >>> figure = cr.plot_posterior(cr.beta_binomial(14, 18), prior=True, backend="none")
    >>> "prior" in figure.viz.children
    True
    """
    canvas = Canvas(plot_collection, visuals, backend, col_wrap, figsize)
    data = as_trace(data)
    selection, shared = selected(data, canvas.takes(options))
    check_panel_count(selection.size)
    found = summary(data, ci_prob, ci_kind, null, threshold, rope, False, **shared).compute()
    rows = estimates_of(found, naming := Naming(labels, labeller, math))
    naming.check(rows[0].records.known_names)
    shapes = curves_of(density_of(selection, rows[0].probs[0], rows[0].kind, quiet=True))
    priors = prior_shapes(False if prior is None else prior, selection, rows, shared)
    draws, facets, kept = facets_of_rows(selection, headings_of(selection, naming))
    size = (26.0, 10.0) if len(kept) == 1 else (19.5, 7.0)
    panels = [_panel(rows[i], shapes[i], priors[i], null is not None, *size) for i in kept]
    for panel, facet in zip(panels, facets, strict=True):
        panel.facet = facet
    keys: list[Key] = []
    if any(own is not None for own in priors):
        keys.append((Line("density", [], [], MAIN, 0.14), rows[0].records.of))
        keys.append((Line("prior", [], [], MUTED, 0.12, "dashed"), "prior"))
    return canvas.draw(draws, panels, ROLES, keys, key_text="dashed curve: prior")


def _panel(
    row: Estimate,
    shape: Density,
    prior: Density | None,
    null_given: bool,
    width: float,
    height: float,
) -> Panel:
    panel = Panel(
        row.panel_name, Axis((0, 1), "hidden"), Axis((0, 1), "hidden"), width, height, [], row.title
    )
    if row.has("p_true"):
        panel.x, panel.y.limits = Axis((-0.6, 1.6), "categories", "", ["false", "true"]), (0, 1)
        shares = {"value": np.arange(2), "mass": np.array([1 - row["p_true"], row["p_true"]])}
        bars = shape_marks(shares | {"bar_step": 1.0}, np.array([[1.0, 1.0]]))
        panel.marks = [raised(mark, shares["mass"].max()) for mark in bars]
        panel.captions = [_stated(row, "true", "p_true"), *row.note_captions]
        return panel
    if not row.available:
        panel.x.kind, panel.x.categories = "categories", [""]
        panel.captions = [Caption("no estimate"), *row.note_captions]
        return panel
    has_threshold, constant = row.has("threshold"), "constant" in row.notes
    row.shows_pd = null_given or not (row.rope or has_threshold or constant)
    interval, band = row.stretches(row.nested[0]), row.stretches(row.rope or [])
    shows_null = null_given or (row.shows_pd and row.has("pd"))
    lines = {"threshold": row["threshold"], "null": row["null"] if shows_null else np.nan}
    # A null that nobody gave is drawn only if it falls among the values.
    wanted = [*band.flat, row["threshold"], row["null"] if null_given else np.nan]
    own = [*span_of(shape), *interval.flat]
    if prior is not None and not row.quantity.period:
        wanted += list(span_of(prior).clip(*padded(own, _FOR_THE_PRIOR)))
    low, high = limits = axis_limits(own, wanted)
    whole = shape["bar_step"] >= 1 and row.digits.whole
    panel.x = Axis(limits, "whole" if whole else "numbers")

    unit, ceiling, behind = 1.0 if constant else unit_of(shape), _CEILING, []
    if prior is not None:
        line = prior_line(prior, limits, unit, row.quantity.period)
        line.y = np.minimum(line.y, _HIGHEST_PRIOR)
        ceiling, behind = ceiling * np.fmax.reduce(line.y, initial=1.0), [line]
    for ends in band.clip(low, high):
        if ends[0] < ends[1]:
            panel.marks.append(box("rope", ends, (_FLOOR, ceiling), FAINT, ROPE_ALPHA))
        elif low < ends[0] < high:
            lines["rope"] = ends[0]
    shaded = interval
    if has_threshold:
        shaded = row.stretches([np.nextafter(row["threshold"], np.inf), np.inf])
    panel.marks += behind if constant else [*shape_marks(shape, shaded), *behind]
    for role, at in lines.items():
        if low < at < high:
            dash: Dash = "dashed" if role == "threshold" else "dotted"
            panel.marks.append(Line(role, [at, at], [_FLOOR, ceiling], MUTED, 0.1, dash))
    panel.marks += interval_marks([row], [_INTERVAL], panel.x, (INK, "circle", not constant))
    panel.captions = _captions(row, shape)
    spikes = [] if constant else spikes_of(shape)
    texts = [f"{row.percent(mass)} at exactly {typeset(brief(at, 4))}" for at, mass in spikes]
    if len(spikes) == 1:
        half = min(width_of(texts[0]) / width, 1) / 2 * (high - low)
        x = np.clip(spikes[0][0], low + half, high - half)
        panel.marks.append(Texts("spike_label", x, ceiling * (1 + _LABEL / 2), texts, "center"))
        ceiling *= 1 + _LABEL
    elif spikes:
        # Labels above neighbouring spikes would collide.
        panel.captions.append(Caption(", ".join(texts)))
    # The hidden axis is a density's, so that any other density drawn here is on the same scale.
    panel.marks = [raised(mark, unit) for mark in panel.marks]
    panel.y.limits = _FLOOR * unit, ceiling * unit
    return panel


def _stated(row: Estimate, event: str, column: str) -> Caption:
    return Caption(f"P({event}) {relation(row.shown(column, 'probability'))}")


def _captions(row: Estimate, shape: Density) -> list[Caption]:
    captions = [Caption(f"median {row.shown('median')}, {row.interval_name} {row.interval()}")]
    if "constant" in row.notes:
        captions = [Caption(f"always {row.shown('median')}")]
    if row.shows_pd and row.has("pd"):
        side = "below" if row["pd_side"] < 0 else "above"
        captions.append(_stated(row, f"{side} {given(row['null'])}", "pd"))
    if row.has("threshold"):
        captions.append(_stated(row, f"above {given(row['threshold'])}", "p_greater"))
    if row.rope:
        sides = {"below": "p_below_rope", "in": "p_rope", "above": "p_above_rope"}
        for side, end in zip(("below", "above"), row.rope, strict=True):
            if np.isinf(end):
                del sides[side]
        captions += [
            Caption(f"ROPE {row.rope_text}: {row.text('decision')}"),
            Caption(", ".join(f"{row.percent(row[c])} {side}" for side, c in sides.items())),
        ]
    if shape["left_out"] > _NEGLIGIBLE:
        captions.append(Caption(f"{row.percent(shape['left_out'])} lies beyond the plot", MUTED))
    return captions + row.note_captions
