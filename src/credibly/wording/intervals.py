"""Intervals, regions and the mode."""

from collections.abc import Iterator

from ..display import numbers
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import given
from ..marginals.kinds import KINDS
from ..measures.interval import INTERVAL
from .base import Wording, cautions, unavailable

MASS = Spec("Mass", "probabilities", "probability in each segment")


def _interval(row: Row) -> Iterator[str]:
    if not row.interval():
        yield unavailable(row, "interval for")
        return
    yield from INTERVAL.sentences(row, "interval")
    yield from cautions(row)


def _beside(row: Row) -> Iterator[str]:
    if not row.has("hdi_lower"):
        yield unavailable(row, "interval for")
        return
    eti, hdi = (row.shown(f"{kind}_interval", "interval") for kind in ("eti", "hdi"))
    shorter = row["hdi_shorter_by"]
    yield (
        f"The {numbers.level(row['ci_prob'])} ETI of {row.name} is {eti}, and its HDI is {hdi}, "
        f"which is {abs(shorter):.1%} {'longer' if shorter < 0 else 'shorter'}."
    )
    holders = [kind.upper() for kind in ("eti", "hdi") if row[f"{kind}_holds_mode"]]
    where = {0: "neither", 2: "both"}.get(len(holders)) or f"the {holders[0]} alone"
    yield f"The mode lies in {where}."
    yield from cautions(row)


def _support(row: Row) -> Iterator[str]:
    factor = given(row.records.details["bayes_factor"])
    if row.interval():
        yield (
            f"The values of {row.name} whose density the data raised by a factor of {factor} or "
            "more "
            f"span {row.interval()} (support interval)."
        )
    elif "missing draws" in row.notes:
        yield unavailable(row, "support interval for")
    else:
        yield f"The data raised the density of no value of {row.name} by a factor of {factor}."


def _of_kind(kind: str) -> dict[str, Spec]:
    short = KINDS[kind].short
    return {
        f"{kind}_interval": Spec(f"{{level}} {short}", "interval", KINDS[kind].name),
        f"{kind}_width": Spec(f"{short} width"),
        f"{kind}_holds_mode": Spec(f"Mode in {short}", "yes"),
    }


_BESIDE = ("eti_interval", "hdi_interval", "hdi_shorter_by", "eti_holds_mode", "hdi_holds_mode")

_SUPPORT = Spec(
    "SI (BF = {bayes_factor})",
    "interval",
    "support interval, which spans the values whose density the data raised by this factor or more",
    _support,
)

WORDINGS = {
    "support_interval": Wording({"interval": _SUPPORT}),
    "interval": Wording({"mass": MASS}, paragraph=_interval, needs=("ci_lower", "ci_upper")),
    "compare_intervals": Wording(
        _of_kind("eti")
        | _of_kind("hdi")
        | {"hdi_shorter_by": Spec("HDI shorter by (%)", "percent")},
        usual=lambda records: _BESIDE,
        paragraph=_beside,
        needs=("eti_lower", "eti_upper", "hdi_lower", "hdi_upper", *_BESIDE[2:]),
    ),
}
