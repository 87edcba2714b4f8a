"""Monte Carlo errors of the limits and the probabilities, from imitated reruns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..display.row import Row
from ..display.words import chance
from ..marginals.base import Marginal
from ..marginals.kinds import KINDS
from ..marginals.reruns import reruns_of
from .base import Asked, Measure, shared
from .direction import sides_of
from .interval import limits_of
from .rope import decide

ERRORS = ("lower", "upper", "pd", "p_rope", "decision_stability")
_RERUNS = 200


def _outer(limits: np.ndarray) -> np.ndarray:
    """The first lower and the last upper limit of (..., segments, 2)."""
    if limits.shape[-2] == 1:
        return limits[..., 0, :]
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
    limits, sides = limits_of(marginal, prob, kind)[:, None], sides_of(marginal, null)
    below, has_rope = sides[:, 0] > sides[:, 2], not np.isnan(low).all()
    # A distribution has no reruns, and so no error.
    again = limits.repeat(_RERUNS if marginal.draws < np.inf else 2, axis=1)
    shares, widening = np.zeros((2, *again.shape[:2])), np.ones((marginal.size, 1, 1, 1))
    for rows, numbers, rerun, own_widening in reruns_of(marginal, _RERUNS):
        widening[rows, 0, 0, 0] = own_widening
        each = rows.repeat(rerun.size // len(rows))
        again[rows, numbers] = limits_of(rerun, prob, kind).reshape(
            len(rows), -1, *limits.shape[2:]
        )
        around = rerun.masses(null[each], null[each])
        shares[0, rows, numbers] = np.where(below[each], around[:, 0], around[:, 2]).reshape(
            len(rows), -1
        )
        if has_rope:
            shares[1, rows, numbers] = rerun.masses(low[each], high[each])[:, 1].reshape(
                len(rows), -1
            )
    found = np.full((marginal.size, prob.size, len(ERRORS)), np.nan)
    found[..., :2] = (widening * marginal.offset(_outer(again), _outer(limits))).std(axis=1, ddof=1)
    found[..., 2:4] = widening[:, 0] * shares.std(axis=2, ddof=1).T[:, None]
    if has_rope:
        later = _of_a_second_run(marginal, limits, again, widening[..., None])
        same = decide(marginal, later, low, high) == decide(marginal, limits, low, high)
        found[..., 4] = same.mean(axis=1)
    if KINDS[kind].one_sided:  # The infinite end is no estimate.
        found[..., int(kind == "lower")] = np.nan
    found[np.isnan(low), :, 3:] = np.nan
    found[np.isnan(null), :, 2] = np.nan
    return found


def _of_a_second_run(
    marginal: Marginal, limits: np.ndarray, again: np.ndarray, widening: np.ndarray
) -> np.ndarray:
    """This run and the next both miss the truth, so they differ by √2 standard errors.

    They do so as often up as down. No limit passes the end of the draws, which may be a bound.
    """
    signs = (-1) ** np.arange(again.shape[1])[:, None, None, None]
    moved = limits + signs * np.sqrt(2) * widening * marginal.offset(again, limits)
    alike = (np.isnan(again) == np.isnan(limits)).all(axis=(-2, -1), keepdims=True)
    by_row = (-1, 1, 1, 1, 1)
    least, most = (end.reshape(by_row) for end in marginal.extent().T)
    movable = alike & np.isfinite(moved) & ~marginal.discrete.reshape(by_row)
    return np.where(movable, moved.clip(least, most), again)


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
        meaning=f"Monte Carlo standard error of {of.replace('{stretch}', 'interval')}",
        sentence=f"For {{name}}, the Monte Carlo standard error of {of} is {{value}}.",
        **more,
    )


def _stability(row: Row) -> Iterator[str]:
    # Beside a decision, that has said it already.
    if "decision" not in row.records and row.has("decision_stability"):
        same = chance(row["decision_stability"], 100)
        yield f"A rerun of this length would decide the same on {row.name} with probability {same}."


MEASURES = [
    _error("lower", "MCSE lower", "the lower limit of the {stretch}", dims=("ci_prob",)),
    _error("upper", "MCSE upper", "the upper limit of the {stretch}", dims=("ci_prob",)),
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
