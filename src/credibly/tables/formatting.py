"""Choose the columns of a table, format them, and say what they mean."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..display import numbers
from ..display.records import Records
from ..display.spec import levels_of
from ..display.styles import styled
from ..messages import spelt, unknown
from ..wording import wording_of
from ..wording.base import paired
from ..wording.classical import RECIPES
from ..wording.summaries import extras
from .cells import Column, Kind

Digits = int | Mapping[str, int] | None

ALIASES = {"ci": "interval", "hdi": "interval", "eti": "interval", "ess": "ess_bulk"}
_SIDE_BY_SIDE = ("median", "interval", "decision")
_KINDS: dict[str, Kind] = {
    "text": "text",
    "yes": "text",
    "interval": "interval",
    "given_pair": "interval",
}
#: What was given gets a column of its own, before the first of these, if a footnote cannot say it.
_GIVEN_FOR = {
    "null": ("p_below", "pd", "p_map", "p_two_sided", "bayes_factor"),
    "threshold": ("p_greater",),
    "rope": ("p_below_rope", "p_rope", "decision"),
}


def canonical(records: Records, name: str) -> str:
    return (
        name
        if name in records.columns and name in ALIASES
        else ALIASES.get(name) or paired(records, name)
    )


def chosen(every: Sequence[Records], columns: Sequence[str] | None) -> list[str]:
    """The columns to show. Notes are always among them, since a reader must know."""
    have = list(dict.fromkeys(n for own in every for n in wording_of(own).available(own)))
    first = every[0]
    if columns is not None:
        names = [canonical(first, name) for name in columns]
        names = list(dict.fromkeys(name for name in names if name not in first.keys))
        for name in names:
            if name not in have and name != "notes":
                raise unknown("column", name, have)
    else:
        names = list(dict.fromkeys(name for own in every for name in wording_of(own).shown(own)))
        if len(every) > 1 and first.kind == "summary" and "median" in names:
            names = [name for name in names if name in (*_SIDE_BY_SIDE, *extras(first))]
        if len(names) > 1 and all(own.size and own.one_sided.all() for own in every):
            names = [name for name in names if name not in ("pd", "mcse_pd")]
    for given, users in _GIVEN_FOR.items():
        before = next((name for name in names if name in users), None)
        if (
            before
            and given in have
            and given not in names
            and not all(r.in_words(given) for r in every)
        ):
            names.insert(names.index(before), given)
    noted = any(notes for records in every for notes in records.notes)
    return [name for name in names if name != "notes"] + (["notes"] if noted else [])


def columns_of(
    records: Records,
    names: Sequence[str],
    rows: np.ndarray,
    digits: Digits,
    headers: Mapping[str, str],
    plus_minus: bool,
) -> list[Column]:
    row_digits = records.digits(rows, _decimals(records, rows, digits))
    wording, columns = wording_of(records), []
    have = wording.available(records)
    for name in (name for name in names if name in have):
        if plus_minus and name in ("interval", records.centre):
            header = headers.get(name) or wording.spec(name).heading(records)
            columns += [] if name == "interval" else _plus_minus(records, header, rows, row_digits)
            continue
        spec, levels = wording.spec(name), levels_of(records, name)
        for at in levels:
            header = headers.get(name) or spec.heading(records, at)
            by_level = len(levels) > 1 or (name in records and records.by_level(name))
            if by_level and (name in headers or "{interval}" not in spec.header):
                header += f" ({numbers.level(records.levels[at])})"
            cells = styled(records, name, spec.style, at, rows, row_digits)
            columns.append(Column(name, header, cells, _KINDS.get(spec.style, "number")))
    return columns


def check_plus_minus(records: Records, names: Sequence[str]) -> None:
    if not {"interval", records.centre} <= set(names):
        raise ValueError('style="plus-minus" needs the columns "median" and "interval".')
    for at in levels_of(records, "interval"):
        limits = records.limits(at)
        if (limits[:, 0] > limits[:, 1]).any() or not np.isnan(limits[:, 2:]).all():
            raise ValueError(
                'style="plus-minus" cannot show a region in several parts, or an arc that wraps. '
                "Use the default style."
            )


def _plus_minus(
    records: Records, header: str, rows: np.ndarray, digits: Sequence[numbers.RowDigits]
) -> list[Column]:
    """The estimate with its distances to the limits, in a column for each level."""

    def cell(own: numbers.RowDigits, centre: float, lower: float, upper: float) -> str:
        if not np.isfinite(centre) or np.isnan(lower):
            return own.number(centre)
        middle, above, below = own.around(centre, (upper, lower))
        # A narrow HDI need not hold the median.
        signs = "+" if upper >= centre else "-", "-" if lower <= centre else "+"
        return f"{middle} {signs[0]}{above} {signs[1]}{below}"

    name = records.centre
    return [
        Column(
            name,
            f"{header} ({records.interval_name(at)})",
            list(map(cell, digits, records.values(name)[rows], *records.limits(at)[rows, :2].T)),
            "plus-minus",
        )
        for at in levels_of(records, "interval")
    ]


def plus_minus_note(records: Records) -> str:
    return f"The signed figures run from the {records.centre} to the interval's limits."


def _decimals(records: Records, rows: np.ndarray, digits: Digits) -> list[int | None] | None:
    if digits is None:
        return None
    for value in digits.values() if isinstance(digits, Mapping) else [digits]:
        if not isinstance(value, int | np.integer) or not 0 <= value <= 17:
            raise ValueError(f"{spelt('digits')} counts decimals, from 0 to 17; got {value!r}.")
    if not isinstance(digits, Mapping):
        return [digits] * len(rows)
    labels, variables = (
        records.values(n, absent="")[rows].tolist() for n in ("parameter", "variable")
    )
    return [digits.get(a, digits.get(b)) for a, b in zip(labels, variables, strict=True)]


def footnote_of(records: Records, names: Sequence[str], headers: Mapping[str, str]) -> list[str]:
    wording = wording_of(records)
    have = wording.available(records)
    sentences: list[str] = []
    for name in (name for name in names if name in have):
        if name in (*_GIVEN_FOR["rope"], "rope", "p_above_rope"):
            ends = records.in_words("rope")
            sentences.append(f"ROPE: region of practical equivalence{ends and ', '}{ends}.")
        found = wording.spec(name).footnote(records, headers.get(name))
        if name in headers and len(records.levels) == 1:
            # The user's header need not state the level.
            level = numbers.level(records.levels[0])
            found = [own.replace("the stated probability", f"{level} probability") for own in found]
        sentences += found
    return sentences + (wording.footnote(records) if wording.footnote else [])


def key_texts(records: Records, dim: str) -> list[str]:
    texts = records.key_texts(dim)
    if dim in ("recipe", "approach"):
        bayesian = records.values("bayesian", absent=False)
        return [t if b else RECIPES.get(t, t) for t, b in zip(texts, bayesian, strict=True)]
    return texts
