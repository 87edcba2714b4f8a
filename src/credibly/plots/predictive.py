"""Predictive intervals along numbers, dates or categories, with the outcomes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, Unpack

import numpy as np
from arviz_base.labels import BaseLabeller
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import interval_name
from ..inputs.arguments import levels
from ..inputs.bambi import Model
from ..inputs.containers import as_trace, groups_of
from ..inputs.labels import are_positions
from ..inputs.options import Options, takes_options
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, Levels
from ..marginals.kinds import PLAIN_KINDS
from ..messages import choice
from ..prediction.intervals import predictive_options
from ..prediction.outcomes import with_outcomes
from .bands import ROLES, Bands, band_keys, grouping, point_size, sized
from .collection import Canvas, FacetOptions
from .estimates import selected
from .facets import Facets
from .limits import Limits
from .observations import Finder, Observed
from .outcomes import OUTCOME_NAMES
from .render import Size, check_panel_count
from .scene import ALERT, INK, MUTED, Caption, Key, Panel, Points
from .spread import Covariate, Ruler, Spread, spread_of
from .visuals import Visuals

_KEY_COLORS = {"history": MUTED, "outcome": INK, "miss": ALERT}


@takes_options
def plot_predictive(
    data: Data,
    prob: Levels = (0.5, 0.8, 0.95),
    kind: Kind = "eti",
    x: Covariate | None = None,
    observed: Data | Literal[False] | None = None,
    *,
    by: Covariate | None = None,
    history: Observed | bool = False,
    model: Model = None,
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
    """Nested predictive intervals, unsmoothed, with the outcomes; those that they miss are marked.

    Along numbers or dates the intervals join in bands, and observations with the same x share
    one, from all their draws together. Categories, and positions (0, 1, 2, ...) that were not
    asked for as `x`, get a bar for each observation. Every further dim gives panels.

    Parameters
    ----------
    data
        A trace, whose `posterior_predictive` is read unless `group` or the labels of `observed`
        say otherwise; or predictive draws or distributions.
    prob : float or list of float, default (0.5, 0.8, 0.95)
        A miss is an outcome outside the widest of its own intervals.
    kind : {"eti", "hdi", "spi"}, default "eti"
    x : str, DataArray or column, optional
        A dim, a coord or constant data. Left out, the dim that holds dates, or else the longest.
    observed : DataArray, Dataset, dict or False, optional
        As in `predictive_coverage`. Left out, the training data if the predictions are of those.
        False draws none.
    by : str, DataArray or column, optional
        Gives each group its own bands and colour.
    history : True, or as `observed` in `plot_curve`, optional
        Earlier outcomes, which are drawn but not judged. True takes `observed_data`. With either,
        a trace's `predictions` are read if it has them.
    model : Bambi model, optional
        As in `predictive_coverage`. `x` and `by` can then name columns of its data.
    labels : dict, optional
        New names for the variables, `x` and `by`.
    labeller, math, plot_collection, visuals, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        Its `data` holds the draws, and its panels are facets of their variables and dims.

    Examples
    --------
    >>> import credibly as cr
    >>> from arviz_base import load_arviz_data
    >>> figure = cr.plot_predictive(load_arviz_data("centered_eight"), backend="none")
    >>> figure.get_viz("outcome", "obs")["y"]
    array([28.,  8., -3.,  7., -1.,  1., 18., 12.])
    """
    canvas = Canvas(plot_collection, visuals, backend, col_wrap, figsize)
    probs, kind = np.sort(levels(prob).ravel())[::-1], choice("`kind`", kind, PLAIN_KINDS)
    data, shared = as_trace(data), canvas.takes(options)
    if history is not False and "predictions" in groups_of(data):
        shared["group"] = shared.get("group") or "predictions"
    selection, outcomes, outcome_name, shared = _with_any_outcomes(data, observed, shared, model)
    model = model if observed is None and outcome_name else None
    spreads = [spread_of(selection, source, x, by, model) for source in selection]
    check_panel_count(sum(len(spread.rows) for spread in spreads))
    naming, facets, (names, groups) = (
        Naming(labels, math=math),
        Facets(selection),
        grouping(spreads),
    )
    covariates = [own.name for spread in spreads for own in (spread.x, spread.by) if own]
    naming.check([*(source.name for source in selection), *covariates])

    words, panels = [interval_name(own, kind) for own in probs], []
    for spread in spreads:
        source = spread.source
        limits = Limits(data, selection.only([source]), probs, kind, shared)
        apart = _stand_apart(spread, x is None)
        bands = Bands(spread, limits, "bars" if apart else "pointwise", names, groups is not None)
        if history is not False:
            finder = Finder(data, selection.trace, "predictions", spread)
            earlier = finder.find(str(source.name) if history is True else history)
            bands.add_observations("history", earlier)
        for panel, rows in zip(bands.panels, spread.rows, strict=True):
            _judge(bands, panel, rows, outcomes[source.rows][rows], words[0])
        y_label = naming.of_variable(source.name, source.quantity)
        panels += bands.finish(facets, naming, labeller, y_label)
    keys = band_keys("median", words, names, groups, naming) + _point_keys(outcome_name, panels)
    canvas.col_wrap = sized(panels, col_wrap) if plot_collection is None else None
    key_text = "; ".join(filter(None, [f"widest band: {words[0]}", outcome_name]))
    return canvas.draw(facets.data, panels, (*ROLES, "miss", "history"), keys, groups, key_text)


def _with_any_outcomes(
    data: Data, observed: Data | Literal[False] | None, options: Options, model: Model
) -> tuple[Selection, np.ndarray, str, Options]:
    """The predictions, each row's outcome or NaN, what those are, and the options that select."""
    usual = predictive_options(data, options)
    stored = "observed_data" in groups_of(data) and usual.get("group") != "predictions"
    if observed is False or (observed is None and not stored):
        selection, options = selected(data, usual)
        return selection, np.full(selection.size, np.nan), "", options
    selection, outcomes, kind, options = with_outcomes(data, observed, options, model)
    return selection, outcomes, OUTCOME_NAMES[kind], options


def _stand_apart(spread: Spread, by_default: bool) -> bool:
    """Whether neighbours along x have nothing to do with each other."""
    positions = by_default and are_positions(spread.x.values[spread.rows[0]])
    return positions or Ruler(spread.x).categories is not None


def _judge(bands: Bands, panel: Panel, rows: np.ndarray, outcome: np.ndarray, widest: str) -> None:
    table, at = bands.limits.table[rows], bands.at[rows]
    lower, upper = table[:, 0], table[:, len(bands.limits.probs)]
    judged = ~np.isnan(lower) & ~np.isnan(outcome)
    missed = judged & ((outcome < lower) | (outcome > upper))
    hit = ~missed & ~np.isnan(outcome)
    bands.add_points(panel, "outcome", at[hit], outcome[hit], bands.codes[rows][hit])
    size = point_size(len(at)) + 0.15
    panel.marks.append(Points("miss", at[missed], outcome[missed], ALERT, "diamond", True, size))
    if judged.any():
        whose = "their own" if bands.pools else "the"
        text = f"{judged.sum() - missed.sum():,} of {judged.sum():,} inside {whose} {widest}"
        panel.captions.insert(0, Caption(text))


def _point_keys(outcome_name: str, panels: list[Panel]) -> list[Key]:
    drawn = {m.role: m for p in panels for m in p.marks if isinstance(m, Points) and np.size(m.x)}
    words = {
        "history": "earlier outcomes",
        "outcome": outcome_name,
        "miss": "missed" if "outcome" in drawn else f"{outcome_name}, missed",
    }
    return [
        (replace(drawn[role], size=0.45, color=_KEY_COLORS[role]), word)
        for role, word in words.items()
        if role in drawn
    ]
