"""A summary's rows that are no plain estimates: events, ranks, and quantities with no null."""

import numpy as np
import xarray as xr

from ..display.names import literal
from ..display.records import Records
from ..display.spec import Spec
from ..display.words import joined
from ..inputs.quantity import EVENT, RANKS
from ..results.account import Account

P_TRUE = Spec(
    "Probability",
    "probability",
    "{of} probability that it is true",
    "The {of} probability that {name} is true is {value}.",
)
#: These mean something for draws that are true or false.
_OF_EVENTS = ("mean", "sd", "ess_bulk", "ess_tail", "r_hat", "mcse_mean", "notes")


def with_events(data: xr.Dataset, account: Account) -> xr.Dataset:
    """An event has a probability, in place of a median of 1 and an interval of [0, 1]."""
    names = [name for name, own in account.variables.items() if own.quantity.form == EVENT]
    if not names or "mean" not in data or "variable" not in data.coords:
        return data
    events = data["variable"].isin(names)
    blanked = {
        name: own.where(~events, "" if own.dtype.kind in "UO" else np.nan)
        for name, own in data.data_vars.items()
        if name in account.columns and name not in _OF_EVENTS
    }
    return data.assign(blanked).assign(p_true=data["mean"].where(events))


def without_meaning(records: Records) -> list[str]:
    """The columns that no row has a use for."""
    variables = records.values("variable", absent="")
    if "p_true" in records and all(records.quantity(name).form == EVENT for name in variables):
        return ["median", "interval", "pd", "mcse_lower", "mcse_upper"]
    return ["pd"] if "null" in records and np.isnan(records.values("null")).all() else []


def definitions(records: Records) -> list[str]:
    """Which end rank 1 is at, and why a row has no pd where others do."""
    variables = records.values("variable", absent="")
    forms = {name: records.quantity(name).form for name in dict.fromkeys(variables.tolist())}
    sentences = [
        f"Rank 1 is the {end} value." for end, form in RANKS.items() if form in forms.values()
    ]
    lacking = variables[np.isnan(records.values("null", absent=0.0))].tolist()
    names = [literal(records.quantity(n).named(n)) for n in dict.fromkeys(lacking) if not forms[n]]
    if names and "pd" in records:
        sentences.append(f"No null was given for {joined(names)}, so there is no pd.")
    return sentences
