"""Which columns of a table are bookkeeping. docs/draws.md has the same table in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ...messages import OPTIONS, listed, spelt, unknown
from ..reserved import DRAW_WEIGHT
from .columns import is_numeric, ranked, values_of

#: A column's name; False if the table has no such column; None to go by the conventions.
Choice: TypeAlias = str | Literal[False] | None

#: The names that may have each role, in any letter case, the likeliest first. A leading "." or
#: a trailing "__" marks a name as reserved. Without one, the values must bear the role out.
NAMES = {
    "chain": ("chain", "chains", "chain_id", "replicate_id", "walker"),
    "counter": ("iteration", "iterations", "iter", "draw"),
    "weak counter": ("sample", "state", "gen", "generation", "step"),
    "row number": ("unnamed", "index", "level_0", "x", "...1"),
    "variable": ("variable", "parameter", "parameters", "param", "term", "name", "key"),
    "value": ("value",),
}
#: Weights, each with whether it is a logarithm, and the neighbour that must stand beside it.
WEIGHTS = {
    DRAW_WEIGHT: (False, None),
    ".log_weight": (True, None),
    "weight": (False, "minuslogpost"),
}
_UNNAMED = re.compile(r"unnamed: \d+")
#: Fewer distinct values than this can look like a count by chance.
_MANY = 10


@dataclass
class Roles:
    chain: str | None = None
    counter: str | None = None
    row_number: str | None = None
    variable: str | None = None
    value: str | None = None
    weights: str | None = None
    log_weights: bool = False
    ignored: list[str] = field(default_factory=list)

    @property
    def bookkeeping(self) -> set[str]:
        return {name for name in (self.chain, self.counter, *self.ignored) if name is not None}


def remedy(keyword: str, value: str | Literal[False] = "...") -> str:
    """How to settle what a column means, in Python or on the command line."""
    if keyword in OPTIONS.get():
        return spelt(keyword, None if value == "..." else value or "none")
    return f"{keyword}={value if value == '...' else repr(value)} in cr.from_table or cr.load"


def bare(name: str) -> str:
    folded = name.casefold()
    return "unnamed" if _UNNAMED.fullmatch(folded) else folded.removeprefix(".").removesuffix("__")


def is_marked(name: str) -> bool:
    return name.startswith(".") or name.endswith("__")


def candidates(names: Sequence[str]) -> dict[str, list[str]]:
    """For each role, the columns whose names allow it."""
    by_bare: dict[str, list[str]] = {}
    for name in names:
        by_bare.setdefault(name if name == "...1" else bare(name), []).append(name)
    return {
        role: sorted(
            (name for known in usual for name in by_bare.get(known, ())),
            key=lambda name: not is_marked(name),
        )
        for role, usual in NAMES.items()
    }


def find_roles(
    frame: pd.DataFrame, levels: list[str], chain: Choice, draw: Choice, weights: str | None
) -> Roles:
    for keyword, name in (("chain", chain), ("draw", draw), ("weights", weights)):
        if name and name not in frame.columns:
            raise unknown(f"column for {spelt(keyword)}:", name, frame.columns)
    names = [name for name in frame.columns.tolist() if name not in (chain, draw, weights)]
    found, roles = candidates(names), Roles()
    # tidybayes leaves .chain empty, and a trailing delimiter leaves a column without a name.
    reserved = [n for role in ("chain", "counter") for n in found[role] if is_marked(n)]
    reserved += [name for name in found["row number"] if bare(name) == "unnamed"]
    roles.ignored = [name for name in reserved if frame[name].isna().all()]
    found = {role: [n for n in own if n not in roles.ignored] for role, own in found.items()}
    texts = [name for name in found["variable"] if not is_numeric(frame[name].dtype)]
    if texts and found["value"]:
        roles.variable, roles.value = texts[0], found["value"][0]
    roles.chain = _chain(frame, levels, found, draw) if chain is None else chain or None
    _find_counters(frame, levels, found, roles, draw)
    if weights is None:
        _find_weights(names, roles)
    roles.weights = weights or roles.weights
    for name in filter(None, (roles.chain, roles.counter)):
        if (missing := frame[name].isna().to_numpy()).any():
            raise ValueError(
                f"The column {name!r} is empty in row {missing.argmax() + 1} of the table, so "
                "that draw has no place. Fill it in, or leave the row out."
            )
    return roles


def _find_weights(names: list[str], roles: Roles) -> None:
    by_folded = {name.casefold(): name for name in names}
    found = [
        (by_folded[name], is_log)
        for name, (is_log, neighbour) in WEIGHTS.items()
        if name in by_folded and (neighbour is None or neighbour in by_folded)
    ]
    if found[1:]:
        raise ValueError(
            f"The columns {listed(name for name, _ in found)} all hold weights. Name the one "
            f"that applies with {spelt('log_weights')} or {remedy('weights')}."
        )
    if found:
        roles.weights, roles.log_weights = found[0]


def _whole_numbers(column: pd.Series) -> np.ndarray | None:
    """The values that are not missing, if they are whole numbers."""
    if column.dtype.kind not in "iuf":
        return None
    values = values_of(column)
    if values.dtype.kind == "f":
        values = values[~np.isnan(values)]
        if not ((values == np.rint(values)) & (np.abs(values) < 2**53)).all():
            return None
    return values.astype(np.int64, copy=False) if len(values) else None


def _chain(
    frame: pd.DataFrame, levels: list[str], found: dict[str, list[str]], draw: Choice
) -> str | None:
    for name in found["chain"]:
        column = frame[name]
        if is_marked(name) or name in levels or not is_numeric(column.dtype):
            return name
        if (values := _whole_numbers(column)) is None:
            continue
        counts = np.bincount(ranked(values)[0])
        in_runs = np.count_nonzero(values[1:] != values[:-1]) == len(counts) - 1
        if in_runs or counts.min() == counts.max():
            return name
        counters = [draw] if draw else found["counter"] + found["weak counter"]
        if any(_counts(frame[counter], None, True) for counter in counters):
            return name
        raise ValueError(
            f"The column {name!r} holds whole numbers in no order, and no column counts the "
            f"draws. If it names the chains, give {remedy('chain', name)}; if it is a "
            f"parameter, {remedy('chain', False)}."
        )
    return None


def _find_counters(
    frame: pd.DataFrame, levels: list[str], found: dict[str, list[str]], roles: Roles, draw: Choice
) -> None:
    chain = None if roles.chain is None else frame[roles.chain]
    labelled = roles.variable or any(
        not is_numeric(dtype) and name != roles.chain for name, dtype in frame.dtypes.items()
    )

    def counts(name: str, likely: bool) -> bool:
        if is_marked(name) or name in levels:
            return True
        # Beside labels a counter repeats, and rows may have been left out.
        if likely and labelled and (chain is not None or roles.variable):
            return _whole_numbers(frame[name]) is not None
        return _counts(frame[name], chain, likely)

    strong = [name for name in found["counter"] if draw is not False and counts(name, True)]
    weak = [
        name
        for name in found["weak counter"]
        if draw is not False and counts(name, bool(roles.variable) and not strong)
    ]
    if draw:
        roles.counter = draw
    elif roles.variable == "variable" and "draw" in strong:
        roles.counter, strong = "draw", []  # As `tidy` writes it: any other is a dim.
    elif strong[1:]:
        roles.counter = max(strong, key=lambda name: _distinct(frame[name], chain))
    elif strong or weak:
        roles.counter = (strong or weak)[0]
    roles.ignored += [name for name in strong if name != roles.counter]
    # A further counter that repeats is a dim of the long form.
    for name in weak + found["row number"]:
        if name == roles.counter or name in levels:
            continue
        unnamed = bare(name) == "unnamed"
        if not _counts(frame[name], chain, unnamed):
            continue
        once = _distinct(frame[name], chain) == len(frame)
        if once or unnamed:
            roles.ignored.append(name)
        if once:
            roles.row_number = name


def _distinct(column: pd.Series, chain: pd.Series | None) -> int:
    codes, labels = pd.factorize(column, use_na_sentinel=False)
    if chain is None:
        return len(labels)
    return len(pd.unique(pd.factorize(chain, use_na_sentinel=False)[0] * len(labels) + codes))


def _counts(column: pd.Series, chain: pd.Series | None, likely: bool) -> bool:
    """Whether the values count rows, as the draws of an integer parameter do not.

    If the name makes it `likely`, less evidence is needed.
    """
    if (values := _whole_numbers(column)) is None:
        return False
    codes, distinct = ranked(values)
    if len(distinct) == 1:
        return likely and chain is not None and chain.is_unique
    times, gaps = np.bincount(codes), np.diff(distinct)
    filled = len(gaps) * np.gcd.reduce(gaps) / gaps.sum()
    equally_often = times.min() == times.max()
    if len(distinct) >= _MANY or likely:
        if filled >= 0.5 and np.mean(np.diff(times) == 0) >= 0.8:
            return True
        if equally_often and times[0] > 1:
            return True
    if _distinct(column.dropna(), None if chain is None else chain[column.notna()]) < len(values):
        return False
    restarts = 0 if chain is None else chain.nunique() - 1
    return bool(likely or filled == 1 or np.count_nonzero(np.diff(values) < 0) <= restarts)
