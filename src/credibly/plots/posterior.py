"""A panel for each parameter: its shape, interval, ROPE and decision."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import brief, interval_name, typeset
from ..display.words import given
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Kind
from ..stats.density import density_of
from ..stats.summary import summary
from .estimates import ROPE_ALPHA, Estimate, curves_of, estimates_of, selected
from .intervals import axis_limits, interval_marks
from .lettering import width_of
from .render import Size, check_panel_count, render
from .scene import FAINT, INK, MUTED, Axis, Caption, Line, Panel, Texts, box
from .shapes import shape_marks, span_of, spikes_of

#: Heights, where the density's peak is 1.
_FLOOR, _INTERVAL, _CEILING, _LABEL = -0.17, -0.085, 1.06, 0.22
#: Less mass than this may lie off the axis unremarked.
_NEGLIGIBLE = 0.01


@takes_options
def plot_posterior(
    data: Any,
    ci_prob: Any = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    null: Any = None,
    threshold: Any = None,
    rope: Any = None,
    *,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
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
    labels : dict, optional
        New names, keyed by variable or by row.
    labeller : ArviZ labeller, optional
    math : bool, default False
        Set `$...$` in `labels` and the labeller's names as maths. All other text stays text.
    backend : {"matplotlib", "plotly", "bokeh", "none"}, optional
        Left out, ArviZ's rcParams["plot.backend"].
    col_wrap : int, optional
        The number of columns.
    figsize : (width, height), optional
        In inches. Left out, the figure is as large as its text needs.

    Returns
    -------
    arviz_plots.PlotCollection
        With the dim `panel`.
    """
    selection, options = selected(data, options)
    check_panel_count(selection.size)
    found = summary(data, ci_prob, ci_kind, null, threshold, rope, False, **options).compute()
    rows = estimates_of(found, naming := Naming(labels, labeller, math))
    naming.check(rows[0].records.known_names)
    shapes = density_of(selection, rows[0].probs[0], rows[0].kind, quiet=True)
    size = (26.0, 10.0) if len(rows) == 1 else (19.5, 7.0)
    panels = [
        _panel(row, shape, null is not None, *size)
        for row, shape in zip(rows, curves_of(shapes), strict=True)
    ]
    return render(panels, backend, col_wrap=col_wrap, figsize=figsize)


def _panel(
    row: Estimate, shape: Mapping[str, Any], null_given: bool, width: float, height: float
) -> Panel:
    panel = Panel(
        row.panel_name, Axis((0, 1), "hidden"), Axis((0, 1), "hidden"), width, height, [], row.title
    )
    if not row.available:
        panel.x.kind, panel.x.categories = "categories", [""]
        panel.captions = [Caption("no estimate"), *row.note_captions]
        return panel
    has_threshold = not np.isnan(row["threshold"])
    row.shows_pd = null_given or not (row.rope or has_threshold or "constant" in row.notes)
    interval, band = row.stretches(row.nested[0]), row.stretches(row.rope or [])
    lines = {"threshold": row["threshold"], "null": row["null"] if row.shows_pd else np.nan}
    # A null that nobody gave is drawn only if it falls among the values.
    wanted = [*band.flat, row["threshold"], row["null"] if null_given else np.nan]
    low, high = limits = axis_limits([*span_of(shape), *interval.flat], wanted)
    whole = shape["bar_step"] >= 1 and row.digits.whole
    panel.x = Axis(limits, "whole" if whole else "numbers")

    for ends in band.clip(low, high):
        if ends[0] < ends[1]:
            panel.marks.append(box("rope", ends, (_FLOOR, _CEILING), FAINT, ROPE_ALPHA))
        elif low < ends[0] < high:
            lines["rope"] = ends[0]
    shaded = interval
    if has_threshold:
        shaded = row.stretches([np.nextafter(row["threshold"], np.inf), np.inf])
    constant = "constant" in row.notes
    if not constant:
        panel.marks += shape_marks(shape, shaded)
    for role, at in lines.items():
        if low < at < high:
            dash: Any = "dashed" if role == "threshold" else "dotted"
            panel.marks.append(Line(role, [at, at], [_FLOOR, _CEILING], MUTED, 0.1, dash))
    panel.marks += interval_marks([row], [_INTERVAL], limits, (INK, "circle", not constant))
    panel.y.limits, panel.captions = (_FLOOR, _CEILING), _captions(row, shape)
    spikes = [] if constant else spikes_of(shape)
    texts = [f"{row.percent(mass)} at exactly {typeset(brief(at, 4))}" for at, mass in spikes]
    if len(spikes) == 1:
        half = min(width_of(texts[0]) / width, 1) / 2 * (high - low)
        x = np.clip(spikes[0][0], low + half, high - half)
        panel.marks.append(Texts("spike_label", x, _CEILING + _LABEL / 2, texts, "center"))
        panel.y.limits = _FLOOR, _CEILING + _LABEL
    elif spikes:
        # Labels above neighbouring spikes would collide.
        panel.captions.append(Caption(", ".join(texts)))
    return panel


def _captions(row: Estimate, shape: Mapping[str, Any]) -> list[Caption]:
    def stated(side: str, value: float, column: str) -> Caption:
        chance = row.shown(column, "probability")
        relation = f"{chance[0]} {chance[1:]}" if chance[0] in "<>" else f"= {chance}"
        return Caption(f"P({side} {given(value)}) {relation}")

    captions = [
        Caption(
            f"median {row.shown('median')}, {interval_name(row.probs[0], row.kind)} "
            f"{row.interval()}"
        )
    ]
    if "constant" in row.notes:
        captions = [Caption(f"always {row.shown('median')}")]
    if row.shows_pd and row.has("pd"):
        captions.append(stated("below" if row["pd_side"] < 0 else "above", row["null"], "pd"))
    if not np.isnan(row["threshold"]):
        captions.append(stated("above", row["threshold"], "p_greater"))
    if row.rope:
        sides = {"below": "p_below_rope", "in": "p_rope", "above": "p_above_rope"}
        captions += [
            Caption(f"ROPE {row.rope_text}: {row.text('decision')}"),
            Caption(", ".join(f"{row.percent(row[c])} {side}" for side, c in sides.items())),
        ]
    if shape["left_out"] > _NEGLIGIBLE:
        captions.append(Caption(f"{row.percent(shape['left_out'])} lies beyond the plot", MUTED))
    return captions + row.note_captions
