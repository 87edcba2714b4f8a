"""Words that the plots of predictions share."""

from collections.abc import Iterable, Mapping

from ..display.names import literal, marked
from ..messages import unknown
from ..prediction.outcomes import BEFORE_FITTING, HELD_OUT, LEFT_OUT, TRAINING

OUTCOME_NAMES = {
    TRAINING: "training data",
    HELD_OUT: "held-out outcomes",
    LEFT_OUT: "training data, left out one at a time (PSIS-LOO)",
    BEFORE_FITTING: "outcomes, against the prior predictive",
}


def renamed(name: object, labels: Mapping[str, str] | None, math: bool) -> str:
    return marked(labels[str(name)], math) if labels and str(name) in labels else literal(name)


def check_names(labels: Mapping[str, str] | None, names: Iterable[object]) -> None:
    known = list(map(str, names))
    for name in labels or ():
        if name not in known:
            raise unknown("name in `labels`:", name, known)
