"""What the shares around a ROPE, and a decision by it, may be said to mean."""

from collections.abc import Iterator

import numpy as np

from ..display import numbers
from ..display.names import Naming
from ..display.records import Records
from ..display.row import Row
from ..display.words import chance, given, joined
from ..marginals.kinds import KINDS

_EQUIVALENCE = {
    "accept": "lies inside the ROPE, so practical equivalence is accepted; that does not single "
    "out any one value in it",
    "reject": "lies outside the ROPE, so practical equivalence is rejected",
    "undecided": "lies partly inside the ROPE, so the result is undecided: it neither establishes "
    "nor rules out practical equivalence",
}
_NON_INFERIORITY = {
    "accept": "lies {good} {end}, so {name} is non-inferior at a margin of {margin}",
    "reject": "lies {bad} {end}, so {name} is inferior by more than the margin of {margin}",
    "undecided": "lies on both sides of {end}, so the result is undecided: it neither establishes "
    "nor rules out non-inferiority at a margin of {margin}",
}
_OUTCOMES = {"accept": "accepted", "reject": "rejected", "undecided": "undecided"}
_PAST_AN_END = {
    "accept": "lies {good} {end}, so that bound on {name} is accepted",
    "reject": "lies {bad} {end}, so that bound on {name} is rejected",
    "undecided": "lies on both sides of {end}, so the result is undecided",
}


def _open_side(row: Row) -> int:
    """1 or -1 for a ROPE that is open above or below alone, else 0."""
    return int(row["rope_upper"] == np.inf) - int(_open_below(row))


def _open_below(row: Row) -> bool:
    """For a ratio, 0 is as far as minus infinity."""
    quantity = row.quantity
    positive = quantity.exponentiated or (quantity.ratio and row["p_below_rope"] == 0)
    from_zero = positive and row["rope_lower"] == 0 and np.isfinite(row["rope_upper"])
    return bool(from_zero or row["rope_lower"] == -np.inf)


def shares(row: Row) -> Iterator[str]:
    if not row.has("p_rope"):
        return
    whole = f"the {row.records.of}" if row.it == "it" else f"the {row.records.of} of {row.name}"
    inside, side = row.chance("p_rope", True), _open_side(row)
    region = f"inside the region of practical equivalence (ROPE) {row.rope_text}".strip()
    if side:
        region = f"at or {'above' if side > 0 else 'below'} {given(_finite_end(row))}"
    others = [
        f"{row.chance(f'p_{where}_rope', True)} {where} it"
        for where, is_open in (("below", _open_below(row)), ("above", np.isinf(row["rope_upper"])))
        if row.has(f"p_{where}_rope") and not is_open
    ]
    yield f"Of {whole}, {joined([f'{inside} lies {region}', *others])}."


def _finite_end(row: Row) -> float:
    return row["rope_lower"] if _open_side(row) > 0 else row["rope_upper"]


def _margin(row: Row) -> str:
    """Of a ROPE with an open end. It is no margin, and so "", unless the ROPE holds the null."""
    side, end, quantity = _open_side(row), _finite_end(row), row.quantity
    null = row["null"] if row.has("null") else quantity.null
    if side * (null - end) <= 0:
        return ""
    # A ratio's margin is quoted as a ratio: 0.8, and not 0.2.
    as_ratio = null == 1 and (quantity.ratio or quantity.scale)
    margin = given(end if as_ratio else float(f"{abs(null - end):.12g}"))
    return margin if side > 0 else f"{margin} (lower is better)"


def claim(row: Row, at: int = 0) -> str:
    """A decision in a few words, such as "practical equivalence is accepted"; "" for none."""
    decision, side = row.text("decision", at), _open_side(row)
    if decision not in _OUTCOMES:
        return ""
    question = "practical equivalence"
    if side and _margin(row):
        question = f"non-inferiority at a margin of {_margin(row)}"
    elif side:
        question = f"a value of at {'least' if side > 0 else 'most'} {given(_finite_end(row))}"
    return f"{question} is {_OUTCOMES[decision]}"


def _verdict(row: Row, decision: str) -> str:
    side = _open_side(row)
    if not side:
        words = _EQUIVALENCE[decision]
        return (
            words
            if "p_rope" in row.records
            else words.replace("ROPE", f"ROPE {row.rope_text}".strip())
        )
    end, margin = _finite_end(row), _margin(row)
    good, bad = ("above", "below") if side > 0 else ("below", "above")
    words = (_NON_INFERIORITY if margin else _PAST_AN_END)[decision]
    if end in row.limits():
        good = f"at or {good}"
    return words.format(good=good, bad=bad, end=given(end), name=row.name, margin=margin)


def sentences(row: Row) -> Iterator[str]:
    records = row.records
    by_level = "ci_prob" not in records.keys and records.levels
    for at, prob in enumerate(records.levels if by_level else [row["ci_prob"]]):
        decision, kind = row.text("decision", at), KINDS[records.details["ci_kind"]]
        interval = f"{numbers.level(prob)} {kind.noun}"
        interval += "" if row.it == "it" else f" of {row.name}"
        if decision == "unavailable":
            yield f"No decision on {row.name} is available."
        elif decision:
            yield f"The {interval} {_verdict(row, decision)}."
        if not np.isnan(stability := row.value("decision_stability", at)):
            same = chance(stability, 100)
            yield f"A rerun of this length would decide the same with probability {same}."


def meaning(records: Records) -> list[str]:
    low, high = records.limits(0, "rope").T
    half_open = np.isinf(low) != np.isinf(high)
    if (low == 0).any():
        half_open = np.array([_open_side(row) != 0 for row in Row.all_of(records, Naming())])
    accepted = "practically equivalent"
    if half_open.any():
        within = "on the open side of the margin"
        closed = (~half_open & ~np.isnan(low)).any()
        accepted = f"{accepted}; for a ROPE with an open end, {within}" if closed else within
    return [
        f"Decision: accept ({accepted}) if the interval lies inside the ROPE, reject if it lies "
        "outside, else undecided."
    ]
