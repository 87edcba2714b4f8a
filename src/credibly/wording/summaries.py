"""`summary` and `sensitivity`."""

import json
from collections.abc import Iterator, Sequence

import xarray as xr

from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import joined
from ..measures.rope import conclusions, differ
from ..results.account import Account
from .base import Wording, cautions, unavailable
from .derived import P_TRUE, definitions, with_events, without_meaning

_FINDINGS = ("median", "interval", "p_true", "pd", "p_greater", "p_rope", "decision")
#: A table shows these, and prose leaves them to the methods.
_IN_METHODS = ("ess_bulk", "r_hat", "pareto_k", "decision_changes")


def extras(records: Records) -> list[str]:
    """The columns that were asked for by name, and any that the user has added since."""
    added = [name for name in records.columns if name not in (*records.account.columns, "p_true")]
    return json.loads(records.details.get("extra", "[]")) + (
        added if records.account.columns else []
    )


def findings(records: Records) -> list[str]:
    errors = ["decision_stability"] if "decision" in records else ["mcse_lower", "mcse_upper"]
    idle = without_meaning(records)
    return [name for name in (*_FINDINGS, *errors) if name not in idle] + extras(records)


def _usual(records: Records) -> list[str]:
    run = records.account.run
    return findings(records) + ([] if run and not run.chained else ["ess_bulk", "r_hat"])


def _paragraph(row: Row) -> Iterator[str]:
    records = row.records
    if row.has("p_true"):
        yield from [*P_TRUE.sentences(row, "p_true"), *cautions(row)]
        return
    if "median" in records and not row.has("median"):
        yield unavailable(row, "estimate of")
        return
    wording, shown = WORDINGS[records.kind], WORDINGS[records.kind].shown(records)
    if "constant" in row.notes and "median" in records:
        yield f"The value of {row.name} is constant at {row.shown('median')}."
        return
    if "not converged" in row.notes:
        yield f"The chains have not converged for {row.name}, so what follows is provisional."
    if "median" in shown:
        asked = extras(records)
        shown = [name for name in shown if name in asked or name not in _IN_METHODS]
    # The sentences that say "it" follow the median's.
    yield from wording.by_column(row, sorted(shown, key=lambda name: name != "median"))
    yield from cautions(row)


def _dependence(rows: Sequence[Row]) -> list[str]:
    if not rows or not rows[0].has("decision_changes"):
        return []
    levels = range(len(rows[0].records.levels))

    def marked(column: str) -> list[str]:
        found = (row for row in rows if any(row.value(column, at) == 1 for at in levels))
        return list(dict.fromkeys(row.parameter for row in found))

    changed = marked("decision_changes")
    noisy = [name for name in marked("decision_differs") if name not in changed]
    sentences = [f"The conclusion depends on the prior for {joined(changed)}."] if changed else []
    if noisy:
        sentences.append(
            f"For {joined(noisy)} the conclusion differs between the priors, but the limit that "
            "decides it moves by no more than its Monte Carlo error."
        )
    judged = (
        ""
        if all(row.has("median") or row.has("p_true") for row in rows)
        else " that could be judged"
    )
    return [" ".join(sentences) or f"No conclusion differs between the priors{judged}."]


class _OfSummary(Wording):
    """Not a `view`, since the user may still pick out columns."""

    def viewed(self, data: xr.Dataset, account: Account) -> xr.Dataset:
        return with_events(data, account)


class _OfSensitivity(_OfSummary):
    """The user may have dropped the priors that a verdict on all of them rested on."""

    def viewed(self, data: xr.Dataset, account: Account) -> xr.Dataset:
        marks = [name for name in ("decision_changes", "decision_differs") if name in data]
        if data.sizes.get("prior", 1) < 2:
            data = data.assign({name: data[name].where(False) for name in marks})
        elif {"ci_lower", "ci_upper"} <= set(data):
            still = differ(conclusions(data), "prior")
            data = data.assign({name: (data[name] == 1) & still for name in marks})
        return super().viewed(data, account)


def _definitions(rows: Sequence[Row]) -> list[str]:
    return [" ".join(definitions(rows[0].records))] if rows else []


WORDINGS = {
    "summary": _OfSummary(
        {"p_true": P_TRUE}, _usual, _paragraph, closing=_definitions, footnote=definitions
    ),
    "sensitivity": _OfSensitivity(
        columns={
            "p_true": P_TRUE,
            "decision_changes": Spec(
                "Depends on prior",
                "yes",
                "whether the decision, or without a ROPE the side of the null that the interval "
                "is on, "
                "differs between the priors by more than Monte Carlo error",
            ),
            "decision_differs": Spec("Differs", "yes", "whether the conclusion differs at all"),
            "pareto_k": Spec(
                "Pareto k", "two", "reliability of the reweighting, which should be below 0.7"
            ),
        },
        usual=lambda records: [*findings(records), "pareto_k", "decision_changes"],
        paragraph=_paragraph,
        closing=_dependence,
    ),
}
