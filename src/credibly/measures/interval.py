"""The limits of the credible interval, and what may be said of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..display import numbers
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import joined
from ..inputs.quantity import RANKS
from ..inputs.source import Selection
from ..inputs.types import Kind
from ..marginals.base import Marginal
from ..marginals.kinds import KINDS
from ..messages import choice, spelt
from .base import Asked, Measure, shared


def interval_kind(kind: Kind, keyword: str = "ci_kind") -> str:
    return choice(spelt(keyword), kind, KINDS)


def kind_for(selection: Selection, kind: Kind | None) -> str:
    """By default the HDI; but the ETI wherever the HDI would depend on a choice of scale."""
    if kind is not None:
        return interval_kind(kind)
    quantities = [source.quantity for source in selection if not source.quantity.period]
    return "eti" if any(own.scale or own.ratio for own in quantities) else "hdi"


def limits_of(marginal: Marginal, prob: np.ndarray, kind: str) -> np.ndarray:
    """Shape (rows, levels, segments, 2). Only a region has more than one segment."""
    limits = np.stack(
        [KINDS[kind].find(marginal, level) for level in prob.ravel().tolist()], axis=1
    )
    return limits if KINDS[kind].segmented else limits[:, :, None]


def mass_within(marginal: Marginal, limits: np.ndarray) -> np.ndarray:
    """The mass of each closed interval in (rows, ..., 2); NaN for an absent one."""
    flat = limits.reshape(marginal.size, -1, 2)
    mass = np.full(flat.shape[:2], np.nan)
    for i in np.flatnonzero(~np.isnan(flat[..., 0]).all(axis=0)):
        mass[:, i] = marginal.masses(flat[:, i, 0], flat[:, i, 1])[:, 1]
    return mass.reshape(limits.shape[:-1])


def holds(lower: Any, upper: Any, value: Any) -> Any:
    """Whether a closed interval holds a value. An arc that wraps needs only one of its ends."""
    above, below = lower <= value, value <= upper
    return (above & below) | ((lower > upper) & (above | below))


@shared
def limits(asked: Asked) -> np.ndarray:
    return limits_of(asked.marginal, asked.prob, asked.kind)


def credible_claim(subject: str, interval: str, prob: float, whole: bool = False) -> str:
    share = f"at least {numbers.level(prob)}" if whole else numbers.level(prob)
    return f"{subject} lies in {interval} with {share} probability".strip()


def _meaning(records: Records) -> list[str]:
    kind = KINDS[records.details["ci_kind"]]
    subjects = {records.subject(name) or "the parameter" for name in records.account.variables}
    held = subjects.pop() if len(subjects) == 1 else records.subject("") or "the parameter"
    ends = records.limits()[:, :2]
    whole = (
        (ends == ends.round()).all(axis=1)
        & (ends[:, 0] < ends[:, 1])
        & (abs(ends) < 1e7).all(axis=1)
    )
    heaped = bool(whole.any()) or any("point mass" in notes for notes in records.notes)
    heaped |= any(own.quantity.form in RANKS.values() for own in records.account.variables.values())
    return [
        f"{kind.short[0].upper()}{kind.short[1:]}: {kind.name}; given {records.conditions}, {held} "
        f"lies in it with {'at least ' * heaped}the stated probability."
    ]


def _sentence(row: Row) -> Iterator[str]:
    records, subject = row.records, row.it
    if not row.interval():
        return
    if subject != "it" and (new := records.subject(row.text("variable"))):
        subject = f"{new} of {row.name}" if "observation" in new else f"{new} ({row.name})"
    first, *others = (
        credible_claim("", row.interval(at), prob, row.lumpy)
        for at, prob in enumerate(records.levels)
    )
    claims = joined([f"{subject} {first}", *(claim.removeprefix("lies ") for claim in others)])
    name = KINDS[records.details["ci_kind"]].short if others else records.interval_name()
    yield f"Given {records.conditions}, {claims} ({name})."


#: Stands for both limits.
INTERVAL = Spec("{interval}", "interval", _meaning, _sentence)

MEASURES = [
    Measure(
        name="ci_lower",
        compute=lambda asked: limits(asked)[..., 0],
        dims=("ci_prob", "segment"),
        comes_with="always",
        header="Lower limit",
        meaning="of the {stretch}",
        sentence="The lower limit of the {stretch} of {name} is {value}.",
    ),
    Measure(
        name="ci_upper",
        compute=lambda asked: limits(asked)[..., 1],
        dims=("ci_prob", "segment"),
        comes_with="always",
        header="Upper limit",
        meaning="of the {stretch}",
        sentence="The upper limit of the {stretch} of {name} is {value}.",
    ),
]
