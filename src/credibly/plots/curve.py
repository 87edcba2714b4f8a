"""A fitted curve with its bands, over the data."""

from collections.abc import Hashable, Mapping
from typing import Literal, Unpack

import numpy as np
from arviz_base.labels import BaseLabeller
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import interval_name, level
from ..engine.together import label_dims
from ..inputs.arguments import levels
from ..inputs.containers import as_trace, groups_of
from ..inputs.labels import are_positions, as_names, index_of
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.source import Selection, Source
from ..inputs.types import Data, Kind, Levels
from ..marginals.kinds import PLAIN_KINDS
from ..messages import UnknownNameError, choice, listed
from ..prediction.intervals import predictive_options
from .bands import ROLES, Bands, Form, band_keys, grouping, sized
from .collection import Canvas, FacetOptions
from .estimates import selected
from .facets import Facets
from .limits import Limits
from .observations import Finder, Observed
from .render import Size, check_panel_count
from .scene import INK, MUTED, Panel, Points
from .spread import Covariate, Spread, spread_of
from .visuals import Visuals


@takes_options
def plot_curve(
    data: Data,
    x: Covariate | None = None,
    by: Covariate | None = None,
    observed: Observed | Literal[False] | None = None,
    simultaneous: bool = False,
    *,
    y: Hashable | None = None,
    prob: Levels | None = None,
    kind: Kind = "eti",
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
    """The median of a curve with nested bands, unsmoothed, over the observed points.

    A pointwise band holds the curve at each x, and a simultaneous one holds each group's whole
    curve. Rows with the same x and group make one point, from all their draws together. Every
    further dim gives panels. No point is marked as missed: for that, see `plot_predictive`.

    Parameters
    ----------
    data
        Draws of the curve, such as a mean at each row of a grid: a trace, a Dataset, a DataArray,
        or a result of Bambi's `interpret`. Variables that do not lie along `x` are left out.
    x, by : str, DataArray or column, optional
        The name of a dim, a coord or constant data; or the values. `by` gives each group a colour.
    observed : DataFrame, DataArray, str, (x, y), column or False, optional
        The points, which need not lie on the curve's grid. A DataFrame or a DataArray holds `x`
        and `by` under their names. A name is looked up in `observed_data` and `constant_data`. A
        bare column needs `x` as a column too, or rows that are the model's observations. Left out,
        any `observed_data` with the variable's own name. `transform` moves only such outcomes.
    simultaneous : bool, default False
    y : str, optional
        The outcome's column in `observed`, where that is not plain.
    prob : float or list of float, optional
        By default 0.5, 0.8 and 0.95; with `by`, 0.5 and 0.95; for a simultaneous band, 0.95.
    kind : {"eti", "hdi", "spi"}, default "eti"
        Of pointwise bands.
    labels : dict, optional
        New names for the variables, the outcome, `x` and `by`.
    labeller, math, plot_collection, visuals, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        Its `data` holds the draws, and its panels are facets of their variables and dims.

    Examples
    --------
    >>> import numpy as np
    >>> import xarray as xr
    >>> import credibly as cr, numpy as np, xarray as xr
    >>> slope = xr.DataArray(np.linspace(1, 3, 1001), dims="draw")
    >>> line = (slope * xr.DataArray([0, 1, 2], {"dose": [0, 1, 2]})).rename("mean")
    >>> figure = cr.plot_curve(line, observed=([0.5, 1.5], [1.2, 2.9]), backend="none")
    >>> figure.get_viz("median", "mean")["y"]
    array([0., 2., 4.])
    """
    canvas = Canvas(plot_collection, visuals, backend, col_wrap, figsize)
    shared = canvas.takes(options)
    if "draw" in as_names(options.get("sample_dims") or ()):
        # `combine_plots` is told of the curve's dim in this way, so as not to give it panels.
        shared["dim"] = tuple(dim for dim in as_names(shared["dim"]) if dim in ("chain", "draw"))
    trace = as_trace(data)
    if "posterior" not in groups_of(trace):
        shared = predictive_options(trace, shared)
    kind = choice("`kind`", kind, PLAIN_KINDS)
    if simultaneous and kind != "eti":
        raise ValueError("A simultaneous band has equal tails. Leave `kind` out.")
    if y is not None and observed is None:
        observed, y = y, None
    usual = DEFAULT_PROB if simultaneous else (0.5, 0.8, 0.95) if by is None else (0.5, 0.95)
    probs = np.sort(levels(usual if prob is None else prob).ravel())[::-1]
    selection, shared = selected(trace, shared)
    spreads = _spreads(selection, x, by, options)
    check_panel_count(sum(len(spread.rows) for spread in spreads))

    facets = Facets(selection.only(spread.source for spread in spreads))
    (names, groups), naming = grouping(spreads), Naming(labels, math=math)
    form: Form = "simultaneous" if simultaneous else "pointwise"
    panels: list[Panel] = []
    known: list[object] = []
    for spread in spreads:
        source = spread.source
        limits = Limits(trace, selection.only([source]), probs, kind, shared)
        bands = Bands(spread, limits, form, names, groups is not None)
        finder = Finder(data, selection.trace, selection.group, spread, (x, by))
        name = y_label = naming.of_variable(source.name, source.quantity)
        known += [source.name, spread.x.name, *([spread.by.name] if spread.by else [])]
        if observed is None and finder.has_own():
            bands.add_observations("outcome", finder.find_if_placed(str(source.name)))
        elif observed is not None and observed is not False:
            bands.add_observations("outcome", seen := finder.find(observed, y))
            known.append(seen.name)
            if len(spreads) == 1 and seen.name not in ("", "y") and name == str(source.name):
                y_label = naming.of_variable(seen.name)
        panels += bands.finish(facets, naming, labeller, y_label)
    naming.check(known)

    words = [
        f"{level(p)} simultaneous band" if simultaneous else f"{interval_name(p, kind)}, pointwise"
        for p in probs
    ]
    median = f"{limits.records.of} median" + ("" if y_label == name else f" of {name}")
    keys = band_keys(median, words, names, groups, naming)
    if any(mark.role == "outcome" for panel in panels for mark in panel.marks):
        keys.append((Points("outcome", [], [], MUTED if groups else INK, size=0.42), "observed"))
    canvas.col_wrap = sized(panels, col_wrap) if plot_collection is None else None
    return canvas.draw(facets.data, panels, ROLES, keys, groups, f"widest band: {words[0]}")


def _spreads(
    selection: Selection, x: Covariate | None, by: Covariate | None, options: Options
) -> list[Spread]:
    """Of the variables that lie along `x`. One that was asked for by name must."""
    spreads, errors = [], []
    for source in selection:
        dims = list(label_dims(source))
        try:
            if not dims:
                raise ValueError(f"{str(source.name)!r} is a single number, and no curve.")
            along = _only_covariate(source) if x is None else x
            spreads.append(spread_of(selection, source, along, by))
        except (ValueError, UnknownNameError) as error:
            if source.name in as_names(options.get("var_names")):
                raise
            errors.append((not dims, error))
    if not spreads:
        raise min(errors, key=lambda pair: pair[0])[1]
    return spreads


def _only_covariate(source: Source) -> Hashable | None:
    """Rows that are merely numbered lie along their coord, if they have just one."""
    dims = label_dims(source)
    if len(dims) > 1 or not are_positions(index_of(source.whole, dims[0])):
        return None
    coords = source.dataset.coords.variables
    along = [own for own in coords if coords[own].dims == dims and own != dims[0]]
    if len(along) > 1:
        raise ValueError(f"Say with `x` what the curve runs along: {listed(along)}.")
    return along[0] if along else None
