"""The probability of direction, and of exceeding a threshold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..display.records import CROSSABLE_NULL, Records
from ..display.row import Row
from ..display.spec import Blanks
from ..display.words import given
from ..engine.counterpart import map_counterparts
from ..engine.evaluate import DRAWS, Columns
from ..inputs import bambi
from ..inputs.containers import groups_of, prior_of
from ..inputs.source import Selection
from ..marginals.base import Marginal
from .base import Asked, Measure, shared

#: Fewer prior draws than this can all fall on one side by chance.
_LEAST_PRIOR_DRAWS = 50


def sides_of(marginal: Marginal, null: np.ndarray) -> np.ndarray:
    """Columns: below, at and above the null, and the larger of the two sides."""
    sides = marginal.masses(null, null)
    return np.column_stack([sides, np.maximum(sides[:, 0], sides[:, 2])])


def in_support(marginal: Marginal, null: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """False where a distribution cannot reach the null. Draws cannot show that."""
    if marginal.draws < np.inf or not _only_side(sides).any():
        return np.ones(marginal.size)
    low, high = marginal.extent().T
    return ~((_only_side(sides) != 0) & ((low >= null) | (high <= null))) * 1.0


def of_bambis_sds(selection: Selection, null: np.ndarray, sides: Any) -> Any:
    """The rows that are standard deviations by their name, and so cannot fall below the null."""
    named = [bambi.is_sd(str(s.name)) and s.treatment.transform is None for s in selection]
    if not any(named) or not bambi.made_by_bambi(selection.trace):
        return None
    return np.repeat(named, [s.size for s in selection]) & (null <= 0) & (_only_side(sides) == 1)


def _only_side(sides: Any) -> Any:
    """1 or -1 where all the mass lies above or below the null, else 0."""
    none_below, none_at, none_above = (sides[:, i] == 0 for i in range(3))
    return none_at * (1 * none_below - 1 * none_above)


def one_sided_prior(selection: Selection, null: np.ndarray, sides: Any, draws: Any) -> Any:
    """The rows that keep to one side of the null because their prior does."""
    side = _only_side(sides)
    if selection.group == "prior":
        return (side != 0) & (draws >= _LEAST_PRIOR_DRAWS)
    wanted = side != 0 if isinstance(side, np.ndarray) else np.ones(selection.size, bool)
    if (
        selection.group != "posterior"
        or "prior" not in groups_of(selection.trace)
        or not wanted.any()
    ):
        return False

    def statistic(marginal: Marginal, null: np.ndarray) -> Columns:
        return {"sides": marginal.masses(null, null)}

    prior = prior_of(selection.trace)
    found, has = map_counterparts(selection, prior, statistic, {"null": null}, wanted, skipna=True)
    if not found:
        return False
    enough = has & (found[DRAWS] >= _LEAST_PRIOR_DRAWS)
    return enough & (side != 0) & (side == _only_side(found["sides"]))


@shared
def sides(asked: Asked) -> np.ndarray:
    return sides_of(asked.marginal, asked.null)


def _above_threshold(asked: Asked) -> np.ndarray:
    if np.isnan(asked.threshold).all():
        return asked.threshold
    return asked.marginal.between(asked.threshold, np.full(asked.marginal.size, np.inf))


def null_of(row: Row) -> str:
    return given(row["null"]) if row.has("null") else "the null"


def _pd_meaning(records: Records) -> list[str]:
    null = Blanks(records, in_full=True)[CROSSABLE_NULL]
    withheld = "; none is given where the null cannot be crossed" if records.one_sided.any() else ""
    return [
        f"pd: probability of direction, the larger of the probabilities above and below {null}"
        f"{withheld}."
    ]


def pd_sentence(row: Row) -> Iterator[str]:
    null, of = null_of(row), row.records.of
    if "constant" in row.notes and not row.has("pd"):
        return
    if row.records.one_sided[row.index]:
        keeper = "The prior" if "one-sided prior" in row.notes else f"The support of {row.name}"
        whose = "its direction" if row.it == "it" else f"the direction of {row.name}"
        yield f"{keeper} already keeps to one side of {null}, so {whose} is no finding."
    elif row.has("pd") and not row.has("pd_side"):
        yield f"The probability of direction of {row.name} is {row.chance('pd')}."
    elif row.has("pd") and not np.isinf(row["null"]):
        side = {1: "above", -1: "below"}.get(int(row["pd_side"]), "on each side of")
        yield f"The {of} probability that {row.it} is {side} {null} is {row.chance('pd')}."


def _threshold_sentence(row: Row) -> Iterator[str]:
    if row.has("p_greater"):
        yield (
            f"The {row.records.of} probability that {row.it} exceeds {given(row['threshold'])} is "
            f"{row.chance('p_greater')}."
        )


MEASURES = [
    Measure(
        name="pd",
        compute=lambda asked: sides(asked)[:, 3],
        comes_with="always",
        header="pd",
        style="probability",
        meaning=_pd_meaning,
        sentence=pd_sentence,
    ),
    Measure(
        name="p_greater",
        compute=_above_threshold,
        needs=("threshold",),
        comes_with="always",
        header="P(> {threshold})",
        style="probability",
        meaning="{of} probability of exceeding {threshold}",
        sentence=_threshold_sentence,
    ),
]
