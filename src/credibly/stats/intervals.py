"""Credible intervals and regions, and the mode."""

from typing import Any, Unpack

import numpy as np

from ..engine.evaluate import Columns
from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..marginals.base import Marginal
from ..messages import choice
from ..results.labelling import RESULT, Result, relabel, used_segments

DEFAULT_PROB = 0.95
BOUNDS = {"ci_bound": ["lower", "upper"]}
#: An interval alone is so little work that larger blocks pay.
LIGHT_BLOCK = 1 << 19


def interval_kind(kind: str, keyword: str = "ci_kind") -> str:
    return choice(f"`{keyword}`", kind, ("hdi", "eti", "hdr"))


def limits_of(marginal: Marginal, prob: np.ndarray, kind: str) -> np.ndarray:
    """Shape (rows, levels, segments, 2). Only a region has more than one segment."""
    find = {"hdi": marginal.shortest, "eti": marginal.equal_tailed, "hdr": marginal.region}[kind]
    limits = np.stack([find(level) for level in prob.ravel().tolist()], axis=1)
    return limits if kind == "hdr" else limits[:, :, None]


def mass_within(marginal: Marginal, limits: np.ndarray) -> np.ndarray:
    """The mass of each closed interval in (rows, ..., 2); NaN for an absent one."""
    flat = limits.reshape(marginal.size, -1, 2)
    mass = np.full(flat.shape[:2], np.nan)
    for i in np.flatnonzero(~np.isnan(flat[..., 0]).all(axis=0)):
        mass[:, i] = marginal.masses(flat[:, i, 0], flat[:, i, 1])[:, 1]
    return mass.reshape(limits.shape[:-1])


def holds(lower: Any, upper: Any, value: Any) -> Any:
    """Whether a closed interval holds a value. An arc that wraps needs only one of its ends."""
    return (lower <= value) * 1 + (value <= upper) + (lower > upper) >= 2


def interval(selection: Selection, prob: Any, kind: str, result: str = "interval") -> Result:
    prob = levels(prob)

    def statistic(marginal: Marginal) -> Columns:
        limits = limits_of(marginal, prob, kind)
        if kind == "hdr":
            limits = np.concatenate([limits, mass_within(marginal, limits)[..., None]], axis=-1)
        return {"limits": limits}

    found = map_rows(selection, statistic, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    limits = found["limits"]
    added: dict[str, Any] = BOUNDS
    if kind == "hdr":
        limits = limits[:, :, : used_segments(limits)]
        added = {"segment": range(limits.shape[2]), "statistic": ["lower", "upper", "mass"]}
    return relabel(selection, limits, added, prob=prob, attrs={RESULT: result, "ci_kind": kind})


@takes_options
def eti(data: Any, prob: Any = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The equal-tailed interval: the quantiles at (1 - prob) / 2 and (1 + prob) / 2.

    Draws follow `np.quantile` (type 7 of Hyndman and Fan 1996). Whole numbers follow its
    "inverted_cdf" rule, so that each limit is a value that can occur.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        The input's variables, with the dim `ci_bound` (lower, upper) in place of the draws.
    """
    return interval(select(data, **options), prob, "eti")


@takes_options
def hdi(data: Any, prob: Any = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The highest density interval: the narrowest single interval that holds `prob`.

    Of n sorted draws it is the first narrowest [x(i), x(i + k)] with k = floor(prob * n)
    (Chen and Shao 1999). For a posterior with several modes, see `hdr`.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        The input's variables, with the dim `ci_bound` (lower, upper) in place of the draws.
    """
    return interval(select(data, **options), prob, "hdi")


@takes_options
def hdr(data: Any, prob: Any = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The highest density region: the smallest union of intervals that holds `prob`.

    Draws are split only where they show a valley between two modes; with one segment the region
    is the HDI (Hyndman 1996).

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        With the dims `segment` (left to right, padded with NaN) and `statistic`: lower, upper, and
        the mass that the segment really holds.
    """
    return interval(select(data, **options), prob, "hdr")


@takes_options
def mode(data: Any, **options: Unpack[Options]) -> Result:
    """The most probable value, always inside the support.

    It is the commonest value of counts, the heaviest point mass if there is one, and otherwise
    the peak of a local fit to the log density.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    """
    selection = select(data, **options)
    found = map_rows(selection, lambda marginal: {"mode": marginal.mode()})
    return relabel(selection, found["mode"], attrs={RESULT: "mode"})


@takes_options
def compare_intervals(data: Any, prob: Any = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The ETI beside the HDI: how much shorter is the HDI, and does each hold the mode?

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: eti_lower, eti_upper, eti_width, eti_holds_mode (1 or 0), the
        same four for the HDI, and hdi_shorter_by, a share of the ETI's width.
    """
    selection, prob = select(data, **options), levels(prob)

    def statistic(marginal: Marginal) -> Columns:
        peak, columns = marginal.mode()[:, None], []
        for kind in ("eti", "hdi"):
            lower, upper = np.moveaxis(limits_of(marginal, prob, kind)[:, :, 0], -1, 0)
            wraps = lower > upper
            columns += [lower, upper, upper - lower + wraps * 2 * np.pi, holds(lower, upper, peak)]
        shorter = np.where(columns[2] == columns[6], 0.0, 1 - columns[6] / columns[2])
        return {"found": np.stack([*columns, shorter], axis=-1)}

    parts = ("lower", "upper", "width", "holds_mode")
    names = [f"{kind}_{part}" for kind in ("eti", "hdi") for part in parts] + ["hdi_shorter_by"]
    found = map_rows(selection, statistic, enough=least_draws(prob))["found"]
    return relabel(
        selection, found, {"statistic": names}, prob=prob, attrs={RESULT: "compare_intervals"}
    )
