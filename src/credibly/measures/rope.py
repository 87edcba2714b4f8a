"""The mass in a region of practical equivalence (ROPE), and the one rule that decides by it."""

from typing import Any

import numpy as np
import xarray as xr

from ..marginals.base import Marginal
from ..results.labelling import as_text
from . import verdicts
from .base import Asked, Measure, shared
from .interval import holds, limits

DECISIONS = ("undecided", "accept", "reject", "unavailable", "")


def _paired(
    marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The stretches of the interval, and along the next axis those of the ROPE."""
    ends = np.array([low, high]).T.reshape(-1, *[1] * (limits.ndim - 2), 2)
    return marginal.stretches(limits)[..., None, :], marginal.stretches(ends)[..., None, :, :]


def overlaps(
    marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each stretch of the interval, and its overlap with each stretch of the ROPE."""
    own, rope = _paired(marginal, limits, low, high)
    lower, upper = np.maximum(own[..., 0], rope[..., 0]), np.minimum(own[..., 1], rope[..., 1])
    return own, np.where((lower <= upper)[..., None], np.stack([lower, upper], axis=-1), np.nan)


def decide(marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The place in DECISIONS of the verdict on limits of shape (rows, ..., segments, 2)."""
    own, rope = _paired(marginal, limits, low, high)
    lower, upper, start, end = own[..., 0], own[..., 1], rope[..., 0], rope[..., 1]
    inside = (((start <= lower) & (upper <= end)).any(axis=-1) | np.isnan(lower[..., 0])).all(
        axis=-1
    )
    meet = ((start <= upper) & (lower <= end)).any(axis=(-2, -1))
    return np.where(np.isnan(limits[..., 0, 0]), 3.0, np.where(meet, inside, 2.0))


def decision_words(codes: Any, low: np.ndarray) -> Any:
    """Codes of shape (rows, levels) as words; a row without a ROPE has none."""
    codes = np.where(np.isnan(low)[:, None], 4, np.where(np.isnan(codes), 3, codes))
    return as_text(codes, DECISIONS.__getitem__, max(map(len, DECISIONS)))


def excludes(result: xr.Dataset) -> xr.DataArray:
    """Whether each interval of a finished result leaves out its null."""
    held = holds(result["ci_lower"], result["ci_upper"], result["null"])
    return ~(held.any("segment") if "segment" in held.dims else held)


def conclusions(result: xr.Dataset) -> xr.DataArray:
    """A number for each conclusion of a finished result, and NaN where there is none.

    0 is undecided and 2 is accept. 1 and -1 reject the ROPE, or else the null, above and below it.
    """
    lower = result["ci_lower"].min("segment") if "segment" in result.dims else result["ci_lower"]
    found = xr.where(lower > result["null"], 1, -1) * excludes(result)
    if "decision" in result and "rope_lower" in result:
        decision, side = result["decision"], xr.where(lower > result["rope_lower"], 1, -1)
        found = (2 * (decision == "accept") + side * (decision == "reject")).where(
            decision != "", found
        )
    return found.where(lower.notnull())


def differ(conclusions: xr.DataArray, dim: str) -> xr.DataArray:
    return conclusions.fillna(-2).max(dim) > conclusions.fillna(3).min(dim)


@shared
def _masses(asked: Asked) -> np.ndarray:
    return asked.marginal.masses(asked.low, asked.high)


def _end(name: str, end: str) -> Measure:
    return Measure(
        name=f"rope_{name}",
        finish=lambda _, call: call.given[end],
        needs=("rope",),
        comes_with="always",
        header=f"ROPE {name} end",
        style="given",
    )


def _share(name: str, place: int, where: str, header: str, **more: Any) -> Measure:
    return Measure(
        name=name,
        compute=lambda asked: _masses(asked)[:, place],
        needs=("rope",),
        comes_with="always",
        header=header,
        style="percent",
        meaning=f"share of the whole {{of}} {where} the ROPE",
        **{"sentence": f"Of the {{of}} of {{name}}, {{value}} lies {where} the ROPE.", **more},
    )


MEASURES = [
    _end("lower", "low"),
    _end("upper", "high"),
    _share("p_below_rope", 0, "below", "% below ROPE"),
    _share("p_rope", 1, "inside", "% in ROPE", sentence=verdicts.shares),
    _share("p_above_rope", 2, "above", "% above ROPE"),
    Measure(
        name="decision",
        compute=lambda asked: decide(asked.marginal, limits(asked), asked.low, asked.high),
        finish=lambda codes, call: decision_words(codes, call.given["low"]),
        dims=("ci_prob",),
        needs=("rope",),
        comes_with="always",
        header="Decision",
        style="text",
        meaning=verdicts.meaning,
        sentence=verdicts.sentences,
    ),
]
