"""`assurance`: what a study of a given size will be able to decide."""

from contextlib import closing
from typing import Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ..engine.workers import Progress
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Data, Ends, Kind, Seed
from ..messages import warn
from ..results.account import Account
from .design import Design, Prior
from .question import Study
from .simulation import SIMULATIONS, Experiment

MOST_SIZES = 10_000


@takes_options
def assurance(
    family: str | Experiment,
    n: ArrayLike,
    truth: Data | None,
    rope: Ends | None = None,
    prior: Prior | None = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    *,
    null: float | None = None,
    compare: str | None = None,
    sigma: float | None = None,
    simulations: int = SIMULATIONS,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> xr.Dataset:
    """The chance that a study of size n accepts, rejects or stays undecided, and its precision.

    P(accept) = Σ P(data | truth) over the data whose interval lies inside the ROPE, averaged over
    the truth if that is uncertain. The other answers follow `rope_decision` in the same way.

    Parameters
    ----------
    family : str or callable
        "binomial", "poisson" or "normal", which are exact; "two-arm binomial" and so on. Or a
        function `(truth, n, rng)` that simulates one study and returns its posterior.
    n : int or list of int
        Trials, exposure or observations, in each arm.
    truth
        The true rate or mean: a value, a distribution, a pilot's model, or draws. A pair
        (control, treatment) means two arms. For a two-arm normal, the difference will do.
    rope : (low, high), optional
        Without it there is no decision, and those chances are NaN.
    prior : pair of floats, optional
        That of the analysis, in each arm: Beta(a, b), by default (1, 1); Gamma(shape, rate), by
        default (0.5, 0); Normal(centre, sd), by default flat. Counts may have one for each arm.
    ci_prob : float, default 0.95
    ci_kind : str, optional
        As in `summary`: by default the HDI, but the ETI for a ratio.
    null : float, optional
        By default 0 for a mean or a difference, and 1 for a ratio. A single rate takes the middle
        of its ROPE, or else has none.
    compare : {"difference", "ratio", "odds_ratio"}, optional
        Of treatment against control; by default treatment minus control.
    sigma : float, optional
        The known sd of a normal observation. By default a pilot's, or else 1.
    simulations : int, default 1,000
    rng : int or Generator, default 0
        For a function: how many studies of each size to simulate, and the seed.
    **options
        They apply to `truth`. With a function only `weights` and `skipna` do, and the others apply
        to the posteriors that it returns.

    Returns
    -------
    Dataset
        Along `n`: p_accept, p_reject, p_undecided, p_excludes_null and mean_width. A simulation
        adds the Monte Carlo error of each, as mcse_p_accept and so on.

    Examples
    --------
    >>> import credibly as cr
    >>> plan = cr.assurance("binomial", [20, 40, 80], 0.75, rope=(0.45, 0.55))
    >>> plan["p_reject"].round(3).values
    array([0.415, 0.821, 0.971])
    """
    sizes = _sizes(n)
    study = Design(
        family,
        truth,
        rope,
        prior,
        ci_prob,
        ci_kind,
        null,
        compare,
        sigma,
        simulations,
        rng,
        options,
    ).study(sizes[0])
    if sizes.dtype.kind == "f" and study.whole_sizes:
        raise ValueError(f"`n` must be whole, got {sizes[sizes % 1 > 0][0]:g}.")
    refuse_past_limit(study, sizes.max(), "n")
    asked = study.question
    # A ROPE that ends at the bound of a rate was surely meant to be open there.
    if asked.never_accepts and (asked.low == 0 if asked.kind == "upper" else asked.high == 1):
        warn(f"No study can accept. {asked.never_accepts}")
    found = []
    with closing(Progress(len(sizes))) as progress:
        for size in sizes.tolist():
            found.append(study.figures(size).columns)
            progress.computed += 1
            progress.show()
    columns = {name: ("n", [float(own[name]) for own in found]) for name in found[0]}
    result = xr.Dataset(columns, {"n": sizes, **study.facts})
    return Account("assurance", study.details).on_columns(result)


def _sizes(n: ArrayLike) -> np.ndarray:
    if (isinstance(n, range) and len(n) > MOST_SIZES) or np.size(n) > MOST_SIZES:
        raise ValueError(f"`n` may hold at most {MOST_SIZES:,} sizes. Take wider steps.")
    sizes = np.atleast_1d(np.asarray(n))
    if sizes.ndim > 1 or not sizes.size or sizes.dtype.kind not in "iuf":
        raise ValueError(f"`n` takes a size or a list of sizes, such as [20, 40, 80]; got {n!r}.")
    if not (fine := (sizes > 0) & (sizes < 1e18)).all():
        raise ValueError(f"`n` must be positive and finite, got {sizes[~fine][0]:g}.")
    sizes = np.array(list(dict.fromkeys(sizes.tolist())))
    return sizes if (sizes % 1).any() else sizes.astype(int)


def refuse_past_limit(study: Study, n: float, keyword: str) -> None:
    if n > study.most:
        raise ValueError(
            f"`{keyword}` is {n:,.0f}, and the limit for this family and this truth is "
            f'{study.most:,}. A study so large is well described by the family "normal".'
        )
