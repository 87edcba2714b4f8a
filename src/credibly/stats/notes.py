"""The short phrases in a summary's `notes`, and what raises each."""

from typing import Any

import numpy as np

from ..engine.counterpart import map_counterparts
from ..engine.evaluate import DRAWS, Columns
from ..inputs.containers import group_of, groups_of
from ..inputs.source import Selection
from ..marginals.base import Marginal
from ..results.labelling import as_text

#: Vehtari et al. (2021) recommend using draws only below this R-hat.
R_HAT_LIMIT = 1.01
STABLE_DECISION = 0.9

MEANINGS = {
    "constant": "every draw has the same value",
    "missing draws": "some draws are NaN",
    "not converged": f"R-hat is above {R_HAT_LIMIT}, so the estimates cannot be trusted",
    "few draws": "too few draws to trust the interval",
    "multimodal": "the posterior has more than one mode",
    "point mass": "a single value holds a share of the posterior",
    "wraps": "the interval runs from its first limit through the end of the circle to its second",
    "one-sided prior": "the prior already keeps to one side of the null, so pd is no evidence",
    "unstable decision": f"fewer than {STABLE_DECISION:.0%} of reruns would decide the same",
    "unreliable weights": "Pareto k is too high to reweight the draws; refit with this prior",
}
BIT = {note: 1 << place for place, note in enumerate(MEANINGS)}


def note_words(flags: Any) -> Any:
    def phrases(code: int) -> str:
        return ", ".join(note for note, bit in BIT.items() if code & bit)

    return as_text(flags, phrases, len(", ".join(MEANINGS)))


def one_sided_prior(
    data: Any, group: str | None, selection: Selection, null: np.ndarray, suspect: Any
) -> Any:
    """Of the `suspect` rows, which keep to one side of the null, those whose prior does too."""
    wanted = suspect if isinstance(suspect, np.ndarray) else np.ones(selection.size, bool)
    if "prior" not in groups_of(data) or (group or "posterior") != "posterior" or not wanted.any():
        return False
    found, has = map_counterparts(
        selection, group_of(data, "prior"), _sides, {"null": null}, wanted
    )
    if not found:
        return False
    one_sided = (found["sides"][:, 0] == 0) != (found["sides"][:, 2] == 0)
    # A handful of prior draws can fall on one side by chance.
    return suspect & has & one_sided & (found[DRAWS] >= 50)


def _sides(marginal: Marginal, null: np.ndarray) -> Columns:
    return {"sides": marginal.masses(null, null)}
