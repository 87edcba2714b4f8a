"""Monte Carlo errors of the limits and the probabilities, from imitated reruns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..display.row import Row
from ..display.words import chance
from ..marginals.base import Marginal
from .base import Asked, Measure, shared
from .direction import sides_of
from .interval import limits_of
from .rope import decisions_of

ERRORS = ("lower", "upper", "pd", "p_rope", "decision_stability")
_RERUNS = 200


def _outer(limits: np.ndarray) -> np.ndarray:
    """The first lower and the last upper limit of (rows, levels, segments, 2)."""
    last = (~np.isnan(limits[..., 1])).sum(axis=-1, keepdims=True) - 1
    return np.stack([limits[..., 0, 0], np.take_along_axis(limits[..., 1], last, -1)[..., 0]], -1)


def errors_of(
    marginal: Marginal,
    prob: np.ndarray,
    kind: str,
    null: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """ERRORS for each row and level, from the spread of imitated reruns."""
    limits = limits_of(marginal, prob, kind)
    sides, inside = sides_of(marginal, null), marginal.masses(low, high)[:, 1]
    decided = decisions_of(marginal, limits, low, high)
    extent = marginal.extent()
    totals = np.zeros((marginal.size, prob.size, len(ERRORS)))
    spread: dict[int, list[np.ndarray]] = {}
    for i, rerun, widening in marginal.reruns(_RERUNS):
        own_null, own_low, own_high = (np.full(rerun.size, a[i]) for a in (null, low, high))
        again = limits_of(rerun, prob, kind)
        side = rerun.masses(own_null, own_null)[:, 0 if sides[i, 0] > sides[i, 2] else 2]
        shifts = np.empty((rerun.size, prob.size, 4))
        shifts[..., :2] = rerun.offset(_outer(again), _outer(limits)[i])
        shifts[..., 2] = (side - sides[i, 3])[:, None]
        shifts[..., 3] = (rerun.masses(own_low, own_high)[:, 1] - inside[i])[:, None]
        spread.setdefault(i, []).append(shifts * widening)
        if not marginal.discrete[i]:
            # This run and the next both miss the truth, so they differ by √2 standard errors,
            # as often up as down. No limit passes the end of the draws, which may be a bound.
            signs = (-1) ** (np.arange(rerun.size) + len(spread[i]))[:, None, None, None]
            moved = limits[i] + signs * np.sqrt(2) * widening * rerun.offset(again, limits[i])
            alike = (np.isnan(again) == np.isnan(limits[i])).all(axis=(2, 3), keepdims=True)
            again = np.where(alike & np.isfinite(moved), moved.clip(*extent[i]), again)
        totals[i, :, 4] += (decisions_of(rerun, again, own_low, own_high) != decided[i]).sum(axis=0)
    for i, batches in spread.items():
        totals[i, :, :4] = np.concatenate(batches).std(axis=0, ddof=1)
    totals[..., 4] = 1 - totals[..., 4] / _RERUNS
    totals[np.isnan(low), :, 3:] = np.nan
    return totals


@shared
def errors(asked: Asked) -> np.ndarray:
    return errors_of(asked.marginal, asked.prob, asked.kind, asked.null, asked.low, asked.high)


def _error(name: str, header: str, of: str, **more: Any) -> Measure:
    place, level = ERRORS.index(name), slice(None) if "dims" in more else 0
    return Measure(
        name=f"mcse_{name}",
        compute=lambda asked: errors(asked)[:, level, place],
        comes_with="mc_error",
        header=header,
        style="error",
        meaning=f"Monte Carlo standard error of {of.replace('{interval}', 'interval')}",
        sentence=f"For {{name}}, the Monte Carlo standard error of {of} is {{value}}.",
        **more,
    )


def _stability(row: Row) -> Iterator[str]:
    # Beside a decision, that has said it already.
    if "decision" not in row.records and row.has("decision_stability"):
        same = chance(row["decision_stability"], 100)
        yield f"A rerun of this length would decide the same on {row.name} with probability {same}."


MEASURES = [
    _error("lower", "MCSE lower", "the lower limit of the {interval}", dims=("ci_prob",)),
    _error("upper", "MCSE upper", "the upper limit of the {interval}", dims=("ci_prob",)),
    _error("pd", "MCSE pd", "pd"),
    _error("p_rope", "MCSE ROPE", "the probability in the ROPE", needs=("rope",)),
    Measure(
        name="decision_stability",
        compute=lambda asked: errors(asked)[..., 4],
        dims=("ci_prob",),
        needs=("rope",),
        comes_with="mc_error",
        header="Stability",
        style="two",
        meaning="chance that a rerun of this length decides the same",
        sentence=_stability,
    ),
]
