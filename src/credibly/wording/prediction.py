"""Predictive intervals, and their coverage."""

from collections.abc import Iterator

from ..display import numbers
from ..display.names import literal
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..measures.interval import INTERVAL
from .base import Wording, cautions, unavailable
from .intervals import MASS

_OUTCOMES = {
    "training": "training outcomes",
    "held out": "held-out outcomes",
    "leave-one-out": "training outcomes, each left out in turn,",
    "prior": "outcomes, before fitting,",
}


def _prediction(row: Row) -> Iterator[str]:
    if not row.interval():
        yield unavailable(row, "prediction of")
        return
    yield from INTERVAL.sentences(row, "interval")
    if row.has("plug_in_lower", "plug_in_upper"):
        yield (
            "Treating the estimates as known would give "
            f"{row.shown('plug_in_interval', 'interval')}."
        )
    if row.has("parameter_share"):
        yield (
            f"Uncertainty about the parameters makes up {row.chance('parameter_share', True)} of "
            "the predictive variance, and observation noise the rest."
        )
    yield from cautions(row)


def _flattery(records: Records) -> list[str]:
    if rough := records.details.get("rough"):
        return [
            f"Leaving outcomes out is only rough here: Pareto k is above {literal(rough)}, so the "
            "coverage may flatter the model."
        ]
    training = records.details["outcomes"] == "training"
    return ["The model was fitted to these outcomes, which flatters it."] if training else []


def _coverage(row: Row) -> Iterator[str]:
    outcomes = _OUTCOMES[row.records.details["outcomes"]].rstrip(",")
    if not row["n"] > 0:
        yield f"For {row.name}, there are no outcomes to judge."
        return
    yield (
        f"For {row.name}, of {row['n']:,.0f} {outcomes}, {row['observed']:.1%} lie inside their "
        f"{numbers.level(row['ci_prob'])} predictive intervals, where the model expects "
        f"{row['expected']:.1%} (standard error {100 * row['se']:.1f} points)."
    )
    yield from _flattery(row.records)


def _observed(records: Records) -> list[str]:
    outcomes = _OUTCOMES[records.details["outcomes"]]
    return [f"Observed: share of the {outcomes} inside their {records.interval_name()}."]


def _variance(records: Records) -> list[str]:
    subjects = {records.subject(name) for name in records.account.variables}
    return [f"Variance: variance of {subjects.pop() if len(subjects) == 1 else 'the prediction'}."]


_LIMITS = ("ci_lower", "ci_upper")

WORDINGS = {
    "predictive_interval": Wording({"mass": MASS}, paragraph=_prediction, needs=_LIMITS),
    "predictive_spread": Wording(
        {
            "plug_in_interval": Spec(
                "Plug-in",
                "interval",
                "the interval if the parameters were known to equal their estimates",
            ),
            "variance": Spec("Variance", "ratio", _variance),
            "parameter_variance": Spec(
                "Parameters", "ratio", "the part due to uncertainty about the parameters"
            ),
            "noise_variance": Spec("Noise", "ratio", "the part due to observation noise"),
            "parameter_share": Spec("% parameters", "percent"),
        },
        paragraph=_prediction,
        needs=_LIMITS,
    ),
    "predictive_coverage": Wording(
        {
            "observed": Spec("Observed", "share", _observed),
            "expected": Spec(
                "Expected",
                "share",
                "share that the model expects, which for counts exceeds the level",
            ),
            "se": Spec("SE", "error", "standard error"),
            "n": Spec("n", "count", "number of outcomes"),
        },
        paragraph=_coverage,
        needs=("observed", "expected", "se", "n"),
        footnote=_flattery,
    ),
}
