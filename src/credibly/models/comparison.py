"""The Bayesian and the classical answer side by side."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..inputs.containers import is_several_fits
from ..inputs.options import Options, takes_options
from ..inputs.reserved import KIND
from ..inputs.types import Data, Kind
from ..marginals.kinds import PLAIN_KINDS
from ..measures.interval import interval_kind
from ..measures.rope import conclusions, excludes
from ..messages import listed
from ..results.account import read_account
from ..stats.fits import summarise_each
from ..stats.side_by_side import along
from .conjugate import Conjugate
from .conjugate_means import NormalInverseGamma


def posteriors_of(bayesian: Any) -> dict[str, Any]:
    """One posterior, or a dict of them by prior, under the names that `compare` gives them."""
    if isinstance(bayesian, dict) and (len(bayesian) > 1 or is_several_fits(bayesian)):
        return {str(name): fit for name, fit in bayesian.items()}
    return {"Bayesian": bayesian}


@takes_options
def compare(
    data: Data,
    classical: xr.Dataset | None = None,
    *,
    null: float | None = None,
    ci_prob: float | None = None,
    ci_kind: Kind | None = None,
    alternative: str | None = None,
    **keywords: Unpack[Options],
) -> xr.Dataset:
    """The credible and the confidence interval of one parameter, in one table.

    `table` and `report` add the sentence that each answer licenses, and point out where one
    interval excludes the null and another does not.

    Parameters
    ----------
    data
        A conjugate model or any posterior of one parameter; or a dict of them by prior.
    classical : Dataset, optional
        From `classical_proportion`, `classical_mean` or `classical_estimate`; keep fewer recipes
        with `.sel(recipe=...)`. A conjugate model brings its own.
    null, ci_prob, alternative : optional
        For a conjugate model's own classical analysis. Otherwise those of `classical` hold.
    ci_kind : {"hdi", "eti", "spi"}, optional
        As in `summary`.

    Returns
    -------
    Dataset
        Along `approach`, whose coord `bayesian` tells the two kinds apart: estimate (the posterior
        median, or the classical one), ci_lower, ci_upper, excludes_null, p_greater (the posterior
        probability above the null) and p_value. `disagree` is whether a Bayesian and a
        classical interval differ in excluding the null, or in the side that they lie on.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.compare(cr.beta_binomial(26, 40, (2, 2)), ci_kind="eti")["disagree"].item()
    True
    """
    fits = posteriors_of(data)
    first = next(iter(fits.values()))
    asked = {"null": null, "prob": ci_prob, "alternative": alternative}
    asked = {name: value for name, value in asked.items() if value is not None}
    own_classical = classical is None
    if classical is None:
        if not isinstance(first, Conjugate):
            raise ValueError("Give `classical` too, such as classical_proportion(26, 40).")
        classical = first.classical(**asked)
    if not isinstance(classical, xr.Dataset) or classical.attrs.get(KIND) != "classical":
        raise TypeError("`classical` is the result of a call such as classical_proportion(26, 40).")
    read_account(classical)  # Refuses one whose values were changed.
    if set(classical.dims) - {"recipe"}:
        raise ValueError(
            f"`compare` takes one data set; this varies along {listed(classical.dims)}."
        )
    used = {"null": float(classical["null"]), "prob": float(classical["ci_prob"])}
    for name, value in (used | {"alternative": classical.attrs["alternative"]}).items():
        if asked.get(name, value) != value:
            raise ValueError(f"`classical` was made with {name}={value!r}. Make it with yours.")
    if ci_kind is not None and interval_kind(ci_kind) not in PLAIN_KINDS:
        raise ValueError(
            'A confidence interval has one piece and two ends: use ci_kind="hdi" or "eti".'
        )
    if keywords.get("transform") is not None or keywords.get("group") not in (None, "posterior"):
        raise ValueError(
            "`transform` and `group` would move only the Bayesian answer. Pass posterior draws and "
            "a classical analysis that are both on the scale that you want."
        )
    if isinstance(first, NormalInverseGamma):
        keywords.setdefault("var_names", "mu")
    null, prob = used["null"], used["prob"]
    summaries = summarise_each(
        fits,
        ci_prob=prob,
        ci_kind=ci_kind,
        null=null,
        threshold=null,
        diagnostics=False,
        **keywords,
    )
    for found in summaries.values():
        if found["median"].size != 1:
            raise ValueError(
                f"`compare` takes one parameter, and this has {listed(found['parameter'].values)}. "
                "Choose with `var_names` and `coords`."
            )
    name = next(iter(summaries.values()))["parameter"].item()
    if isinstance(first, NormalInverseGamma) and own_classical and name != "mu":
        raise ValueError(
            f"The model's own classical analysis is of the mean, not of {name!r}. Give `classical`."
        )
    renamed = {prior: own.assign_coords(parameter=[name]) for prior, own in summaries.items()}
    ours, account = along(renamed, "approach")
    ours = ours.isel(parameter=0).rename(median="estimate")
    methods = np.atleast_1d(classical["recipe"].values).tolist()

    def column(name: str, absent: Any = np.nan) -> tuple[str, np.ndarray]:
        sides = ((ours, len(summaries)), (classical, len(methods)))
        parts = [np.broadcast_to(side.get(name, absent), n) for side, n in sides]
        return "approach", np.concatenate(parts)

    names = ("estimate", "ci_lower", "ci_upper", "p_greater", "p_value")
    is_bayesian = np.arange(len(summaries) + len(methods)) < len(summaries)
    result = xr.Dataset(
        {name: column(name) for name in names} | {"notes": column("notes", "")},
        {
            "approach": [*summaries, *methods],
            "bayesian": ("approach", is_bayesian),
            "n_draws": column("n_draws", np.inf),
            "null": null,
            "ci_prob": prob,
        },
    )
    result["excludes_null"], sides = excludes(result), conclusions(result).values
    result["disagree"] = bool((sides[is_bayesian, None] != sides[~is_bayesian]).any())
    alternative = classical.attrs["alternative"]
    return account.but("comparison", alternative=alternative, parameter=name).on_columns(result)
