"""`hypothesis`."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from ..display.names import literal
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.styles import factor_in_words
from ..marginals.kinds import KINDS
from ..results.account import Account
from .base import Wording, explained

_USUAL = ("probability", "mcse", "median", "interval", "bayes_factor")


def _view(data: xr.Dataset, account: Account) -> xr.Dataset:
    """A row that was picked by name keeps it. Draws that all agree show no odds."""
    if "hypothesis" not in data.dims and "hypothesis" in data.coords:
        data = data.expand_dims("hypothesis")
    if "odds" in data:
        data = data.assign(odds=data["odds"].where((data["odds"] > 0) & (data["odds"] < np.inf)))
    return data


def _usual(records: Records) -> list[str]:
    filled = {"interval": "ci_lower"}
    return [name for name in _USUAL if not np.isnan(records.values(filled.get(name, name))).all()]


def claim(row: Row) -> str:
    name, expression = literal(row.text("hypothesis")), literal(row.text("expression"))
    claim = name if expression in ("", name) else f"{expression} ({name})"
    return f"{claim} (chain {row.value('chain')})" if "chain" in row.records.keys else claim


def _evidence(row: Row) -> Iterator[str]:
    factor, bound = row["bayes_factor"], row.text("bound")
    if np.isnan(factor):
        return
    supported, (times, stated) = factor >= 1, factor_in_words(factor, bound)
    subject = "this hypothesis" if row.has("probability") else f"the hypothesis {claim(row)}"
    sides = f"{subject} as under its negation"
    sides = sides if supported else f"the negation of {subject} as under the hypothesis"
    yield (
        f"The data are {times} times as likely under {sides} (BF {stated}). This depends on the "
        "prior."
    )


def _paragraph(row: Row) -> Iterator[str]:
    records = row.records
    if "not converged" in row.notes:
        yield f"The chains have not converged, so what follows on {claim(row)} is provisional."
    if row.has("probability"):
        error = f" (MCSE {row.shown('mcse', 'error')})" if row.has("mcse") else ""
        yield (
            f"Given {records.conditions}, the probability that {claim(row)} is "
            f"{row.chance('probability')}{error}."
        )
    elif not row.has("bayes_factor"):
        yield f"No probability or Bayes factor for {claim(row)} is available."
    yield from _evidence(row)
    if row.has("median"):
        interval = f", {records.interval_name()} {row.interval()}" if row.has("ci_lower") else ""
        yield f"The left side minus the right has the median {row.shown('median')}{interval}."
    if notes := explained(row, ["not converged"]):
        yield f"Note: {notes}."


def _interval_meaning(records: Records) -> list[str]:
    kind = KINDS[records.details["ci_kind"]]
    return [f"{kind.short[0].upper()}{kind.short[1:]}: {kind.name} of that difference."]


def _definitions(records: Records) -> list[str]:
    names, texts = (records.values(n, absent="").tolist() for n in ("hypothesis", "expression"))
    named = {name: text for name, text in zip(names, texts, strict=True) if text not in ("", name)}
    return [literal(f"{name}: {text}.") for name, text in named.items()]


HYPOTHESIS = Wording(
    {
        "probability": Spec("Probability", "probability", "{of} probability that it is true"),
        "mcse": Spec("MCSE", "error", "Monte Carlo standard error of the probability"),
        "odds": Spec("Odds", "ratio", "{of} odds in its favour; none where all draws agree"),
        "median": Spec("Difference", meaning="{of} median of the left side minus the right"),
        "interval": Spec("{interval}", "interval", _interval_meaning),
        "prior_probability": Spec("Prior probability", "exact_probability"),
        "bayes_factor": Spec(
            "BF",
            "bayes_factor",
            "Bayes factor in favour of the hypothesis as written, over its negation; > or < marks "
            "a bound, where the draws run out",
        ),
        "bayes_factor_unrestricted": Spec(
            "BF over unrestricted",
            "ratio",
            "Bayes factor in favour of the hypothesis, over the model without its restriction",
        ),
    },
    usual=_usual,
    paragraph=_paragraph,
    footnote=_definitions,
    view=_view,
)
