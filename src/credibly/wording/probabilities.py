"""`probability`, `direction`, `rope` and `bayes_factor`."""

from collections.abc import Iterator

import numpy as np

from ..display import numbers
from ..display.numbers import typeset
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.styles import BOUND_SIGNS
from ..display.words import given, joined
from ..measures import verdicts
from ..measures.direction import null_of, pd_sentence
from .base import Wording, cautions, unavailable


def _event(above: float, below: float) -> str:
    bounds = {"above": above, "below": below}
    return joined([f"{side} {given(at)}" for side, at in bounds.items() if np.isfinite(at)])


def _probability(row: Row) -> Iterator[str]:
    if row.has("probability"):
        event = _event(row["above"], row["below"]) or "within the given bounds"
        yield (
            f"The {row.records.of} probability that {row.name} is {event} is "
            f"{row.chance('probability')}."
        )
    elif row.notes:
        yield unavailable(row, "probability for")


def _bounds_differ(records: Records) -> bool:
    bounds = np.stack([records.values("above"), records.values("below")], axis=1)
    return len(np.unique(np.nan_to_num(bounds), axis=0)) > 1


def _probability_meaning(records: Records) -> list[str]:
    event = "between the bounds"
    if records.size and not _bounds_differ(records):
        event = _event(records.values("above")[0], records.values("below")[0]) or event
    return [f"Probability: {records.of} probability of a value {event}."]


def _direction(row: Row) -> Iterator[str]:
    if not row.has("p_above"):
        yield unavailable(row, "direction of")
        return
    if not row.records.one_sided[row.index]:
        sides = {"above": "p_above", "below": "p_below"} | (
            {"equal to": "p_equal"} if row["p_equal"] else {}
        )
        first, *others = sides
        parts = [f"is {first} {null_of(row)} with probability {row.chance(sides[first])}"]
        parts += [f"{side} it with probability {row.chance(sides[side])}" for side in others]
        yield f"Given {row.records.conditions}, {row.name} {joined(parts)}."
    yield from pd_sentence(row)
    yield from cautions(row)


def _rope(row: Row) -> Iterator[str]:
    if not row.has("p_rope"):
        yield from [unavailable(row, "share in the ROPE for")] if row.rope and row.notes else ()
        return
    yield from verdicts.shares(row)
    if row.has("ci_inside"):
        interval = f"{numbers.level(row['ci_prob'])} {row.records.interval_name()}"
        interval = interval if "ci_prob" in row.records.keys else row.records.interval_name()
        yield (
            f"Of the mass in its {interval}, {row.chance('ci_inside', True)} lies inside the ROPE."
        )
    yield from cautions(row)


def bayes_factor_sentence(row: Row, effect: str = "an effect", null: str = "") -> Iterator[str]:
    factor, bound = row["bayes_factor"], row.text("bound")
    if np.isnan(factor):
        yield f"No Bayes factor for {row.name} is available: too few draws lie near the null."
        return
    if not null and row.rope:
        effect, null = "a value outside the ROPE", f"one inside {row.rope_text}"
        if factor < 1:
            effect, null = "one outside it", f"a value inside the ROPE {row.rope_text}"
    null = null or ("the null" + (f" of {given(row['null'])}" if row.has("null") else ""))
    better, worse = (effect, null) if factor >= 1 else (null, effect)
    times = "" if not bound else "at least " if (bound == "lower") == (factor >= 1) else "at most "
    ratio = factor if factor >= 1 else 1 / factor if factor else np.inf
    value, larger = (typeset(numbers.significant(v, 2 if bound else 3)) for v in (factor, ratio))
    yield (
        f"For {row.name}, the data are {times}{larger} times as likely under {better} as under "
        f"{worse} (BF10 {BOUND_SIGNS.get(bound, '=')} {value}). This depends on the width of the "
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


BAYES_FACTOR = Spec("BF10", "bayes_factor", _bayes_factor_meaning, bayes_factor_sentence)

WORDINGS = {
    "probability": Wording(
        {
            "probability": Spec("Probability", "probability", _probability_meaning, _probability),
            "above": Spec("Above", "given", sentence=lambda row: ()),
            "below": Spec("Below", "given", sentence=lambda row: ()),
        },
        usual=lambda records: ["above", "below", "probability"] if _bounds_differ(records) else [],
    ),
    "direction": Wording(
        {
            "p_below": Spec("P(< {null})", "probability"),
            "p_equal": Spec("P(= {null})", "probability"),
            "p_above": Spec("P(> {null})", "probability"),
        },
        paragraph=_direction,
        needs=("p_below", "p_equal", "p_above", "pd"),
    ),
    "rope": Wording(
        {
            "ci_inside": Spec(
                "% of interval in ROPE",
                "percent",
                "share of the mass of the {interval} that is inside the ROPE",
            )
        },
        paragraph=_rope,
        needs=("p_rope",),
    ),
    "overlap": Wording(
        {
            "overlap": Spec(
                "Overlap",
                "probability",
                "area that the two densities share",
                "The two distributions of {name} share {value} of their area.",
            )
        }
    ),
    "bayes_factor": Wording({"bayes_factor": BAYES_FACTOR}),
}
