"""The diagnostics of a whole fit, of which a report may show only a part."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..engine.mapper import map_rows
from ..inputs.bambi import without_fitted_means
from ..inputs.carried import RUN
from ..inputs.containers import is_trace
from ..inputs.select import select
from ..results.notes import R_HAT_LIMIT

_KEPT = ("dim", "weights", "chained", "circular")


class WholeFit(NamedTuple):
    size: int
    #: R-hat, bulk ESS and tail ESS of each parameter.
    diagnostics: tuple[np.ndarray, ...]
    #: The parameter with the largest R-hat, if that is above the limit.
    unconverged: str


def worst_of_fit(data: Any, keywords: Mapping[str, Any]) -> WholeFit | None:
    """On the draws that `keywords` select. None if they leave nothing out and pool the chains."""
    if all(keywords.get(name) is None for name in ("var_names", "coords", "group", "dim")):
        return None
    options: Any = {name: keywords[name] for name in _KEPT if name in keywords}
    selecting: Any = {
        n: keywords[n] for n in ("var_names", "filter_vars", "coords", "group") if n in keywords
    }
    shown = select(data, quiet=True, **options, **selecting)
    if shown.group not in (None, "posterior") and is_trace(data):
        return None
    along_draws = {dim for source in shown for dim in ("chain", *source.sample_dims)}
    coords = {dim: own for dim, own in (keywords.get("coords") or {}).items() if dim in along_draws}
    apart = next((source for source in shown if "chain" in source.dims), None)
    if apart is not None:  # Only between the chains does it show whether they agree.
        options["dim"] = ("chain", *apart.sample_dims)
    names = without_fitted_means(data)
    whole = select(data, quiet=True, skipna=True, coords=coords, var_names=names, **options)
    # Derived draws are not the fit's parameters, and may be all that is left of it.
    fitted = [s for s in whole if s.variable is not None and RUN not in s.variable.attrs]
    sizes = {source.name: source.size for source in shown}
    whole = whole.only(fitted)
    if not fitted or (apart is None and all(sizes.get(s.name) == s.size for s in whole)):
        return None
    found = map_rows(whole, lambda marginal: marginal.diagnostics()._asdict(), quiet=True)
    r_hat, bulk, tail = (np.asarray(found[name]) for name in ("r_hat", "ess_bulk", "ess_tail"))
    unconverged = ""
    if (r_hat > R_HAT_LIMIT).any():
        row = int(np.nanargmax(r_hat))
        source = next(source for source in whole if row < source.rows.stop)
        unconverged = source.labels()[row - source.start]
    size = sum(len(source.labels(pooled=True)) for source in whole)
    return WholeFit(size, (r_hat, bulk, tail), unconverged)
