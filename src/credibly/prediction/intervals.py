"""What will the next observation be?"""

from typing import Any, Unpack

import numpy as np

from ..engine.evaluate import Columns
from ..engine.mapper import LIGHT_BLOCK, least_draws, map_rows
from ..inputs.arguments import levels
from ..inputs.containers import groups_of
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, Levels, Result, Seed
from ..marginals.base import Marginal
from ..marginals.kinds import PLAIN_KINDS
from ..measures.interval import interval_kind, limits_of
from ..messages import choice
from ..models.conjugate import Conjugate
from ..results.account import Account, account_of
from ..results.labelling import relabel
from ..results.notes import health
from ..stats.intervals import interval
from .likelihood import Likelihood, Simulator
from .variance import split_variance


def predictive_options(data: Data, options: Options) -> Options:
    """The options with the predictive group filled in: forecasts, if a trace has only those."""
    groups = groups_of(data)
    if not groups:
        return options
    only_forecasts = "predictions" in groups and "posterior_predictive" not in groups
    usual = "predictions" if only_forecasts else "posterior_predictive"
    return options | {"group": options.get("group") or usual}


def _predictive(data: Data, n_new: Any, options: Options) -> Selection:
    if isinstance(data, Conjugate) and options.get("group") is None:
        return select(data.predictive(n_new), **options)
    if n_new not in (None, 1):
        raise ValueError(
            "Stored predictions hold one new observation a draw. For the mean of `n_new`, give "
            "likelihood=lambda draws, rng: ..."
        )
    return select(data, **predictive_options(data, options))


@takes_options
def predictive_interval(
    data: Data,
    prob: Levels = DEFAULT_PROB,
    kind: Kind = "eti",
    likelihood: Likelihood | None = None,
    n_new: int | None = None,
    rng: Seed = None,
    **options: Unpack[Options],
) -> Result:
    """The interval that holds a new observation with probability `prob`.

    Counts get whole-number limits, so their intervals hold somewhat more.

    Parameters
    ----------
    data
        A trace, whose `posterior_predictive` is read unless `group` names "predictions" or
        "prior_predictive"; predictive draws or a distribution; a conjugate model; or, with
        `likelihood`, any posterior.
    prob : float or list of float, default 0.95
    kind : {"eti", "hdi", "hdr"}, default "eti"
    likelihood : callable, optional
        `likelihood(draws, rng)` returns one new observation for each posterior draw, as in
        `lambda draws, rng: rng.normal(draws["mu"], draws["sigma"])`. `draws` is a Dataset, or a
        DataArray if `data` is a single variable, with the sample dims first. It may return a dict
        of outcomes. `var_names` and `coords` then select from the posterior, and `transform` and
        `circular` apply to the outcome.
    n_new : int, default 1
        With `likelihood`, the interval is that of the mean of this many, up to 100,000. For a
        conjugate model, see its `predictive`.
    rng : int or Generator, optional
        The seed.

    Returns
    -------
    Dataset or DataArray
        As from `eti`, `hdi` or `hdr`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.predictive_interval(cr.beta_binomial(15, 20), n_new=20).values
    array([ 9., 19.])
    """
    kind = interval_kind(kind, "kind")

    def predictive(account: Account) -> Account:
        return account.but("predictive_interval")

    if likelihood is None:
        return interval(_predictive(data, n_new, options), prob, kind, predictive)
    simulator = Simulator(data, likelihood, n_new, rng, options)
    outcomes = simulator.select(simulator.simulate())
    return interval(outcomes, prob, kind, lambda own: predictive(simulator.amended(own)))


@takes_options
def predictive_spread(
    data: Data,
    prob: float = DEFAULT_PROB,
    kind: Kind = "eti",
    likelihood: Likelihood | None = None,
    n_new: int | None = None,
    rng: Seed = None,
    **options: Unpack[Options],
) -> Result:
    """The predictive interval beside the plug-in one, and where the predictive variance comes from.

    Var(y) = Var(E[y | θ]) + E[Var(y | θ)]: uncertainty about the parameters, which more data would
    remove, and observation noise, which they would not. The plug-in interval leaves out the first:
    it fixes the parameters at their posterior mean (the median, if whole numbers), or at the
    classical estimate for a conjugate model.

    Parameters
    ----------
    data, prob, kind, likelihood, n_new, rng
        As in `predictive_interval`. Unless `data` is a conjugate model, `likelihood` is needed.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: lower, upper, plug_in_lower, plug_in_upper, variance,
        parameter_variance, noise_variance and parameter_share.

    Examples
    --------
    >>> import credibly as cr
    >>> found = cr.predictive_spread(cr.beta_binomial(15, 20))
    >>> found.sel(statistic=["plug_in_lower", "plug_in_upper"]).values
    array([11., 18.])
    """
    kind = choice("`kind`", kind, PLAIN_KINDS)
    if likelihood is not None:
        simulator = Simulator(data, likelihood, n_new, rng, options)
        split = split_variance(simulator)
        whole, plugged = simulator.select(split.outcomes), simulator.select(split.plug_in)
        parameters, noise = (
            np.concatenate([source.per_row(part[source.name]) for source in whole])
            for part in (split.parameters, split.noise)
        )
        variance = parameters + noise
    elif isinstance(data, Conjugate):
        if options:
            raise ValueError("A conjugate model's spread takes no options: select from the result.")
        whole, plugged = select(data.predictive(n_new)), select(data.plug_in(n_new))
        variance = map_rows(whole, lambda marginal: {"sd": marginal.moments()[1]})["sd"] ** 2
        noise = whole.sources[0].per_row(data.noise_variance(n_new).variable)
        parameters = (variance - noise).clip(min=0)
    else:
        raise ValueError(
            "Stored predictions cannot be split into parameters and noise. Give "
            "likelihood=lambda draws, rng: ..., or a conjugate model."
        )
    level = levels(prob)

    def statistic(marginal: Marginal) -> Columns:
        return {"limits": limits_of(marginal, level, kind)[:, :, 0]}

    found = map_rows(whole, statistic, enough=least_draws(level), block_values=LIGHT_BLOCK)
    plug_in = map_rows(plugged, statistic, quiet=True, block_values=LIGHT_BLOCK)["limits"]
    with np.errstate(invalid="ignore"):
        parts = np.stack([variance, parameters, noise, parameters / variance], axis=-1)
    values = np.concatenate(
        [found["limits"], plug_in, parts[:, None].repeat(level.size, 1)], axis=-1
    )
    names = ["lower", "upper", "plug_in_lower", "plug_in_upper"]
    names += ["variance", "parameter_variance", "noise_variance", "parameter_share"]
    account = account_of(whole, "predictive_spread", health(found, level), ci_kind=kind)
    account = account if likelihood is None else simulator.amended(account)
    return relabel(whole, values, {"statistic": names}, prob=level, account=account)
