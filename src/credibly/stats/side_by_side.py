"""Join the summaries of several fits along a dim, where they answer the same question."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..messages import listed
from ..results.account import Account, read_account

_QUESTION = {
    "null": "nulls",
    "rope_lower": "ROPEs",
    "rope_upper": "ROPEs",
    "threshold": "thresholds",
}
_VARYING = ("pd_side", "n_draws", "null_in_support", "bound")


def along(summaries: Mapping[Any, xr.Dataset], dim: str) -> tuple[xr.Dataset, Account]:
    """The rows that all summaries have, along a new dim, and what their accounts share."""
    accounts = {name: read_account(part) for name, part in summaries.items()}
    if any(account.kind != "summary" for account in accounts.values()):
        raise TypeError("Of finished results, this takes those of `summary`. Or pass the draws.")
    parts = [
        part if "parameter" in part.dims else part.expand_dims("parameter")
        for part in summaries.values()
    ]
    rows = [part.get_index("parameter") for part in parts]
    if not all(own.equals(rows[0]) for own in rows):
        shared = [name for name in rows[0] if all(name in own for own in rows)]
        if not shared:
            raise ValueError(f"The fits {listed(summaries)} have no parameter's name in common.")
        parts = [part.sel(parameter=shared) for part in parts]
    first, *others = accounts.values()
    for part, account in zip(parts[1:], others, strict=True):
        if differing := _difference(parts[0], first, part, account):
            raise ValueError(
                f"The summaries of {listed(summaries)} have different {differing}, so they cannot "
                "stand side by side. Make them with the same keywords, or pass the draws."
            )
    if any("null_in_support" in part.coords for part in parts):
        parts = [
            p.assign_coords(null_in_support=p.get("null_in_support", p["null"].notnull()))
            for p in parts
        ]
    varying = [name for name in _VARYING if name in parts[0].coords]
    joined = xr.concat(
        parts, pd.Index(list(summaries), name=dim), "all", varying, "override", join="outer"
    )
    joined = joined.assign_coords({dim: np.array(list(summaries))})
    return joined.transpose("parameter", dim, ...), _shared(accounts)


def _difference(a: xr.Dataset, of_a: Account, b: xr.Dataset, of_b: Account) -> str:
    if of_a.details["ci_kind"] != of_b.details["ci_kind"] or not np.array_equal(
        a["ci_prob"], b["ci_prob"]
    ):
        return "intervals"
    if of_a.details.get("group") != of_b.details.get("group"):
        return "groups"
    for name in of_a.variables.keys() & of_b.variables.keys():
        own, other = of_a.variables[name].quantity, of_b.variables[name].quantity
        if own.named(name) != other.named(name):
            return "scales"
    for name, what in _QUESTION.items():
        if not np.array_equal(a.get(name, np.nan), b.get(name, np.nan), equal_nan=True):
            return what
    return ""


def _shared(accounts: dict[Any, Account]) -> Account:
    first = next(iter(accounts.values()))
    troubles = {
        name: ", ".join(own.run.troubles) if own.run else "" for name, own in accounts.items()
    }
    if len(set(troubles.values())) == 1:
        return first
    by_fit = "; ".join(f"under “{name}”, {own}" for name, own in troubles.items() if own)
    return replace(first, run=None).but(first.kind, troubles=by_fit)
