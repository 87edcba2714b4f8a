"""`probability`, `direction`, `rope` and `overlap`."""

from collections.abc import Iterator

import numpy as np

from ..display import numbers
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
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
    if not row.has("p_above") and "missing draws" not in row.notes and row.records.account.run:
        yield f"No null was given for {row.name}, so it has no direction."
        return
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
}
