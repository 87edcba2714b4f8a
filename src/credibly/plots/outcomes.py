"""Words that the plots of predictions share."""

from ..prediction.outcomes import BEFORE_FITTING, HELD_OUT, LEFT_OUT, TRAINING

OUTCOME_NAMES = {
    TRAINING: "training data",
    HELD_OUT: "held-out outcomes",
    LEFT_OUT: "training data, left out one at a time (PSIS-LOO)",
    BEFORE_FITTING: "outcomes, against the prior predictive",
}
