"""The coverage of predictive intervals, against the coverage that the model expects."""

import itertools
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection

from ..display.names import Naming, literal
from ..display.numbers import interval_name, level
from ..inputs.labels import index_of, texts
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..prediction.coverage import predictive_coverage
from ..prediction.outcomes import TRAINING
from ..results.account import is_result, read_account
from ..wording import read
from .columns import ROW_HEIGHT
from .estimates import trouble_captions
from .outcomes import OUTCOME_NAMES
from .render import Size, check_panel_count, render
from .scene import (
    FAINT,
    INK,
    MAIN,
    MUTED,
    Area,
    Axis,
    Caption,
    Key,
    Line,
    Panel,
    Points,
    padded,
    strokes,
)

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
MOST_GROUPS = 200
_STATISTICS = ["observed", "expected", "se", "n"]
_SHARES = (-0.03, 1.03)
_CHANCE_ALPHA = 0.35


@takes_options
def plot_coverage(
    data: Any,
    prob: Any = None,
    kind: str = "eti",
    by: Any = None,
    observed: Any = None,
    loo: bool = False,
    *,
    labels: Mapping[str, str] | None = None,
    math: bool = False,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """Observed against expected coverage, with the range that chance alone would give.

    Several levels give a calibration curve, in a panel for each group. One level gives a row for
    each group. Each panel says whether the outcomes are training data, left out or held out.

    Parameters
    ----------
    data
        As in `predictive_coverage`, or its result.
    prob : float or list of float, optional
        Left out, 0.95 with `by`, and ten levels from 0.1 to 0.95 without.
    kind, by, observed, loo
        As in `predictive_coverage`.
    labels : dict, optional
        New names for the variables.
    math, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the dim `panel`.
    """
    if not is_result(data):
        prob = prob if prob is not None else LEVELS if by is None else DEFAULT_PROB
        data = predictive_coverage(data, prob, kind, by, observed, loo, **options)
    elif read_account(data).kind != "predictive_coverage":
        raise TypeError("Of ready results, this takes that of `predictive_coverage`.")
    elif (
        options or loo or kind != "eti" or any(given is not None for given in (prob, by, observed))
    ):
        raise TypeError("This coverage is finished. Give the options to `predictive_coverage`.")
    variables = dict(data.items()) if isinstance(data, xr.Dataset) else {data.name or "": data}
    naming, records = Naming(labels, math=math), read(data)
    naming.check(variables)
    kind, outcomes = records.details["ci_kind"], records.details["outcomes"]
    probs = np.atleast_1d(data["ci_prob"].values)
    source = OUTCOME_NAMES[outcomes] + " (optimistic)" * (outcomes == TRAINING)
    grouped = {name: _by_group(own.compute()) for name, own in variables.items()}
    check_panel_count(
        sum(len(groups) if len(probs) > 1 else 1 for groups, _ in grouped.values()),
        "`coords`, give one level as `prob`",
    )

    panels = []
    for name, (groups, table) in grouped.items():
        title = naming.of_variable(name, records.quantity(str(name)))
        if len(probs) == 1:
            panels.append(_rows(str(name), title, groups, table[:, 0], probs[0], kind))
            continue
        for group, own in zip(groups, table, strict=True):
            cell = f"[{group}]" * bool(group)
            panels.append(_calibration(f"{name}{cell}", title + cell, own[probs.argsort()], kind))
    for panel in panels:
        panel.captions = [Caption(source), *panel.captions, *trouble_captions(records.troubles)]
    keys: list[Key] = [
        (Points("key", [], [], MAIN), "observed"),
        (Line("key", [], [], INK, 0.1), "expected"),
        (Area("key", [], [], [], FAINT, _CHANCE_ALPHA), "± 2 standard errors"),
    ]
    keys += [(Line("key", [], [], MUTED, 0.08, "dotted"), level(probs[0]))] * (len(probs) == 1)
    return render(panels, backend, keys=keys, col_wrap=col_wrap, figsize=figsize)


def _by_group(coverage: xr.DataArray) -> tuple[list[str], np.ndarray]:
    """The groups' names, and their figures in the shape (groups, levels, statistics)."""
    dims = [dim for dim in coverage.dims if dim not in ("ci_prob", "statistic")]
    words = [
        [f"{dim} {t}" if t.isdigit() else t for t in texts(index_of(coverage, dim))] for dim in dims
    ]
    names = [literal(", ".join(cell)) for cell in itertools.product(*words)]
    values = coverage.sel(statistic=_STATISTICS).transpose(*dims, ..., "statistic").values
    return names, values.reshape(len(names), -1, len(_STATISTICS))


def _chance(expected: np.ndarray, se: np.ndarray) -> np.ndarray:
    return np.clip([expected - 2 * se, expected + 2 * se], 0, 1)


def _calibration(name: str, title: str, table: np.ndarray, kind: str) -> Panel:
    seen, expected, se, n = table.T
    x = Axis(_SHARES, "percent", f"expected coverage of the {kind.upper()}")
    panel = Panel(name, x, Axis(_SHARES, "percent", "observed coverage"), 19.5, 16.0, [], title)
    if n.max() > 0:
        low, high = _chance(expected, se)
        panel.marks = [
            Area("chance", expected, low, high, FAINT, _CHANCE_ALPHA),
            Line("expected", [0, 1], [0, 1], INK, 0.1),
            Points("observed", expected, seen, MAIN, size=0.5),
        ]
    panel.captions = [Caption(f"n = {np.nan_to_num(n.max()):,.0f}")]
    return panel


def _rows(
    name: str, title: str, groups: list[str], table: np.ndarray, prob: float, kind: str
) -> Panel:
    if len(groups) > MOST_GROUPS:
        raise ValueError(
            f"`by` makes {len(groups):,} groups, and a plot holds {MOST_GROUPS}. Group by "
            "something coarser, or select with `coords`."
        )
    # The first group goes on top.
    seen, expected, se, n = table[::-1].T
    names = [
        f"{group or 'all'} (n = {size:,.0f})"
        for group, size in zip(groups[::-1], np.nan_to_num(n), strict=True)
    ]
    at, (low, high) = np.flatnonzero(n > 0), _chance(expected, se)
    x = Axis(
        padded([*seen, *low, prob, 1.0]), "percent", f"coverage of the {interval_name(prob, kind)}"
    )
    y = Axis((-0.6, len(groups) - 0.4), "categories", "", names)
    panel = Panel(name, x, y, 22.0, max(1.3 * ROW_HEIGHT * (len(groups) + 0.2), 3.0), [], title)
    panel.marks = [
        *(Area("chance", [low[i], high[i]], i - 0.3, i + 0.3, FAINT, _CHANCE_ALPHA) for i in at),
        Line("level", [prob, prob], y.limits, MUTED, 0.08, "dotted"),
        Line(
            "expected", strokes(expected[at], expected[at]), strokes(at - 0.3, at + 0.3), INK, 0.1
        ),
        Points("observed", seen[at], at, MAIN),
    ]
    return panel
