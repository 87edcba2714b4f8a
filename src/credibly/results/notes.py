"""The short phrases in a result's `notes`, and what each means."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.evaluate import DRAWS, MISSING, Columns
from ..engine.mapper import least_draws
from .labelling import as_text

#: Vehtari et al. (2021) recommend using draws only below this R-hat.
R_HAT_LIMIT = 1.01
STABLE_DECISION = 0.9

#: Fills {steadier}, for a decision by the HDI.
STEADIER = ', or steady the limits of an HDI with ci_kind="spi"'
#: {of} is the distribution that the figures describe.
MEANINGS = {
    "constant": "every draw has the same value, to within the rounding of floats",
    "missing draws": "some draws are NaN",
    "not converged": f"R-hat is above {R_HAT_LIMIT}, so the estimates cannot be trusted",
    "few draws": "too few draws to trust the interval",
    "multimodal": "the {of} has more than one mode",
    "point mass": "a single value holds a share of the {of}",
    "wraps": "the interval runs from its first limit through the end of the circle to its second",
    "one-sided prior": "the prior already keeps to one side of the null, so pd is no evidence",
    "unstable decision": f"fewer than {STABLE_DECISION:.0%} of reruns would decide the same; "
    "sample for longer{steadier}",
    "unreliable weights": "Pareto k is too high to reweight the draws; refit with this prior",
    "others not converged": "this rests on other parameters too, whose chains have not converged",
}
BIT = {note: 1 << place for place, note in enumerate(MEANINGS)}


def note_words(flags: Any) -> Any:
    def phrases(code: int) -> str:
        return ", ".join(note for note, bit in BIT.items() if code & bit)

    return as_text(flags, phrases, len(", ".join(MEANINGS)))


def health(
    found: Columns,
    prob: float | np.ndarray = 0.5,
    raised: Mapping[str, Any] | None = None,
    flags: Any = 0,
) -> dict[str, Any]:
    """The `n_draws` and `notes` of the mapper's rows. `raised` flags rows for more notes."""
    few = (found[DRAWS] > 0) & (found[DRAWS] < least_draws(prob))
    raised = {"missing draws": found[MISSING] == 1, **(raised or {})}
    raised["few draws"] = few | raised.get("few draws", False)
    notes = note_words(sum((BIT[note] * on for note, on in raised.items()), flags))
    return {"n_draws": found[DRAWS], "notes": notes}
