"""The coverage of predictive intervals, against the coverage that the model expects."""

from collections.abc import Mapping, Sequence
from typing import Unpack, cast

import numpy as np
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import interval_name, level
from ..display.row import Row
from ..inputs.bambi import Model
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Data, Kind, Levels, Result
from ..marginals.kinds import KINDS
from ..prediction.coverage import predictive_coverage
from ..prediction.outcomes import TRAINING
from ..results.account import is_result, read_account
from ..wording import read
from .bands import label_text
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
from .spread import Covariate
from .visuals import Visuals

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
MOST_GROUPS = 200
_STATISTICS = ["observed", "expected", "se", "n"]
_SHARES = (-0.03, 1.03)
_CHANCE_ALPHA = 0.35


@takes_options
def plot_coverage(
    data: Data,
    prob: Levels | None = None,
    kind: Kind = "eti",
    by: Covariate | Sequence[Covariate] | None = None,
    observed: Data | None = None,
    loo: bool = False,
    model: Model = None,
    *,
    labels: Mapping[str, str] | None = None,
    math: bool = False,
    visuals: Visuals | None = None,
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
    kind, by, observed, loo, model
        As in `predictive_coverage`.
    labels : dict, optional
        New names for the variables.
    math, visuals, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the dim `panel`.

    Examples
    --------
    >>> import credibly as cr
    >>> from arviz_base import load_arviz_data
    >>> figure = cr.plot_coverage(load_arviz_data("centered_eight"), prob=0.95, backend="none")
    >>> figure.get_viz("observed")[0]["x"]
    array([1.])
    """
    found = cast(Result, data)
    if not is_result(data):
        prob = prob if prob is not None else LEVELS if by is None else DEFAULT_PROB
        found = predictive_coverage(data, prob, kind, by, observed, loo, model, **options)
    elif read_account(found).kind != "predictive_coverage":
        raise TypeError("Of ready results, this takes that of `predictive_coverage`.")
    elif (
        options or loo or kind != "eti" or any(given is not None for given in (prob, by, observed))
    ):
        raise TypeError("This coverage is finished. Give the options to `predictive_coverage`.")
    naming, records = Naming(labels, math=math), read(found)
    kind, outcomes = records.details["ci_kind"], records.details["outcomes"]
    source = OUTCOME_NAMES[outcomes] + (" (optimistic)" if outcomes == TRAINING else "")
    rows = Row.all_of(records, Naming())
    naming.check(row.text("variable") for row in rows)
    probs = sorted({row["ci_prob"] for row in rows})
    variables: dict[str, dict[str, list[Row]]] = {}
    for row in sorted(rows, key=lambda row: row["ci_prob"]):
        variables.setdefault(row.text("variable"), {}).setdefault(_group_of(row), []).append(row)
    count = sum(map(len, variables.values())) if len(probs) > 1 else len(variables)
    check_panel_count(count, "`coords`, give one level as `prob`")

    panels = []
    for name, groups in variables.items():
        title = naming.of_variable(name, records.quantity(name))
        table = np.array([[[r[s] for s in _STATISTICS] for r in own] for own in groups.values()])
        if len(probs) == 1:
            panels.append(_rows(name, title, list(groups), table[:, 0], probs[0], kind))
            continue
        for group, own in zip(groups, table, strict=True):
            cell = f"[{group}]" if group else ""
            panels.append(_calibration(name + cell, title + cell, own, kind))
    for panel in panels:
        panel.captions = [Caption(source), *panel.captions, *trouble_captions(records.troubles)]
    keys: list[Key] = [
        (Points("observed", [], [], MAIN), "observed"),
        (Line("expected", [], [], INK, 0.1), "expected"),
        (Area("chance", [], [], [], FAINT, _CHANCE_ALPHA), "± 2 standard errors"),
    ]
    if len(probs) == 1:
        keys.append((Line("level", [], [], MUTED, 0.08, "dotted"), level(probs[0])))
    return render(panels, backend, keys=keys, col_wrap=col_wrap, figsize=figsize, visuals=visuals)


def _group_of(row: Row) -> str:
    labels, _ = row.records.cells.get(row.text("parameter"), ({}, {}))
    words = [label_text(dim, text) for dim, text in labels.items()]
    return ", ".join(filter(None, [*words, row.part]))


def _chance(expected: np.ndarray, se: np.ndarray) -> np.ndarray:
    return np.clip([expected - 2 * se, expected + 2 * se], 0, 1)


def _calibration(name: str, title: str, table: np.ndarray, kind: str) -> Panel:
    seen, expected, se, n = table.T
    x = Axis(_SHARES, "percent", f"expected coverage of the {KINDS[kind].short}")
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
