"""The middle panel of a forest, and its keys."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..display.numbers import interval_name, level
from .entries import APART, Entry
from .estimates import DECISION_LOOKS, ROPE_ALPHA, Estimate
from .intervals import INTERVAL_ROLES, axis_limits, interval_marks, stroke_width
from .scene import (
    FAINT,
    INK,
    MAIN,
    MUTED,
    Area,
    Axis,
    Key,
    Line,
    Mark,
    Panel,
    Points,
    Shape,
    box,
    strokes,
)
from .shapes import SHAPE_ROLES, raised, shape_marks, span_of

ROLES = (
    *INTERVAL_ROLES,
    *SHAPE_ROLES,
    *("rope", "null", "threshold", "observed", "observed_interval", "pooled", "prediction"),
)
#: In rows: the height of a density, half that of a diamond, and how far below a study stands.
DENSITY_HEIGHT, _DIAMOND, STUDY_DROP = 1.2, 0.38, 0.42
_PREDICTION_WIDTH = 0.3
Look = tuple[str, Shape, bool]


def values_of(lines: Sequence[Entry]) -> np.ndarray:
    """The estimates and limits that are drawn."""
    rows = [line.row for line in lines if line.row]
    own = [np.append(row.stretches(row.nested[0]), [row["median"], row["p_true"]]) for row in rows]
    return np.concatenate([*own, *(line.study for line in lines if line.study)])


def forest_panel(
    lines: Sequence[Entry], heights: np.ndarray, log: bool, null_given: bool
) -> tuple[Panel, list[Key]]:
    rows = [line.row for line in lines if line.row]
    spans = [span_of(line.shape) for line in lines if line.shape is not None]
    references = [row.stretches(row.rope or []).ravel() for row in rows]
    references += [np.array([row["threshold"], row["null"]]) for row in rows]
    limits = axis_limits(
        np.concatenate([values_of(lines), *spans]), np.concatenate(references), log
    )
    panel = Panel("forest", Axis(limits, "log" if log else "numbers"), Axis((0, 1)), 22.0, 0.0)
    panel.marks = _references(lines, heights, limits, null_given)

    decided, parts = any(row.rope for row in rows), list(dict.fromkeys(row.part for row in rows))
    alike: dict[Look, list[tuple[Estimate, float]]] = {}
    for line, height in zip(lines, heights.tolist(), strict=True):
        if (row := line.row) is None:
            continue
        look: Look = (f"C{parts.index(row.part) % 10}", "circle", False)
        if decided:
            look = DECISION_LOOKS.get(row.text("decision"), (INK, "circle", False))
        if line.shape is not None and row.available and "constant" not in row.notes:
            marks = shape_marks(line.shape, row.stretches(row.nested[0]), look[0])
            panel.marks += [raised(mark, DENSITY_HEIGHT, height) for mark in marks]
        if row.has("p_true"):
            panel.marks.append(Points("probability", row["p_true"], height, look[0], "cross"))
        elif line.role != "interval" and (mark := _overall(line.role, row, height, look[0])):
            panel.marks.append(mark)
        else:
            alike.setdefault(look, []).append((row, height))
    panel.marks += _study_marks(lines, heights)
    for look, pairs in alike.items():
        panel.marks += interval_marks([r for r, _ in pairs], [h for _, h in pairs], panel.x, look)
    return panel, _keys(rows, panel.marks, INK if decided or len(parts) > 1 else MAIN)


def _overall(role: str, row: Estimate, height: float, color: str) -> Mark | None:
    """A pooled diamond or a prediction's bar; none where the interval is no single stretch."""
    ends = row.stretches(row.nested[0])
    if ends.shape != (1, 2) or not np.isfinite(ends).all():
        return None
    low, high = ends[0]
    if role == "prediction":
        return Line("prediction", [low, high], height, MUTED, _PREDICTION_WIDTH)
    half = np.array([0, _DIAMOND, 0])
    x = [low, np.clip(row["median"], low, high), high]
    return Area("pooled", x, height - half, height + half, color, 1.0)


def _study_marks(lines: Sequence[Entry], heights: np.ndarray) -> list[Mark]:
    own = [i for i, line in enumerate(lines) if line.study]
    if not own:
        return []
    estimate, lower, upper = np.array([lines[i].study for i in own]).T
    y = heights[own] - [STUDY_DROP if lines[i].row else 0.0 for i in own]
    known = ~np.isnan(lower)
    x = strokes(lower[known], upper[known])
    return [
        Line("observed_interval", x, strokes(y[known], y[known]), MUTED, 0.08),
        Points("observed", estimate, y, MUTED, "square", True, 0.42),
    ]


def _references(
    lines: Sequence[Entry], heights: np.ndarray, limits: tuple[float, float], null_given: bool
) -> list[Mark]:
    """ROPEs, nulls and thresholds. Neighbouring rows that have the same one share a mark."""
    # A study that has no parameter is read against the pooled estimate's.
    every = [line for line in lines if line.row]
    usual = next((line for line in every if line.role == "pooled"), every[0]).row
    assert usual is not None
    drawn = [i for i, line in enumerate(lines) if line.role != "heading"]
    rows, heights = [lines[i].row or usual for i in drawn], heights[drawn]
    middles = (heights[1:] + heights[:-1]) / 2
    first = DENSITY_HEIGHT if lines[drawn[0]].shape is not None else 0.5
    last = 0.5 + APART / 2 if len(heights) > 1 and heights[-2] - heights[-1] > 1 else 0.5
    tops, bottoms = np.append(heights[0] + first, middles), np.append(middles, heights[-1] - last)
    marks: list[Mark] = []
    for ends, run in itertools.groupby(
        range(len(rows)), lambda i: rows[i].stretches(rows[i].rope or []).tolist()
    ):
        own = list(run)
        span = bottoms[own[-1]], tops[own[0]]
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
        starts = shown & (values != np.append(np.nan, values[:-1]))
        stops = shown & (values != np.append(values[1:], np.nan))
        x, y = strokes(values[starts], values[stops]), strokes(tops[starts], bottoms[stops])
        marks.append(Line(role, x, y, MUTED, 0.08, "dotted" if role == "null" else "dashed"))
    return marks


def _keys(rows: Sequence[Estimate], marks: Sequence[Mark], ink: str) -> list[Key]:
    drawn = {m.role: m for m in marks if isinstance(m, Area | Line | Points) and np.size(m.x)}
    probs, kind, widest = rows[0].probs, rows[0].kind, rows[0].interval_name
    keys: list[Key] = [
        (Line(role, [], [], ink, stroke_width(i, len(probs))), interval_name(prob, kind))
        for i, prob in enumerate(probs)
        if (role := "inner_interval" if i else "interval") in drawn
    ]
    if "pooled" in drawn:
        keys.append((Points("pooled", [], [], ink, "diamond"), f"pooled, {widest}"))
    confidence = f", {level(probs[0])} confidence interval" if "observed_interval" in drawn else ""
    words = {
        "prediction": f"prediction, {widest}",
        "observed": f"observed{confidence}",
        "probability": "probability",
        "rope": "ROPE",
        "threshold": "threshold",
    }
    keys += [(drawn[role], text) for role, text in words.items() if role in drawn]
    decisions = {row.text("decision") for row in rows}
    return keys + [
        (Points("median", [], [], *look), decision)
        for decision, look in DECISION_LOOKS.items()
        if decision in decisions
    ]
