"""The table-shaped result: everything about every parameter, from one pass over the draws."""

import json
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import DRAWS, Columns
from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels, nulls, per_row, ropes
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.run import Run
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Extra, Kind, Levels, PerRow, Rope
from ..kernels.modes import LEAST_ATOM_SHARE
from ..marginals.base import Marginal
from ..marginals.kinds import KINDS
from ..measures.base import Asked, Call
from ..measures.custom import chosen_measures, extra_measures
from ..measures.diagnostics import not_converged
from ..measures.direction import in_support, of_bambis_sds, one_sided_prior, sides
from ..measures.interval import kind_for, limits
from ..results.account import account_of
from ..results.labelling import used_segments
from ..results.notes import BIT, STABLE_DECISION, health
from ..results.rows import as_rows

# No measure can have these names.
_SIDES, _SHAPE = " sides", " shape"


@takes_options
def summary(
    data: Data,
    ci_prob: Levels = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    null: PerRow | None = None,
    threshold: PerRow | None = None,
    rope: Rope | None = None,
    diagnostics: bool = True,
    mc_error: bool = False,
    extra: Extra | None = None,
    **options: Unpack[Options],
) -> xr.Dataset:
    """Estimates, interval, direction, ROPE decision and diagnostics, one row a parameter.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    ci_prob : float or list of float, default 0.95
        The interval's level. A list adds the dim `ci_prob`.
    ci_kind : {"hdi", "eti", "hdr", "spi", "upper", "lower"}, optional
        By default the HDI. Under a `transform`, and for a ratio, the default is the ETI, whose
        verdict does not depend on the scale or on the reference. With "hdr" the limits gain the
        dim `segment`. "upper" and "lower" give a one-sided limit, and the other end is infinite.
    null : float, DataArray or dict, optional
        What pd is measured from, as in `direction`.
    threshold : float, DataArray or dict, optional
        Adds p_greater, the probability of exceeding it.
    rope : (low, high) or dict, optional
        Keyed by variable or by row, such as "effect[Boston]". Adds rope_lower, rope_upper,
        p_below_rope, p_rope, p_above_rope and decision.
    diagnostics : bool, default True
        Adds ess_bulk, ess_tail, r_hat and mcse_mean for draws (Vehtari et al. 2021).
    mc_error : bool, default False
        Adds mcse_lower, mcse_upper, mcse_pd and, with a ROPE, mcse_p_rope and decision_stability.
    extra : list or dict, optional
        Further columns: measures by name, such as ["mode", "mad"], or functions of one parameter's
        draws, as in {"skew": scipy.stats.skew}. A function gets equally weighted draws: weighted
        ones are resampled, and 20,000 quantiles stand for a distribution.

    Returns
    -------
    Dataset
        Along `parameter`: mean, sd, median, ci_lower, ci_upper, pd, the columns asked for, and
        notes, which names what a reader must know. Its coords hold each row's variable, null,
        the side that pd is on, and the number of draws. Pass it to `table` or `report`.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> found = cr.summary(stats.beta(16, 6), null=0.5, rope=(0.45, 0.65), extra=["mode"])
    >>> found["decision"].item(), found["pd"].round(3).item(), found["mode"].round(2).item()
    ('undecided', 0.987, 0.75)
    """
    selection = select(data, **options)
    prob, kind = levels(ci_prob, "ci_prob"), kind_for(selection, ci_kind)
    low, high = ropes(selection, rope, kind)
    given = {"null": nulls(selection, null), "low": low, "high": high}
    given["threshold"] = per_row(selection, threshold, "threshold")
    switches = {
        "rope": rope is not None,
        "threshold": threshold is not None,
        "diagnostics": diagnostics and any(source.from_mcmc for source in selection),
        "mc_error": mc_error,
    }
    extras = extra_measures(extra)
    measures = chosen_measures(extras, [name for name, on in switches.items() if on])
    with_diagnostics = any(measure.name == "r_hat" for measure in measures)

    def statistic(marginal: Marginal, **own: np.ndarray) -> Columns:
        asked = Asked(marginal, prob, kind, **own)
        # The moments come first: they sort the draws, and then the interval needs no tails.
        found = {measure.name: measure.compute(asked) for measure in measures if measure.compute}
        if not with_diagnostics:
            found["r_hat"] = marginal.r_hat()
        found[_SIDES], found[_SHAPE] = sides(asked), _shape_notes(asked, found["mean"])
        return found | {"null_in_support": in_support(marginal, asked.null, found[_SIDES])}

    found = map_rows(selection, statistic, given, enough=least_draws(prob))
    account = account_of(
        selection,
        "summary",
        ci_kind=kind,
        extra=json.dumps([m.name for m in extras]) if extras else None,
    )
    checked = health(found, prob, *_notes(selection, account.run, found, given["null"]))
    below, _, above, _ = found[_SIDES].T
    facts = {
        "null": given["null"],
        "pd_side": np.sign(above - below),
        "n_draws": checked["n_draws"],
    }
    if threshold is not None:
        facts["threshold"] = given["threshold"]
    if any(source.law is not None for source in selection):
        facts["null_in_support"] = found["null_in_support"] != 0
    elif (sds := of_bambis_sds(selection, given["null"], found[_SIDES])) is not None:
        facts["null_in_support"] = ~sds

    segments = used_segments(found["ci_lower"][..., None])
    call, columns = Call(selection, given, facts), {}
    for measure in measures:
        values: Any = found.get(measure.name)
        values = values[..., :segments] if "segment" in measure.dims else values
        columns[measure.name] = (
            measure.dims,
            measure.finish(values, call) if measure.finish else values,
        )
    columns["notes"] = (), checked["notes"]
    added = {"ci_prob": prob, "segment": np.arange(segments) if KINDS[kind].segmented else None}
    return as_rows(selection, columns, facts, added, account)


def _shape_notes(asked: Asked, mean: np.ndarray) -> np.ndarray:
    shape, ends = asked.marginal.shape(), limits(asked)
    heaped = ~np.isnan(shape.atoms[:, 0])
    if asked.marginal.draws < np.inf and not np.isfinite(mean).all():
        largest = np.full(len(mean), np.finfo(float).max)
        infinite = asked.marginal.masses(-largest, largest)[:, ::2].max(axis=1)
        heaped |= (infinite >= LEAST_ATOM_SHARE) & ~asked.marginal.constant
    return (
        BIT["constant"] * asked.marginal.constant
        + BIT["multimodal"] * shape.multimodal
        + BIT["point mass"] * heaped
        + BIT["wraps"] * (ends[..., 0] > ends[..., 1]).any(axis=(1, 2))
    )


def _notes(
    selection: Selection, run: Run | None, found: Columns, null: np.ndarray
) -> tuple[dict[str, Any], Any]:
    """The notes that take more than a row's own draws to raise, and the flags of the others."""
    flags = np.where(np.isnan(found[_SHAPE]), 0, found[_SHAPE])
    varies = flags.astype(int) & BIT["constant"] == 0
    raised = {
        "not converged": not_converged(selection, run, found["r_hat"]),
        "one-sided prior": varies & one_sided_prior(selection, null, found[_SIDES], found[DRAWS]),
    }
    if "decision_stability" in found:
        raised["unstable decision"] = (found["decision_stability"] < STABLE_DECISION).any(axis=1)
    return raised, flags
