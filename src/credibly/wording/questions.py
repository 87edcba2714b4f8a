"""The best arm and bands. Hypotheses have a file of their own."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import xarray as xr

from ..display import numbers
from ..display.names import literal
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Blanks, Spec, levels_of
from ..display.words import given, joined
from ..results.account import Account
from .base import Wording
from .hypotheses import HYPOTHESIS

#: A paragraph names so many rows at most.
_MOST_NAMED = 5

R = TypeVar("R", bound=Row)


def by_contest(rows: Sequence[R], over: Sequence[str]) -> list[list[R]]:
    """The rows that were judged together."""
    found: dict[object, list[R]] = {}
    for row in rows:
        labels = row.records.cells.get(row.text("parameter"), ({}, {}))[0]
        others = tuple(text for dim, text in labels.items() if dim not in over)
        key = (row.text("variable"), others) if over else ()
        found.setdefault((key, row.part), []).append(row)
    return list(found.values())


def _names(rows: Sequence[Row]) -> str:
    rest = len(rows) - _MOST_NAMED
    return joined(
        [row.name for row in rows[:_MOST_NAMED]] + ([f"{rest:,} more"] if rest > 0 else [])
    )


def _cautions(rows: Sequence[Row], skipped: str = "") -> Iterator[str]:
    """What one row's draws lack, the joint answer lacks."""
    if stuck := [row for row in rows if "not converged" in row.notes]:
        yield f"The chains have not converged for {_names(stuck)}, so this is provisional."
    notes = {
        note: 0 for row in rows for note in row.notes if note not in ("not converged", skipped)
    }
    if notes:
        yield f"Note: {'; '.join(f'{n} ({rows[0].records.meaning(n)})' for n in notes)}."


def _usual_of_best(records: Records) -> list[str]:
    near = ["p_within_margin"] if records.details["margin"] else []
    return ["p_best", *near, "expected_loss", "mean_rank"]


def _best_paragraph(rows: Sequence[Row]) -> Iterator[str]:
    records, best = rows[0].records, rows[0].records.details["best"]
    if "p_best" not in records:
        shown = BEST.shown(records)
        yield from (text for row in rows for text in BEST.by_column(row, shown))
        return
    if not rows[0].has("p_best"):
        yield f"Which of {_names(rows)} is {best} is not available."
        return
    ranked = sorted(rows, key=lambda row: -row["p_best"])
    named, rest = ranked[:_MOST_NAMED], ranked[_MOST_NAMED:]
    chances = [f"{row.chance('p_best')} for {row.name}" for row in named]
    if rest:
        others = "the other" if len(rest) == 1 else f"each of the other {len(rest):,}"
        limit = rest[0].chance("p_best")
        limit = limit if len(rest) == 1 or limit.startswith("less") else f"at most {limit}"
        chances.append(f"{limit} for {rest[0].name if len(rest) == 1 else others}")
    arms = f" of the {rows[0]['arms']:,.0f}" if rows[0].has("arms") else ""
    yield (
        f"Given {records.conditions}, the probability of being the {best}{arms} is "
        f"{joined(chances)}."
    )
    leader = ranked[0]
    if records.details["margin"] and leader.has("p_within_margin"):
        yield (
            f"The probability that {leader.name} is within {given(records.details['margin'])} of "
            f"the {best} is {leader.chance('p_within_margin')}."
        )
    if leader.has("expected_loss"):
        loss = leader.shown("expected_loss", "error")
        yield (
            f"Choosing {leader.name} has an expected loss of {loss}: that is how far it is from "
            f"the {best} on average."
        )
        safest = min(rows, key=lambda row: row["expected_loss"])
        if safest.shown("expected_loss", "error") != loss:
            yield (
                f"The expected loss is least for {safest.name}, at "
                f"{safest.shown('expected_loss', 'error')}."
            )


def _best_closing(rows: Sequence[Row]) -> list[str]:
    over = [rows[0].records.details["over"]] if rows and "over" in rows[0].records.details else []
    return [" ".join([*_best_paragraph(own), *_cautions(own)]) for own in by_contest(rows, over)]


def _among(records: Records) -> list[str]:
    over = records.details.get("over")
    others = any(len(entry.dims) > 1 for entry in records.account.variables.values())
    several = over and (others or len(records.account.variables) > 1)
    return [f"Only rows that differ in {literal(over)} alone are compared."] if several else []


BEST = Wording(
    {
        "p_best": Spec(
            "P(best)",
            "probability",
            "{of} probability of being the {best}, with ties shared",
            "The probability that {name} is the {best} is {value}.",
        ),
        "p_within_margin": Spec(
            "P(within {margin})",
            "probability",
            "{of} probability of being no more than {margin} from the {best}",
            "The probability that {name} is within {margin} of the {best} is {value}.",
        ),
        "expected_loss": Spec(
            "Expected loss",
            "error",
            "{of} mean of the distance from the {best}",
            "The expected loss of choosing {name} is {value}.",
        ),
        "mean_rank": Spec(
            "Mean rank", "two", "1 is the {best}", "The mean rank of {name} is {value}."
        ),
    },
    usual=_usual_of_best,
    closing=_best_closing,
    alone=True,
    footnote=_among,
)


def _with_exclusion(data: xr.Dataset, account: Account) -> xr.Dataset:
    if not {"ci_lower", "ci_upper", "null"} <= set(data.variables):
        return data
    outside = (data["ci_lower"] > data["null"]) | (data["ci_upper"] < data["null"])
    return data.assign(
        excludes_null=outside.where(data["ci_lower"].notnull() & data["null"].notnull())
    )


def _all_points(records: Records, counts: np.ndarray) -> str:
    count = f"{counts[0]:,.0f} " if len(set(counts.tolist())) == 1 and counts[0] > 2 else ""
    over = records.details.get("over")
    every = "both" if set(counts.tolist()) == {2} else "all"
    return f"{every} {count}points along {literal(over)}" if over else f"{every} {count}parameters"


_TOO_FEW = "The draws are too few for this band, so it may hold with less than that probability."


def _band_meaning(records: Records) -> list[str]:
    sentences = [
        f"Simultaneous interval: part of a credible band; given {records.conditions}, "
        f"{_all_points(records, records.values('points'))} lie within their limits at once, with "
        "the stated probability."
    ]
    return sentences + ([_TOO_FEW] if any("few draws" in own for own in records.notes) else [])


def _exclusions(records: Records) -> list[str]:
    sentences = []
    for at in levels_of(records, "excludes_null") if "excludes_null" in records else ():
        flags = records.values("excludes_null", at)
        if judged := int((flags == flags).sum()):
            count, null = int(np.nansum(flags)), Blanks(records, in_full=True)["null"]
            where = f"{count:,} of these {judged:,} rows" if count else "none of these rows"
            where = where if judged > 1 else "this row" if count else "no row here"
            level = numbers.level(records.levels[at]) if records.levels else ""
            sentences.append(f"The {level} band excludes {null} in {where}.")
    return sentences


def _band_paragraph(rows: Sequence[Row]) -> Iterator[str]:
    records, first = rows[0].records, rows[0]
    if not first.interval():
        yield f"No band for {_names(rows)} is available."
        return
    every = _all_points(records, np.array([first["points"]]))
    for at, prob in enumerate(records.levels):
        listed = [f"{row.name} {row.interval(at)}" for row in rows]
        if len(rows) > 2 * _MOST_NAMED:
            listed = [*listed[:2], f"{len(rows) - 3:,} more", listed[-1]]
        yield (
            f"Given {records.conditions}, {every} lie within a simultaneous band at once with "
            f"{numbers.level(prob)} probability: {'; '.join(listed)}."
        )
        judged = [row for row in rows if row.has("null")]
        null = given(first["null"]) if len({row["null"] for row in rows}) == 1 else "the null"
        sides = {
            "above": [row for row in judged if row.limits(at)[0] > row["null"]],
            "below": [row for row in judged if row.limits(at)[1] < row["null"]],
        }
        claims = [f"wholly {side} {null} for {_names(own)}" for side, own in sides.items() if own]
        if claims:
            yield f"The band lies {', and '.join(claims)}."
        elif judged:
            yield f"The band excludes {null} at none of these."
    if "few draws" in first.notes:
        yield _TOO_FEW


def _band_closing(rows: Sequence[Row]) -> list[str]:
    if not rows or not {"ci_lower", "ci_upper"} <= set(rows[0].records.columns):
        shown = BAND.shown(rows[0].records) if rows else []
        return [" ".join(BAND.by_column(row, shown)) for row in rows]
    over = rows[0].records.details.get("over", "").split(", ")
    return [
        " ".join([*_band_paragraph(own), *_cautions(own, "few draws")])
        for own in by_contest(rows, list(filter(None, over)))
    ]


def _one_limit(end: str) -> Spec:
    return Spec(
        f"{end.capitalize()} limit",
        meaning="of the simultaneous {level} band",
        sentence=f"The {end} limit of the simultaneous {{level}} band of {{name}} is {{value}}.",
    )


BAND = Wording(
    {
        "interval": Spec("Simultaneous {interval}", "interval", _band_meaning),
        "excludes_null": Spec("Excludes {null}", "yes"),
        "ci_lower": _one_limit("lower"),
        "ci_upper": _one_limit("upper"),
    },
    usual=lambda records: ["interval"] + (["excludes_null"] if _exclusions(records) else []),
    closing=_band_closing,
    alone=True,
    footnote=_exclusions,
    view=_with_exclusion,
)

WORDINGS = {"best": BEST, "band": BAND, "hypothesis": HYPOTHESIS}
