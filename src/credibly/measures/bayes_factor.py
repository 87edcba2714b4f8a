"""The Bayes factor against a point or a region, from the prior and the posterior."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from ..display.records import Records
from ..display.row import Row
from ..display.styles import factor_in_words
from ..display.words import given
from ..engine.counterpart import caution_of_prior, map_counterparts
from ..engine.evaluate import Columns
from ..engine.mapper import map_rows
from ..inputs.containers import groups_of, prior_of
from ..inputs.source import Selection
from ..marginals.base import Marginal
from ..marginals.local_fit import NEAR
from ..messages import listed, warn
from ..results.labelling import as_text
from .base import Call, Measure

_BOUNDS = ("", "lower", "upper", "")
_NO_POWER = 0.01


def _support(marginal: Marginal, low: np.ndarray, high: np.ndarray, side: Any = None) -> Columns:
    """What a marginal gives to the null, as odds and as a density.

    Each comes with whether it is only an upper bound ("at most") or a lower one ("at least").
    """
    masses = marginal.masses(low, high)
    inside, outside = masses[:, 1], masses[:, 0] + masses[:, 2]
    found: Columns = {"held": inside * min(marginal.draws, 1e300)}
    shares = []
    for name, share in (("at most", inside), ("at least", outside)):
        count = share * marginal.draws if marginal.draws < np.inf else np.full(len(share), np.inf)
        found[name] = count < NEAR / 2
        shares.append(np.where(found[name], gammaincinv(count + 1, 0.95) / marginal.draws, share))
    found["odds"] = shares[0] / shares[1]
    own_side = (masses[:, 0] == 0) * 1.0 - (masses[:, 2] == 0)
    found["side"] = own_side if side is None else np.where(own_side == side, side, 0.0)
    found["log height"], found["height at most"] = (np.full(marginal.size, np.nan),) * 2
    found["power"] = np.full(marginal.size, np.nan)
    if (low == high).any():
        found["log height"], found["height at most"] = marginal.log_height(low, found["side"])
        found["power"] = marginal.power_at(low, found["side"], found["log height"])
    return found


def _ratio_of_heights(before: Columns, after: Columns) -> Any:
    """At a bound, densities may be 0 or inf. Only two exact ones then have a ratio: its limit."""
    gap = after["power"] - before["power"]
    logs = before["log height"] - after["log height"]
    singular = np.isinf(logs) | (np.fmax(abs(before["power"]), abs(after["power"])) > _NO_POWER)
    logs = np.where(abs(gap) > _NO_POWER, gap * np.inf, logs)
    return np.where(singular & np.isnan(gap), np.nan, np.exp(logs))


def factors_of(selection: Selection, prior: Any, ends: Columns) -> tuple[Any, Any]:
    """Each row's BF10 against `ends["low"]` to `ends["high"]`, and its word for being a bound.

    Rows that the prior lacks are NaN.
    """
    low, high = ends["low"], ends["high"]
    every = np.ones(selection.size, bool)
    before, has_prior = map_counterparts(selection, prior, _support, ends, every)
    if not before:
        return np.full(selection.size, np.nan), np.full(selection.size, "")
    caution_of_prior(selection, before, has_prior)
    after = map_rows(selection, _support, ends | {"side": before["side"]})

    by_odds = (low < high) | (before["held"] > 1.5)
    with np.errstate(all="ignore"):
        by_height = _ratio_of_heights(before, after)
        factor = np.where(by_odds, before["odds"] / after["odds"], by_height)
    at_least = np.where(by_odds, after["at most"] + before["at least"], after["height at most"]) > 0
    at_most = np.where(by_odds, after["at least"] + before["at most"], before["height at most"]) > 0
    known = has_prior & ~np.isnan(factor)
    at_least, at_most = at_least & known, at_most & known
    factor = np.where((at_least & at_most) | ~has_prior, np.nan, factor)
    if isinstance(factor, np.ndarray):
        asked = has_prior & ~np.isnan(low) & (after["draws"] > 0) & (before["draws"] > 0)
        singular = asked & ~known & ~by_odds
        if names := [source.name for source in selection if singular[source.rows].any()]:
            warn(
                f"The density of {listed(names)} is 0 or infinite at the null, so the Bayes factor "
                "is NaN. Check that the prior allows the null, or test a narrow `rope` instead."
            )
        rough = at_least | at_most | (np.isnan(factor) & asked & ~singular)
        if names := [source.name for source in selection if rough[source.rows].any()]:
            warn(
                f"Too few draws lie near the null of {listed(names)}, so the Bayes factor is only "
                "a bound (see the `bound` coords), or NaN if the prior has none there either."
            )
    return factor, as_text(at_least + 2 * at_most, _BOUNDS.__getitem__, 5)


def _against_the_null(_: None, call: Call) -> Any:
    trace = call.selection.trace
    if call.selection.group != "posterior" or "prior" not in groups_of(trace):
        raise ValueError(
            "The measure 'bayes_factor' needs a trace with a `prior` group. For any other prior, "
            "call bayes_factor(data, prior=...)."
        )
    ends = dict.fromkeys(("low", "high"), call.given["null"])
    factors, call.facts["bound"] = factors_of(call.selection, prior_of(trace), ends)
    return factors


def bayes_factor_sentence(row: Row, effect: str = "an effect", null: str = "") -> Iterator[str]:
    factor, bound = row["bayes_factor"], row.text("bound")
    if np.isnan(factor):
        yield (
            f"No Bayes factor for {row.name} is available: the prior lacks it, too few draws lie "
            "near the null, or the density there is 0 or infinite."
        )
        return
    if not null and row.rope and "null" not in row.records:
        effect, null = "a value outside the ROPE", f"one inside {row.rope_text}"
        if factor < 1:
            effect, null = "one outside it", f"a value inside the ROPE {row.rope_text}"
    null = null or ("the null" + (f" of {given(row['null'])}" if row.has("null") else ""))
    better, worse = (effect, null) if factor >= 1 else (null, effect)
    times, stated = factor_in_words(factor, bound)
    yield (
        f"For {row.name}, the data are {times} times as likely under {better} as under "
        f"{worse} (BF10 {stated}). This depends on the width of the "
        "prior."
    )


def _bayes_factor_meaning(records: Records) -> list[str]:
    null, rope = records.in_words("null"), records.in_words("rope")
    against = f"over the null ({null})" if null else "over the null"
    against = "over the ROPE" if "rope_lower" in records and "null" not in records else against
    against += f" ({rope})" if rope and "null" not in records else ""
    return [
        f"BF10: Bayes factor in favour of an effect, {against}; > or < marks a bound, where too "
        "few "
        "draws lie near the null."
    ]


MEASURES = [
    Measure(
        name="bayes_factor",
        finish=_against_the_null,
        header="BF10",
        style="bayes_factor",
        meaning=_bayes_factor_meaning,
        sentence=bayes_factor_sentence,
    )
]
