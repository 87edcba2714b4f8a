"""The table-shaped result: everything about every parameter, from one pass over the draws."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import DRAWS, MISSING, Columns
from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels, nulls, per_row, ropes
from ..inputs.containers import is_trace
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..marginals.base import Diagnostics, Marginal
from ..results.labelling import RESULT, used_segments
from ..results.rows import as_rows
from .direction import sides_of
from .intervals import DEFAULT_PROB, interval_kind, limits_of
from .mc_error import ERRORS, errors_of
from .notes import BIT, R_HAT_LIMIT, STABLE_DECISION, note_words, one_sided_prior
from .rope import decision_words, decisions_of


@takes_options
def summary(
    data: Any,
    ci_prob: Any = DEFAULT_PROB,
    ci_kind: str = "hdi",
    null: Any = None,
    threshold: Any = None,
    rope: Any = None,
    diagnostics: bool = True,
    mc_error: bool = False,
    **options: Unpack[Options],
) -> xr.Dataset:
    """Estimates, interval, direction, ROPE decision and diagnostics, one row a parameter.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    ci_prob : float or list of float, default 0.95
        The interval's level. A list adds the dim `ci_prob`.
    ci_kind : {"hdi", "eti", "hdr"}, default "hdi"
        With "hdr" the limits gain the dim `segment`.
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

    Returns
    -------
    Dataset
        Along `parameter`: mean, sd, median, ci_lower, ci_upper, pd, the columns asked for, and
        notes, which names what a reader must know. Its coords hold each row's variable, null,
        the side that pd is on, and the number of draws. Pass it to `table` or `report`.
    """
    prob, kind = levels(ci_prob, "ci_prob"), interval_kind(ci_kind)
    selection = select(data, **options)
    low, high = ropes(selection, rope)
    given = {"null": nulls(selection, null), "low": low, "high": high}
    given["threshold"] = per_row(selection, threshold, "threshold")
    chained = any(source.from_mcmc for source in selection)
    diagnostics = diagnostics and chained

    def statistic(
        marginal: Marginal,
        null: np.ndarray,
        low: np.ndarray,
        high: np.ndarray,
        threshold: np.ndarray,
    ) -> Columns:
        # The moments come first: they sort the draws, and then the interval needs no tails.
        found = dict(zip(("mean", "sd"), marginal.moments(), strict=True))
        found["median"] = marginal.quantile([0.5])[:, 0]
        found["limits"] = limits = limits_of(marginal, prob, kind)
        found["sides"] = sides_of(marginal, null)
        found["p_greater"] = threshold
        if not np.isnan(threshold).all():
            found["p_greater"] = marginal.between(threshold, np.full(marginal.size, np.inf))
        if rope is not None:
            found["rope"] = marginal.masses(low, high)
            found["decision"] = decisions_of(marginal, limits, low, high)
        found |= marginal.diagnostics()._asdict() if diagnostics else {"r_hat": marginal.r_hat()}
        if mc_error:
            found["errors"] = errors_of(marginal, prob, kind, null, low, high)
        shape = marginal.shape()
        found["notes"] = (
            BIT["constant"] * marginal.constant
            + BIT["multimodal"] * shape.multimodal
            + BIT["point mass"] * ~np.isnan(shape.atoms[:, 0])
            + BIT["wraps"] * (limits[..., 0] > limits[..., 1]).any(axis=(1, 2))
        )
        return found

    found = map_rows(selection, statistic, given, enough=least_draws(prob))
    sides, limits = found["sides"], found["limits"]
    limits = limits[:, :, : used_segments(limits)]
    by_level = ("ci_prob",)
    by_segment = ("ci_prob", "segment")
    columns: dict[str, tuple[tuple[str, ...], Any]] = {
        name: ((), found[name]) for name in ("mean", "sd", "median")
    }
    columns["ci_lower"], columns["ci_upper"] = ((by_segment, limits[..., end]) for end in (0, 1))
    columns["pd"] = (), sides[:, 3]
    if threshold is not None:
        columns["p_greater"] = (), found["p_greater"]
    if rope is not None:
        columns["rope_lower"], columns["rope_upper"] = ((), low), ((), high)
        for i, name in enumerate(("p_below_rope", "p_rope", "p_above_rope")):
            columns[name] = (), found["rope"][:, i]
        columns["decision"] = by_level, decision_words(found["decision"], low)
    if diagnostics:
        columns |= {name: ((), found[name]) for name in Diagnostics._fields}
    if mc_error:
        for i, name in enumerate(ERRORS if rope is not None else ERRORS[:3]):
            name = name if name == "decision_stability" else f"mcse_{name}"
            errors = found["errors"][..., i]
            columns[name] = ((), errors[:, 0]) if i in (2, 3) else (by_level, errors)

    flags = np.where(np.isnan(found["notes"]), 0, found["notes"])
    varies = flags % 2 == 0
    suspect = varies & ((sides[:, 0] == 0) != (sides[:, 2] == 0))
    raised = {
        "missing draws": found[MISSING] == 1,
        "not converged": chained and found["r_hat"] > R_HAT_LIMIT,
        "few draws": (found[DRAWS] > 0) & (found[DRAWS] < least_draws(prob)),
        "one-sided prior": one_sided_prior(
            data, options.get("group"), selection, given["null"], suspect
        ),
        "unstable decision": mc_error and (found["errors"][..., 4] < STABLE_DECISION).any(axis=1),
    }
    columns["notes"] = (), note_words(sum((BIT[note] * on for note, on in raised.items()), flags))

    facts = {"null": given["null"], "pd_side": np.sign(sides[:, 2] - sides[:, 0])}
    facts["n_draws"] = found[DRAWS]
    if threshold is not None:
        facts["threshold"] = given["threshold"]
    attrs: dict[str, Any] = {RESULT: "summary", "ci_kind": kind}
    if options.get("group") and is_trace(data):
        attrs["group"] = options["group"]
    if any(source.treatment.weights is not None and source.law is None for source in selection):
        attrs["weighted"] = 1
    added = {"ci_prob": prob, "segment": np.arange(limits.shape[2]) if kind == "hdr" else None}
    return as_rows(selection, columns, facts, added, attrs)
