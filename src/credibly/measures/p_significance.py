"""The probability of an effect that is large enough to matter, in its likelier direction."""

from collections.abc import Iterator

import numpy as np

from ..display.records import Records
from ..display.row import Row
from ..display.words import given
from .base import Asked, Measure

_BY_THRESHOLD = ", which without a ROPE are those no further from the null than the threshold"


def p_significance(asked: Asked) -> np.ndarray:
    """Without a ROPE, the negligible values reach as far as the threshold on both sides."""
    reach, no_rope = np.abs(asked.threshold - asked.null), np.isnan(asked.low)
    low = np.where(no_rope, asked.null - reach, asked.low)
    high = np.where(no_rope, asked.null + reach, asked.high)
    below, _, above = asked.marginal.masses(low, high).T
    return np.maximum(below, above)


def _meaning(records: Records) -> list[str]:
    by_threshold = np.isnan(records.values("rope_lower")) & ~np.isnan(records.values("threshold"))
    return [
        "ps: probability of practical significance, the larger of the probabilities above and "
        f"below the negligible values{_BY_THRESHOLD if by_threshold.any() else ''}."
    ]


def _sentence(row: Row) -> Iterator[str]:
    if not row.has("p_significance"):
        return
    beyond = ""
    if row.rope is None:
        reach = given(abs(row["threshold"] - row["null"]))
        beyond = f", that it lies more than {reach} from {given(row['null'])} on its likelier side,"
    chance = row.chance("p_significance")
    yield f"The probability of practical significance of {row.name}{beyond} is {chance}."


MEASURES = [
    Measure(
        name="p_significance",
        compute=p_significance,
        needs=("rope", "threshold"),
        header="ps",
        style="probability",
        meaning=_meaning,
        sentence=_sentence,
    )
]
