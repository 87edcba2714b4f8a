"""Do the predictive intervals hold as many outcomes as the model expects?"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.mapper import LIGHT_BLOCK, least_draws, map_rows
from ..inputs.arguments import levels
from ..inputs.bambi import Model
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import as_names, matched
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Source
from ..inputs.types import Data, Kind, Levels, Result
from ..marginals.base import Marginal
from ..measures.interval import interval_kind, limits_of, mass_within
from ..measures.rope import DECISIONS, decide
from ..messages import unknown, warn
from ..results.account import account_of
from ..results.labelling import relabel
from ..stats.goodness import OTHER_LIKELIHOOD, of_training_data
from ..stats.reweighting import relative_efficiency, smoothed, trusted_k
from .outcomes import LEFT_OUT, TRAINING, Judged, covariate, one_by_one, with_outcomes

_STATISTICS = ("observed", "expected", "se", "n")


@takes_options
def predictive_coverage(
    data: Data,
    prob: Levels = DEFAULT_PROB,
    kind: Kind = "eti",
    by: Any = None,
    observed: Any = None,
    loo: bool = False,
    model: Model = None,
    **options: Unpack[Options],
) -> Result:
    """The share of outcomes inside their predictive intervals, beside the share that is expected.

    Parameters
    ----------
    data
        A trace with a predictive group, or predictive draws or distributions.
    prob : float or list of float, default 0.95
    kind : {"eti", "hdi", "hdr"}, default "eti"
    by : str, DataArray, Series or a list of them, optional
        Dims to keep, or coordinates or constant data to group by. Without it, one overall figure.
    observed : DataArray, Series, Dataset or dict, optional
        Held-out outcomes, matched by label; NaN and absent ones are not counted. Their labels
        choose between `posterior_predictive` and `predictions` unless `group` does. Without them,
        the training data in `observed_data` are used, which flatters a model.
    loo : bool, default False
        Correct the coverage of training data by leaving each outcome out, with PSIS weights from
        `log_likelihood` (Vehtari, Gelman and Gabry 2017).
    model : Bambi model, optional
        A Bambi trace does not show which data it predicts, so it needs `observed` or this. The
        predictions are checked against the model's own, and `by` can name a column of its data.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: observed; expected, the mass that the intervals really hold,
        which exceeds `prob` for counts; se, the sd of `observed` if the model is right and the
        outcomes are independent; and n. The attribute `outcomes` is "training", "leave-one-out",
        "held out" or, for `prior_predictive`, "prior".

    Examples
    --------
    >>> import numpy as np
    >>> from scipy import stats
    >>> import credibly as cr
    >>> found = cr.predictive_coverage(stats.norm(np.zeros(4)), observed=[0, 1, -1, 3])
    >>> found.sel(statistic=["observed", "expected"]).values.round(2)
    array([0.75, 0.95])
    """
    prob, kind = levels(prob), interval_kind(kind, "kind")
    judged = with_outcomes(data, observed, options, model)
    judged, rough = _left_out(data, judged, model) if loo else (judged, None)

    def statistic(marginal: Marginal, outcome: np.ndarray) -> Columns:
        limits = limits_of(marginal, prob, kind)
        # An outcome is missed when the interval would reject it as a ROPE of no width.
        hit = decide(marginal, limits, outcome, outcome) != DECISIONS.index("reject")
        held = np.nansum(mass_within(marginal, limits), axis=-1)
        terms = np.stack([hit, held, held * (1 - held), np.ones(held.shape)], axis=-1)
        return {"terms": np.where(np.isnan(outcome)[:, None, None], np.nan, terms)}

    found = map_rows(
        judged.selection,
        statistic,
        {"outcome": judged.values},
        enough=1 if loo else least_draws(prob),
        block_values=LIGHT_BLOCK,
    )
    terms = relabel(judged.selection, found["terms"], {"statistic": _STATISTICS}, prob=prob)
    results = {}
    group, checked = judged.options.get("group"), model if observed is None else None
    take = one_by_one(terms.to_dataset() if isinstance(terms, xr.DataArray) else terms)
    for source in judged.selection:
        find = partial(covariate, data, source, group=group, model=checked)
        totals = _totals(take(source.name), source, by, find)
        hits, held, spread, n = np.moveaxis(totals.data, -1, 0)
        with np.errstate(invalid="ignore"):
            figures = np.stack([hits / n, held / n, spread**0.5 / n, n], axis=-1)
        results[source.name] = totals.copy(data=figures)
    account = account_of(
        judged.selection, "predictive_coverage", ci_kind=kind, outcomes=judged.kind, rough=rough
    )
    return account.on_variables(
        results.popitem()[1] if judged.selection.single else xr.Dataset(results)
    )


def _totals(
    terms: xr.DataArray, source: Source, by: Any, find: Callable[..., xr.DataArray]
) -> xr.DataArray:
    wanted = [] if by is None else [by] if hasattr(by, "shape") else as_names(by)
    kept = [name for name in wanted if isinstance(name, Hashable) and name in terms.dims]
    others = [name for name in wanted if not isinstance(name, Hashable) or name not in kept]
    groupers = dict(_grouper(find(name, keyword="by"), terms, source) for name in others)
    grouped = {dim for grouper in groupers.values() for dim in grouper.dims}
    spared = {*kept, *grouped, "chain", "ci_prob", "statistic"}
    totals = terms.sum([dim for dim in terms.dims if dim not in spared])
    if groupers:
        totals = totals.drop_vars([n for n, c in totals.coords.items() if set(c.dims) & grouped])
        totals = totals.assign_coords(groupers).groupby(list(groupers)).sum()
    return totals.transpose(..., *(dim for dim in ("ci_prob", "statistic") if dim in totals.dims))


def _grouper(by: xr.DataArray, terms: xr.DataArray, source: Source) -> tuple[Hashable, xr.Variable]:
    if not by.ndim or not set(by.dims) <= set(terms.dims):
        raise ValueError(f"`by` must lie along dims of {str(source.name)!r}: {source.dims}.")
    return by.name or "group", matched(by, source.dataset, source.whole, "`by`", partial=True)


def _left_out(data: Data, judged: Judged, model: Model) -> tuple[Judged, str | None]:
    """With words for the outcomes whose weights cannot be trusted, if there are any."""
    if judged.kind != TRAINING or judged.options.get("weights") is not None:
        raise ValueError("`loo=True` corrects the coverage of training data, without `weights`.")
    log_likelihood, weights, rough = group_of(data, "log_likelihood"), {}, []
    sampled = "posterior" in groups_of(data)
    r_eff = relative_efficiency(group_of(data, "posterior")) if sampled else 1.0
    for source in judged.selection:
        if source.name not in log_likelihood:
            raise unknown("variable in `log_likelihood`:", source.name, log_likelihood)
        if model is not None and not of_training_data(
            log_likelihood[source.name], group_of(data, "posterior"), model
        ):
            raise ValueError(OTHER_LIKELIHOOD)
        weights[source.name], k = smoothed(-log_likelihood[source.name], source.sample_dims, r_eff)
        limit = trusted_k(sum(source.treatment.chains))
        if doubtful := int((k > limit).sum()):
            rough.append(f"{limit:.2f} for {doubtful:,} of the {k.size:,} of {source.name}")
            warn(
                f"Pareto k is above {limit:.2f} for {doubtful} of {k.size} outcomes of "
                f"{str(source.name)!r}, so leaving those out is only rough and the coverage may "
                "still flatter the model. Hold outcomes out instead."
            )
    names = [source.name for source in judged.selection]
    options = judged.options | {
        "weights": xr.Dataset(weights),
        "var_names": names,
        "filter_vars": None,
    }
    left_out = judged._replace(selection=select(data, **options), kind=LEFT_OUT, options=options)
    return left_out, ", and above ".join(rough) or None
