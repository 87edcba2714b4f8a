"""The rows under a regression table: observations, groups, R² and ELPD."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ..display.names import Naming, literal
from ..display.numbers import RowDigits, fixed
from ..display.row import Row
from ..display.words import counted
from ..inputs import bambi
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import subset
from ..inputs.options import DEFAULT_PROB, SummaryOptions
from ..inputs.reserved import DRAW_WEIGHT
from ..messages import warn
from ..stats import goodness
from ..stats.summary import summary
from ..wording import read
from .cells import ExtraRow, Figures

_R2 = (
    "R²: Bayesian R², the variance of the fitted means over that plus the modelled residual "
    "variance{groups}; median and {interval}."
)
_ELPD = "ELPD: expected log predictive density, by Pareto-smoothed leave-one-out cross-validation."
_DIFFERENCE = "ELPD difference: from the best model, with the standard error of that difference."
_APART = "The models were not fitted to the same outcomes, so their ELPDs cannot be compared."


@dataclass
class Fitted:
    trace: bambi.Trace
    #: A Bambi model, or None.
    model: bambi.Model
    options: SummaryOptions

    def draws(self, group: str) -> xr.Dataset | None:
        """The draws that the table uses; none if they are weighted, or not the posterior's."""
        options, groups = self.options, groups_of(self.trace)
        if group not in groups or options.get("group") not in (None, "posterior"):
            return None
        whole = group_of(self.trace, group)
        if options.get("weights") is not None or options.get("dim") or DRAW_WEIGHT in whole.coords:
            return None
        coords = options.get("coords") or {}
        return subset(whole, {dim: coords[dim] for dim in ("chain", "draw") if dim in coords})

    def only(self, group: str) -> xr.DataArray | None:
        found = group_of(self.trace, group) if group in groups_of(self.trace) else {}
        return next(iter(found.values())) if len(found) == 1 else None

    @cached_property
    def outcomes(self) -> np.ndarray | None:
        if self.model is not None:
            return np.asarray(bambi.response_of(self.model).data)
        stored = self.only("observed_data")
        return None if stored is None else np.atleast_1d(stored.values)

    @property
    def observations(self) -> int | None:
        if self.outcomes is not None and (self.outcomes.ndim == 1 or self.model is not None):
            return len(self.outcomes)
        pointwise = self.only("log_likelihood")
        return None if pointwise is None else pointwise.isel(chain=0, draw=0).size

    @property
    def groups(self) -> dict[str, int]:
        if self.model is not None:
            return bambi.groups_in(self.model)
        posterior = group_of(self.trace, "posterior") if groups_of(self.trace) else xr.Dataset()
        factors = ((str(dim).partition("__factor_dim"), n) for dim, n in posterior.sizes.items())
        return {name: count for (name, suffix, _), count in factors if suffix}

    def r_squared(self, kind: str) -> Row | None:
        posterior = None if self.model is None else self.draws("posterior")
        found = None if posterior is None else goodness.r_squared(self.model, posterior)
        if found is None:
            return None
        level = np.max(self.options.get("ci_prob", DEFAULT_PROB))
        return Row.all_of(read(summary(found, level, kind, diagnostics=False)), Naming())[0]

    def elpd(self) -> goodness.Elpd | None:
        posterior, stored = self.draws("posterior"), self.draws("log_likelihood")
        if posterior is None or stored is None or len(stored) != 1:
            return None
        (pointwise,) = stored.values()
        size = pointwise.sizes.get(bambi.OBSERVATION, self.observations)
        if size != self.observations or (
            self.model is not None
            and not goodness.of_training_data(pointwise, posterior, self.model)
        ):
            warn(f"No ELPD is given. {goodness.OTHER_LIKELIHOOD}")
            return None
        return goodness.elpd(posterior, pointwise)


def fit_rows(fits: Mapping[str, Fitted], kind: str) -> tuple[list[ExtraRow], list[str], list[str]]:
    """The rows that any fit allows, with their definitions and cautions."""
    rows = {"Observations": {m: f"{n}" for m, fit in fits.items() if (n := fit.observations)}}
    for name, fit in fits.items():
        for factor, count in fit.groups.items():
            rows.setdefault(f"Groups ({literal(factor)})", {})[name] = f"{count}"
    shares = {name: own for name, fit in fits.items() if (own := fit.r_squared(kind))}
    rows["R²"] = {name: _with_interval(own) for name, own in shares.items()}
    groups = (
        ", with the groups' effects in the means" if any(fits[n].groups for n in shares) else ""
    )
    notes = [_R2.format(groups=groups, interval=r.records.interval_name()) for r in shares.values()]
    elpds = {name: elpd for name, fit in fits.items() if (elpd := fit.elpd())}
    rows["ELPD (SE)"] = {
        name: _with_error(own.pointwise.sum(), own.error) for name, own in elpds.items()
    }
    notes += [_ELPD] if elpds else []
    if len(elpds) > 1 and _comparable(fits, elpds):
        best = max(elpds.values(), key=lambda own: own.pointwise.sum())
        rows["ELPD difference (SE)"] = {
            name: "0" if own is best else _with_error(*goodness.difference(own, best))
            for name, own in elpds.items()
        }
        notes.append(_DIFFERENCE)
    cautions = [_APART] if len(elpds) > 1 and _DIFFERENCE not in notes else []
    found = [
        ExtraRow(label, {name: Figures(text) for name, text in cells.items()})
        for label, cells in rows.items()
        if cells
    ]
    return found, notes, [*cautions, *_doubts(elpds)]


def _with_interval(share: Row) -> str:
    median, limits = share["median"], share.limits()
    digits = RowDigits(median, limits, decimals=3)
    return f"{digits.number(median)} {digits.interval(limits)}"


def _with_error(value: float, error: float) -> str:
    decimals = 1 if error >= 0.5 else 2
    return f"{fixed(value, decimals)} ({fixed(error, decimals)})"


def _comparable(fits: Mapping[str, Fitted], elpds: Mapping[str, goodness.Elpd]) -> bool:
    known = [own for name in elpds if (own := fits[name].outcomes) is not None]
    sizes = {own.pointwise.size for own in elpds.values()}
    return len(sizes) == 1 and all(np.array_equal(own, known[0]) for own in known)


def _doubts(elpds: Mapping[str, goodness.Elpd]) -> Iterator[str]:
    for name, own in elpds.items():
        if own.doubtful:
            yield (
                f"The ELPD{f' of {name}' if name else ''} is unreliable: Pareto k is above "
                f"{own.limit:.2f} for {counted(own.doubtful, 'observation')}."
            )
