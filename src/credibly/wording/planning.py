"""The assurance and the size of a study."""

from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr

from ..display import numbers
from ..display.names import Naming, literal
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import given, joined
from ..marginals.kinds import KINDS
from ..results.account import Account
from .base import Wording

_CHANCES = ("p_accept", "p_reject", "p_undecided", "p_excludes_null")
_FIGURES = (*_CHANCES, "mean_width")
_ASKED = ("ci_prob", "rope_lower", "rope_upper", "null")
#: For each family: what is estimated, and what n counts.
_FAMILIES = {
    "binomial": ("proportion", "number of trials"),
    "poisson": ("rate", "exposure"),
    "normal": ("mean", "number of observations"),
}
_CONTRASTS = {
    "difference": "the difference in {}s, treatment minus control",
    "ratio": "the ratio of {}s, treatment over control",
    "odds_ratio": "the odds ratio, treatment over control",
}
_SOURCES_OF_SIGMA = {"default": " (assumed, so all values are in sds)", "pilot": " (the pilot's)"}


def _per_arm(records: Records) -> str:
    return " per arm" if records.details.get("arms") == 2 else ""


def size_label(records: Records) -> str:
    family = records.details.get("family")
    return f"n, the {_FAMILIES[family][1] if family else 'size of the study'}{_per_arm(records)}"


def _interval(records: Records) -> str:
    kind = KINDS[records.details["ci_kind"]]
    return f"{numbers.level(records.levels[0])} {kind.noun}"


def _model(records: Records) -> Iterator[str]:
    details = records.details
    truth = literal(details["truth"])
    if "simulations" in details:
        function = f"the function {literal(details['function'])}"
        seed = f" (seed {details['seed']})" if "seed" in details else ""
        yield (
            f"The figures come from {details['simulations']:,} simulated studies of each size"
            f"{seed}, made and analysed by {function if details['function'] else 'a function'}."
        )
        if truth:
            yield f"The truth is taken to be {truth}."
        return
    estimated, size = _FAMILIES[details["family"]]
    family = details["family"].replace("poisson", "Poisson")
    if "sigma" in details:
        source = _SOURCES_OF_SIGMA.get(details.get("sigma_from", ""), "")
        family += f" outcome of known sd {given(details['sigma'])}{source}"
    else:
        family += " outcome"
    arms = "two arms" if details["arms"] == 2 else "one arm"
    yield f"The study has {arms} and a {family}; n is the {size}{_per_arm(records)}."
    if "compare" in details:
        yield f"It estimates {_CONTRASTS[details['compare']].format(estimated)}."
    true = "difference" if "true_difference" in details else estimated
    yield f"The prior is {details['prior']}, and the true {true} is taken to be {truth}."


def _rule(records: Records) -> Iterator[str]:
    if "rope_lower" in records:
        yield (
            f"The study accepts if the {_interval(records)} lies inside the region of practical "
            f"equivalence (ROPE) {records.in_words('rope')}, rejects if it lies outside, and is "
            "otherwise undecided."
        )
    if "null_from" in records.details:
        yield f"The null is taken to be {records.in_words('null')}, the middle of the ROPE."


def _design(records: Records) -> list[str]:
    exact = [] if "simulations" in records.details else ["The figures are exact, not simulated."]
    return [*_model(records), *_rule(records), *exact] if records.size else []


def _with_error(row: Row, column: str) -> str:
    value = row.shown(column, "ratio") if column == "mean_width" else row.chance(column)
    error = row[f"mcse_{column}"]
    return f"{value} (MCSE {numbers.significant(error)})" if error > 0 else value


def _size(row: Row) -> str:
    return f"n = {row['n']:,.12g}{_per_arm(row.records)}"


def _findings(row: Row) -> Iterator[str]:
    answers = {"p_accept": "accepts", "p_reject": "rejects", "p_undecided": "stays undecided"}
    said = [(words, _with_error(row, name)) for name, words in answers.items() if row.has(name)]
    claims = [
        f"{words} with {'' if place else 'probability '}{value}"
        for place, (words, value) in enumerate(said)
    ]
    opening = f"With {_size(row)}, the"
    if claims:
        yield f"{opening} study {joined(claims)}."
        opening = "The"
    claims = []
    if row.has("p_excludes_null"):
        value = _with_error(row, "p_excludes_null")
        claims.append(f"excludes {given(row['null'])} with probability {value}")
    if np.isfinite(row["mean_width"]):
        claims.append(f"has a mean width of {_with_error(row, 'mean_width')}")
    if claims:
        yield f"{opening} {_interval(row.records)} {', and '.join(claims)}."


def _goal(row: Row) -> str:
    records, details = row.records, row.records.details
    if details["goal"] == "width":
        aim = f"a {_interval(records)} with a mean width of at most {given(details['target'])}"
    else:
        act = details["goal"]
        if act == "excludes_null":
            act = f"exclude {given(row['null'])} from the {_interval(records)}"
        aim = f"a probability of at least {given(details['target'])} to {act}"
    if "simulations" in details:
        why = "There the simulated figure crosses that goal; another seed would move it."
    elif "searched_to" in details:
        last = f"{details['searched_to']:,}, where the search ended"
        why = f"Every larger study meets that goal too, up to {last}."
    else:
        why = "Every larger study meets that goal too."
    if row["n"] == details["searched_from"] > 1:
        return f"The least size searched, {_size(row)}, already gives {aim}. {why}"
    return f"The study needs {_size(row)} for {aim}. {why}"


def _assurance(rows: Sequence[Row]) -> list[str]:
    design = _design(rows[0].records) if rows else []
    return [" ".join(design), *(" ".join(_findings(row)) for row in rows)]


def _sample_size(rows: Sequence[Row]) -> list[str]:
    design, findings = _assurance(rows)
    return [design, f"{_goal(rows[0])} {findings}"]


def _along_n(data: xr.Dataset, account: Account) -> xr.Dataset:
    """Leave out what was not asked, and say how many studies the chances rest on."""
    data = data if "n" in data.dims else data.expand_dims("n")
    unasked = [name for name in data.data_vars if not np.isfinite(data[name]).any()]
    data = data if len(unasked) == len(data) else data.drop_vars(unasked)
    return data.assign_coords(n_draws=account.details.get("simulations", np.inf))


def _at_the_size(data: xr.Dataset, account: Account) -> xr.Dataset:
    names = [*_FIGURES, *(f"mcse_{name}" for name in _FIGURES)]
    details = account.details
    found = xr.Dataset(
        {name: details[name] for name in names if name in details},
        {"n": data["sample_size"].item()} | {n: details[n] for n in _ASKED if n in details},
    )
    return _along_n(found, account)


def _usual(records: Records) -> list[str]:
    return [own for name in _FIGURES for own in (name, f"mcse_{name}")]


_MCSE = "Monte Carlo standard error of the figure to its left"
_COLUMNS = {
    "p_accept": Spec("P(accept)", "probability"),
    "p_reject": Spec("P(reject)", "probability"),
    "p_undecided": Spec("P(undecided)", "probability"),
    "p_excludes_null": Spec(
        "P(excludes {null})", "probability", "probability that the {interval} leaves out {null}"
    ),
    "mean_width": Spec("Mean width", "ratio", "of the {interval}"),
} | {f"mcse_{name}": Spec("MCSE", "error", _MCSE) for name in _FIGURES}

WORDINGS = {
    "assurance": Wording(
        _COLUMNS, _usual, closing=_assurance, alone=True, footnote=_design, view=_along_n
    ),
    "sample_size": Wording(
        _COLUMNS,
        _usual,
        closing=_sample_size,
        alone=True,
        footnote=lambda records: [_goal(*Row.all_of(records, Naming())), *_design(records)],
        view=_at_the_size,
    ),
}
