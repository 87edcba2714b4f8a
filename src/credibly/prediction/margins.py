"""`marginal_means`: what a Bambi model expects at chosen values of its predictors."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ..inputs import bambi
from ..inputs.containers import group_of, groups_of
from ..inputs.interpreted import as_fit, over_grid
from ..inputs.labels import as_names
from ..messages import unknown

MOST_PREDICTIONS = 20_000_000_000
#: A predictor with more values than this gets so many, evenly spaced over its range.
_POINTS = 25
#: The mean outcome, in the families whose main parameter leaves out the extra zeros.
_WITH_ZEROS: dict[str, Callable[..., xr.DataArray]] = {
    "zero_inflated_binomial": lambda p, psi: psi * p,
    "zero_inflated_poisson": lambda mu, psi: psi * mu,
    "zero_inflated_negativebinomial": lambda mu, alpha, psi: psi * mu,
    "hurdle_gamma": lambda mu, alpha, psi: psi * mu,
    "hurdle_lognormal": lambda mu, sigma, psi: psi * np.exp(mu + sigma**2 / 2),
    "hurdle_poisson": lambda mu, psi: psi * mu / -np.expm1(-mu),
    "hurdle_negativebinomial": (
        lambda mu, alpha, psi: psi * mu / -np.expm1(-alpha * np.log1p(mu / alpha))
    ),
}


def marginal_means(
    trace: bambi.Trace, model: bambi.Model, at: str | Sequence[str] | Mapping[str, ArrayLike | None]
) -> xr.DataTree:
    """Draws of the average prediction, had every observation these values of some predictors.

    For each draw and each combination of values, those predictors are set in all rows of the
    training data, and the likelihood's main parameter (`mu`, or `p`) is averaged over the rows. The
    other predictors, and the groups, stay as they were observed. In a zero-inflated or hurdle model
    it is the mean outcome, zeros included, that is averaged; the variable is then named `expected`.

    Parameters
    ----------
    trace, model
        A fit, and the Bambi model that made it.
    at : str, list of str or dict
        The predictors to set, or their values: {"age": [30, 60], "sex": None}. By default a
        predictor takes each of its values or, if those are over 25 numbers, 25 across its range.

    Returns
    -------
    DataTree
        A trace with a dim for each predictor, for `table`, `contrast`, `plot_curve` and the rest.

    Examples
    --------
    >>> import bambi as bmb
    >>> import pandas as pd
    >>> import credibly as cr
    >>> data = pd.DataFrame({"arm": ["a", "b"] * 20, "y": [0.5, 5.5, 1.5, 4.5] * 10})
    >>> model = bmb.Model("y ~ arm", data)
    >>> trace = model.fit(draws=200, tune=200, cores=1, random_seed=1, progressbar=False)
    >>> cr.summary(cr.marginal_means(trace, model, "arm"))["median"].values.round()
    array([1., 5.])
    """
    bambi.check_fit(model, trace)
    posterior, name = group_of(trace, "posterior"), bambi.name_of(bambi.main_parameter(model))
    data = bambi.training_data(model)[bambi.predictors_of(model)]
    given = dict(at) if isinstance(at, Mapping) else dict.fromkeys(as_names(at))
    values = {column: _values(data, column, own) for column, own in given.items()}
    points = math.prod(map(len, values.values()))
    if not values or not points:
        raise ValueError("`at` must name a predictor, and give it at least one value.")
    # Rows that differ only in what is set get the same prediction.
    others = [column for column in data if column not in values]
    kinds = data.groupby(others, observed=True).ngroup() if others else np.zeros(len(data))
    _, first, counts = np.unique(kinds, return_index=True, return_counts=True)
    size = points * len(first) * posterior.sizes["chain"] * posterior.sizes["draw"]
    if size > MOST_PREDICTIONS:
        raise ValueError(
            f"That takes {size:,} predictions, and the limit is {MOST_PREDICTIONS:,}. Give fewer "
            "values in `at`, or thin the draws."
        )
    grid = pd.MultiIndex.from_product(list(values.values()), names=list(values)).to_frame(False)
    shares, means = xr.DataArray(counts / len(data), dims=bambi.OBSERVATION), []
    mean = _WITH_ZEROS.get(model.family.name)
    for point in grid.to_dict("records"):
        blocks = bambi.fitted(model, posterior, data.iloc[first].assign(**point))
        each = (mean(**bambi.parameters_in(model, b)) if mean else b[name] for b in blocks)
        means.append(xr.concat([own.dot(shares) for own in each], "draw"))
    name = "expected" if mean else name
    draws = over_grid(xr.concat(means, bambi.OBSERVATION).rename(name), grid, next(iter(values)))
    stats = group_of(trace, "sample_stats") if "sample_stats" in groups_of(trace) else None
    return as_fit(draws, posterior.attrs, stats)


def _across(least: float, most: float) -> np.ndarray:
    """Values that are short enough for labels. They keep within the range, as a spline needs."""
    decimals = 3 - math.floor(math.log10(most - least))
    unit = 10.0**-decimals
    ends = math.ceil(least / unit) * unit, math.floor(most / unit) * unit
    return np.linspace(*ends, _POINTS).round(decimals).clip(least, most)


def _values(data: pd.DataFrame, name: str, given: ArrayLike | None) -> np.ndarray:
    if name not in data:
        raise unknown("predictor in `at`:", name, data)
    seen = np.asarray(data[name].drop_duplicates().sort_values())
    numeric = pd.api.types.is_numeric_dtype(data[name])
    if given is None:
        return _across(seen[0], seen[-1]) if numeric and len(seen) > _POINTS else seen
    values = pd.unique(np.ravel(given))
    for value in () if numeric else values:
        if value not in seen:
            raise unknown(f"level of {name!r}:", value, seen)
    return values
