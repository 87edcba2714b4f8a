"""A row for each parameter: nested intervals, its ROPE, and the estimates in print."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from arviz_plots import PlotCollection

from ..display.names import Naming, literal
from ..display.numbers import interval_name
from ..inputs.arguments import levels
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Kind, Levels
from ..messages import spelt
from ..results.account import is_result
from ..stats.fits import is_several, summarise_each, summarised
from .columns import Column, flanked, notes_column
from .estimates import DECISION_LOOKS, ROPE_ALPHA, Estimate, estimates_of, trouble_captions
from .intervals import axis_limits, interval_marks, stroke_width
from .render import Size, render
from .scene import FAINT, INK, MAIN, MUTED, Area, Axis, Key, Line, Mark, Panel, Points, box, strokes

MOST_ROWS = 1000
#: The extra space between parameters that have several rows each.
_APART = 0.45


@takes_options
def plot_forest(
    data: Any,
    ci_prob: Levels | None = None,
    ci_kind: Kind | None = None,
    null: Any = None,
    threshold: Any = None,
    rope: Any = None,
    *,
    inner_prob: float | None = 0.5,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    backend: str | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """A forest plot: nested intervals and each row's own ROPE, beside the numbers of `summary`.

    Colour and marker show the decision. `dim="draw"` gives a row for each chain.

    Parameters
    ----------
    data
        Anything that `summary` takes; a dict of whole fits, by the model's name; or the result of
        `summary` or `sensitivity`.
    ci_prob, ci_kind, null, threshold, rope
        As in `summary`. The level is 0.95 by default. Several nest, and the widest is printed and
        decides.
    inner_prob : float or None, default 0.5
        The level of the thick interval inside a single `ci_prob`.
    labels, labeller, math, backend, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the panels "labels", "forest" and "estimates".
    """
    fits = data if is_several(data) else {"": data}
    given = {
        "ci_prob": ci_prob,
        "ci_kind": ci_kind,
        "null": null,
        "threshold": threshold,
        "rope": rope,
    }
    keywords: dict[str, Any] = {k: v for k, v in given.items() if v is not None} | dict(options)
    if not any(map(is_result, fits.values())):
        prob = levels(keywords.get("ci_prob", DEFAULT_PROB), "ci_prob")
        if inner_prob is not None and not prob.ndim and levels(inner_prob, "inner_prob") < prob:
            prob = np.array([prob, inner_prob])
        keywords |= {"ci_prob": prob, "diagnostics": False}
    found: dict[Any, Any]
    found = summarise_each(fits, **keywords) if fits is data else {"": summarised(data, **keywords)}
    _check_summaries(list(found.values()))
    naming = Naming(labels, labeller, math)
    models = {literal(model): estimates_of(own, naming) for model, own in found.items()}
    naming.check(name for rows in models.values() if rows for name in rows[0].records.known_names)

    by_parameter: dict[tuple[str, str, int], list[Estimate]] = {}
    captions = []
    for model, rows in models.items():
        repeats: Counter[tuple[str, str]] = Counter()
        captions += trouble_captions(rows[0].records.troubles if rows else [], model)
        for row in rows:
            repeats[row.key, row.part] += 1
            by_parameter.setdefault(
                (row.key, row.parameter, repeats[row.key, row.part]), []
            ).append(row)
            row.part = ", ".join(filter(None, (model, row.part)))
    panels, keys = _forest(list(by_parameter.values()), null is not None)
    panels[1].captions = captions
    return render(panels, backend, keys=keys, col_wrap=3, figsize=figsize)


def _check_summaries(summaries: list[Any]) -> None:
    if any("median" not in getattr(found, "data_vars", ()) for found in summaries):
        raise TypeError("Of ready results, a forest takes those of `summary` and `sensitivity`.")
    if len({(float(s["ci_prob"].max()), s.attrs.get("ci_kind")) for s in summaries}) > 1:
        raise ValueError("The summaries have different intervals. Make them with the same ones.")
    count = sum(found["median"].size for found in summaries)
    if not 0 < count <= MOST_ROWS:
        raise ValueError(
            f"This forest would have {count:,} rows, and it can have 1 to {MOST_ROWS:,}. "
            f"Select with {spelt('var_names')} or {spelt('coords')}, or filter the result of "
            "`summary` and pass that."
        )


def _forest(groups: list[list[Estimate]], null_given: bool) -> tuple[list[Panel], list[Key]]:
    rows = [row for group in groups for row in group]
    apart = _APART * (len(rows) > len(groups))
    heights = -np.arange(len(rows)) - apart * np.arange(len(groups)).repeat(list(map(len, groups)))
    own = np.concatenate([np.append(row.stretches(row.nested[0]), row["median"]) for row in rows])
    references = [row.stretches(row.rope or []) for row in rows]
    references += [np.array([row["threshold"], row["null"]]) for row in rows]
    limits = axis_limits(own, np.concatenate([ends.ravel() for ends in references]))
    plot = Panel("forest", Axis(limits), Axis((0, 1)), 22.0, 0.0)
    plot.marks = _references(rows, heights, limits, apart, null_given)

    decided, parts = any(row.rope for row in rows), list(dict.fromkeys(row.part for row in rows))
    looks = [
        DECISION_LOOKS.get(row.text("decision"), (INK, "circle", False))
        if decided
        else (f"C{parts.index(row.part) % 10}", "circle", False)
        for row in rows
    ]
    for look in dict.fromkeys(looks):
        alike = [i for i, other in enumerate(looks) if other == look]
        plot.marks += interval_marks([rows[i] for i in alike], heights[alike], plot.x, look)

    names = [row.parameter if i == 0 else "" for group in groups for i, row in enumerate(group)]
    left = [Column("label", "Parameter", names), Column("part", "", [row.part for row in rows])]
    ink = INK if decided or len(parts) > 1 else MAIN
    return flanked(plot, heights, left, _columns(groups)), _keys(rows, plot.marks, ink)


def _references(
    rows: Sequence[Estimate],
    heights: np.ndarray,
    limits: tuple[float, float],
    apart: float,
    null_given: bool,
) -> list[Mark]:
    """ROPEs, nulls and thresholds. Neighbouring rows that have the same one share a mark."""
    marks: list[Mark] = []
    half = (1 + apart) / 2
    for ends, run in itertools.groupby(
        range(len(rows)), lambda i: rows[i].stretches(rows[i].rope or []).tolist()
    ):
        own = heights[list(run)]
        span = own[-1] - half, own[0] + half
        for low, high in np.reshape(ends, (-1, 2)).clip(*limits):
            if low < high:
                marks.append(box("rope", (low, high), span, FAINT, ROPE_ALPHA))
            elif limits[0] < low < limits[1]:
                marks.append(Line("rope", [low, low], span, FAINT))
    for role in ("null", "threshold"):
        values = np.array([row[role] for row in rows])
        shown = (values > limits[0]) & (values < limits[1])
        if role == "null" and not null_given:
            # A ROPE says where no effect is, and it may not be at the default null.
            shown &= [not row.rope or row.rope[0] <= row["null"] <= row.rope[1] for row in rows]
        values = np.where(shown, values, np.nan)
        first = shown & (values != np.append(np.nan, values[:-1]))
        last = shown & (values != np.append(values[1:], np.nan))
        x, y = (
            strokes(values[first], values[last]),
            strokes(heights[first] + half, heights[last] - half),
        )
        marks.append(Line(role, x, y, MUTED, 0.08, "dotted" if role == "null" else "dashed"))
    return marks


def _columns(groups: list[list[Estimate]]) -> list[Column]:
    rows = [row for group in groups for row in group]
    thresholds = {row.shown("threshold", "given") for row in rows} - {""}
    above = thresholds.pop() if len(thresholds) == 1 else "threshold"
    changes = [
        "depends on it" if i == 0 and row["decision_changes"] == 1 else ""
        for group in groups
        for i, row in enumerate(group)
    ]
    return [
        Column("estimate", "Median", [row.shown("median") for row in rows], "right"),
        Column(
            "limits",
            interval_name(rows[0].probs[0], rows[0].kind),
            [row.interval() for row in rows],
        ),
        Column(
            "p_greater",
            f"P(above {above})",
            [row.shown("p_greater", "probability") for row in rows],
            "right",
        ),
        Column("p_rope", "In ROPE", [row.percent(row["p_rope"]) for row in rows], "right"),
        Column("decision", "Decision", [row.text("decision") for row in rows]),
        Column("decision_changes", "Prior", changes),
        notes_column(rows),
    ]


def _keys(rows: Sequence[Estimate], marks: Sequence[Mark], ink: str) -> list[Key]:
    probs, kind = rows[0].probs, rows[0].kind
    keys: list[Key] = [
        (Line("key", [], [], ink, stroke_width(i, len(probs))), interval_name(prob, kind))
        for i, prob in enumerate(probs)
    ]
    for mark in {mark.role: mark for mark in marks}.values():
        if mark.role in ("rope", "threshold") and isinstance(mark, Area | Line) and np.size(mark.x):
            keys.append((mark, "ROPE" if mark.role == "rope" else mark.role))
    decisions = {row.text("decision") for row in rows}
    return keys + [
        (Points("key", [], [], *look), decision)
        for decision, look in DECISION_LOOKS.items()
        if decision in decisions
    ]
