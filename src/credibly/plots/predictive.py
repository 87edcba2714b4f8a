"""Predictive intervals along numbers, dates or categories, with the outcomes."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from arviz_plots import PlotCollection
from matplotlib.dates import date2num

from ..display.names import Naming, literal, marked
from ..display.numbers import interval_name
from ..inputs.arguments import levels
from ..inputs.containers import groups_of
from ..inputs.labels import index_of, matched, texts
from ..inputs.options import Options, takes_options
from ..inputs.source import Source
from ..marginals.kinds import PLAIN_KINDS
from ..messages import choice
from ..prediction.intervals import predictive_options
from ..prediction.outcomes import covariate, with_outcomes
from ..stats.summary import summary
from ..wording import read
from .estimates import selected, trouble_captions
from .outcomes import OUTCOME_NAMES
from .render import Size, check_panel_count, render
from .scene import ALERT, INK, MAIN, Area, Axis, Caption, Key, Line, Panel, Points, padded, strokes

_BAND_ALPHA, _WIDE = 0.22, 34.0
_CROWD, _FEW_DATES = 80, 14


class _Along(NamedTuple):
    """The horizontal axis. `reach` is half a bar's width, or 0 for joined bands."""

    dim: Hashable
    axis: Axis
    at: np.ndarray
    reach: float


@takes_options
def plot_predictive(
    data: Any,
    prob: Any = (0.5, 0.8, 0.95),
    kind: str = "eti",
    x: Any = None,
    observed: Any = None,
    *,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """Nested predictive intervals, unsmoothed, with the outcomes; those that they miss are marked.

    Along numbers or dates the intervals join in bands. Categories, repeated values and plain
    positions (0, 1, 2, ...) get a bar each. Every further dim gives panels.

    Parameters
    ----------
    data
        A trace, whose `posterior_predictive` is read unless `group` or the labels of `observed`
        say otherwise; or predictive draws or distributions.
    prob : float or list of float, default (0.5, 0.8, 0.95)
        A miss is an outcome outside the widest interval.
    kind : {"eti", "hdi"}, default "eti"
    x : str or DataArray, optional
        A dim, or a coordinate or constant data along one dim. Left out, the dim that holds dates,
        or else the longest.
    observed : DataArray, Dataset, dict or False, optional
        As in `predictive_coverage`. Left out, the training data if the predictions are of those.
        False draws none.
    labels : dict, optional
        New names for the variables and for `x`.
    labeller, math, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the dim `panel`.
    """
    probs, kind = np.sort(levels(prob).ravel())[::-1], choice("`kind`", kind, PLAIN_KINDS)
    usual = predictive_options(data, options)
    stored = "observed_data" in groups_of(data) and usual.get("group") != "predictions"
    if observed is False or (observed is None and not stored):
        selection, options = selected(data, usual)
        outcomes, outcome_name = np.full(selection.size, np.nan), ""
    else:
        selection, outcomes, outcome_kind, options = with_outcomes(data, observed, options)
        names: Any = [source.name for source in selection]
        options = options | Options(var_names=names, filter_vars=None)
        outcome_name = OUTCOME_NAMES[outcome_kind]
    alongs = [_along(data, source, x, options.get("group")) for source in selection]
    pairs = list(zip(selection, alongs, strict=True))
    check_panel_count(sum(source.size // len(along.at) for source, along in pairs))
    naming = Naming(labels, math=math)
    naming.check([*(s.name for s in selection), *(along.axis.label for along in alongs)])
    found = summary(data, probs, kind, diagnostics=False, **options).compute()
    if (found["ci_lower"] > found["ci_upper"]).any():
        raise ValueError("A band cannot wrap round the circle. Use `plot_forest` with `circular`.")

    troubles = trouble_captions(read(found).troubles)
    panels, widest = [], interval_name(probs[0], kind)
    for source, along in pairs:
        own = found.isel(parameter=found["variable"].values == str(source.name))
        own = own.transpose("chain", "parameter", ..., missing_dims="ignore")
        columns = [
            own[name].values.reshape(source.size, -1) for name in ("ci_lower", "ci_upper", "median")
        ]
        table = np.column_stack([*columns, outcomes[source.rows]])
        along.axis.label = naming.of_variable(along.axis.label)
        for name, title, rows in _facets(source, along.dim, labeller, math):
            panel = _panel(table[rows], along, len(probs), widest)
            panel.name, panel.title, panel.y.label = (
                name,
                title,
                naming.of_variable(source.name, source.quantity),
            )
            panel.captions += troubles
            panels.append(panel)
    if col_wrap is None and len(panels) <= 3 and panels[0].width == _WIDE:
        col_wrap = 1
    for panel, below in zip(panels, [*panels[1:], None], strict=True):
        if col_wrap != 1 and len(panels) > 1:
            panel.width, panel.height = 19.0, 8.0
        elif len(panels) == 1:
            panel.height = 15.0
        elif below is not None and below.x is panel.x:
            panel.x = replace(panel.x, label="")
    keys = _keys(probs, kind, outcome_name, panels)
    return render(panels, backend, keys=keys, col_wrap=col_wrap, figsize=figsize)


def _along(data: Any, source: Source, x: Any, group: str | None) -> _Along:
    if not source.dims:
        return _Along(None, Axis((-1, 1), "categories", "", [""]), np.zeros(1), 0.15)
    indexes = {dim: index_of(source.dataset, dim) for dim in source.dims}
    if x is None:
        x = max(indexes, key=lambda d: (isinstance(indexes[d], pd.DatetimeIndex), len(indexes[d])))
    if isinstance(x, Hashable) and x in indexes:
        dim, name, index = x, x, indexes[x]
    else:
        given = covariate(data, source, x, group, "x")
        if given.ndim != 1 or given.dims[0] not in indexes:
            raise ValueError(f"`x` must lie along one dim of {str(source.name)!r}: {source.dims}.")
        values = matched(given, source.dataset, source.whole, "`x`").values
        dim, name, index = given.dims[0], given.name or "x", pd.Index(values)
    if index.hasnans if not isinstance(index, pd.MultiIndex) else False:
        raise ValueError(
            f"{str(name)!r} has missing values, so it cannot be the axis. Choose another `x`."
        )
    if isinstance(index, pd.DatetimeIndex):
        at, axis = date2num(index.tz_localize(None).values), Axis((0, 1), "dates", str(name))
    elif index.dtype.kind in "iuf":
        at = index.to_numpy(float)
        axis = Axis((0, 1), "numbers" if index.dtype.kind == "f" else "whole", str(name))
    else:
        codes, distinct = pd.factorize(np.array(texts(index), object))
        at, axis = (
            codes.astype(float),
            Axis((0, 1), "categories", str(name), list(map(literal, distinct))),
        )
        # Observations of one category stand side by side.
        counts, places = np.bincount(codes), pd.Series(codes).groupby(codes).cumcount().to_numpy()
        at += 0.8 * (places - (counts[codes] - 1) / 2) / counts.max()
        axis.limits = -0.6, len(distinct) - 0.4
        return _Along(dim, axis, at, 0.3 / counts.max())
    steps = np.diff(np.unique(at))
    step = float(np.median(steps)) if len(steps) else 1.0
    positions = axis.kind == "whole" and np.array_equal(at, np.arange(len(at)))
    joined = len(steps) == len(at) - 1 > 0 and not positions
    reach = 0.0 if joined else step * (0.3 if len(at) < _CROWD else 0.5)
    axis.limits = padded([at.min() - 2 * reach, at.max() + 2 * reach], 0.025)
    if axis.kind == "dates" and len(steps) < _FEW_DATES and np.allclose(steps, step, rtol=0.15):
        axis.dates = np.unique(at).tolist()
    return _Along(dim, axis, at, reach)


def _facets(
    source: Source, along: Hashable, labeller: Any, math: bool
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each panel's name and title, and its rows of the variable."""
    rows = np.arange(source.size).reshape(source.shape or 1)
    rows = np.moveaxis(rows, source.dims.index(along) if source.dims else 0, -1)
    others = {dim: own for dim, own in source.dim_labels().items() if dim != along}
    for index in np.ndindex(rows.shape[:-1]):
        positions = dict(zip(others, index, strict=True))
        cell = {dim: others[dim][i] for dim, i in positions.items()}
        # A number alone would not say what it is.
        words = [f"{dim} {text}" if text.isdigit() else text for dim, text in cell.items()]
        title = literal(", ".join(words))
        if labeller is not None and cell:
            title = marked(labeller.sel_to_str(cell, positions), math)
        name = f"{source.name}[{', '.join(cell.values())}]" if cell else str(source.name)
        yield name, title, rows[index]


def _panel(table: np.ndarray, along: _Along, count: int, widest: str) -> Panel:
    """`table` has a row for each observation: lower limits, upper limits, median and outcome."""
    order = np.argsort(along.at, kind="stable")
    at, table = along.at[order], table[order]
    finite = table[np.isfinite(table)]
    whole = (table[:, :-2] == table[:, :-2].round()).all()
    y = Axis(padded(finite), "whole" if whole else "numbers")
    panel = Panel("", along.axis, y, _WIDE if len(at) > 3 else 14.0, 9.0)
    lower, upper = table[:, :count], table[:, count:-2]
    median, outcome = table[:, -2:].T
    known = ~np.isnan(median)
    # A band would run across an observation that has no interval.
    reach = along.reach or (0.0 if known.all() else 0.3 * float(np.median(np.diff(at))))
    for low, high in zip(
        lower[known].clip(*y.limits).T, upper[known].clip(*y.limits).T, strict=True
    ):
        x = at[known]
        if reach:
            x = (x[:, None] + [-reach, -reach, reach, reach]).ravel()
            low, high = low.repeat(4), np.stack([low, high, high, low], axis=1).ravel()
        panel.marks.append(Area("band", x, low, high, MAIN, _BAND_ALPHA))
    x, middle = (
        (strokes(at - reach, at + reach), strokes(median, median)) if reach else (at, median)
    )
    panel.marks.append(Line("median", x, middle, MAIN, 0.14))

    judged = known & ~np.isnan(outcome)
    missed = judged & ((outcome < lower[:, 0]) | (outcome > upper[:, 0]))
    size = float(np.clip(3.5 / len(at) ** 0.5, 0.04, 0.42))
    hit = ~missed & ~np.isnan(outcome)
    panel.marks.append(Points("outcome", at[hit], outcome[hit], INK, size=size))
    panel.marks.append(
        Points("miss", at[missed], outcome[missed], ALERT, "diamond", True, size + 0.15)
    )
    if judged.any():
        inside = judged.sum() - missed.sum()
        panel.captions.append(Caption(f"{inside:,} of {judged.sum():,} inside the {widest}"))
    if not known.all():
        panel.captions.append(Caption(f"missing draws for {(~known).sum():,}", ALERT, True))
    return panel


def _keys(probs: np.ndarray, kind: str, outcome_name: str, panels: list[Panel]) -> list[Key]:
    keys: list[Key] = [(Line("key", [], [], MAIN, 0.14), "median")]
    for i, prob in reversed(list(enumerate(probs))):
        # Each band lies on top of all wider ones.
        alpha = 1 - (1 - _BAND_ALPHA) ** (i + 1)
        keys.append((Area("key", [], [], [], MAIN, alpha), interval_name(prob, kind)))
    drawn = {m.role: m for p in panels for m in p.marks if isinstance(m, Points) and np.size(m.x)}
    words = {
        "outcome": outcome_name,
        "miss": "missed" if "outcome" in drawn else f"{outcome_name}, missed",
    }
    return keys + [(drawn[role], word) for role, word in words.items() if role in drawn]
