"""A row in a few figures, as they stand in running text: "OR = 1.72, 95% CrI [1.21, 2.40]"."""

from collections.abc import Iterator, Sequence

from ..display import numbers
from ..display.row import Row
from ..display.spec import levels_of
from ..display.words import given, relation
from ..marginals.kinds import KINDS
from ..measures import verdicts
from ..wording import wording_of
from ..wording.hypotheses import claim

_ESTIMATES = ("median", "estimate", "mode")
#: These belong to the methods, or to a sentence on all the rows.
_NOT_FIGURES = ("ess_bulk", "r_hat", "pareto_k", "decision_changes", "decision", "null", "rope")


def inline(row: Row, shown: Sequence[str]) -> str:
    records = row.records
    if records.kind == "hypothesis":
        return _noted(row, f"{claim(row)}: {', '.join(_of_hypothesis(row, shown))}")
    estimate = next((name for name in _ESTIMATES if name in shown), None)
    value = row.shown(estimate) if estimate else ""
    parts = [f"{row.name or 'estimate'} = {value}"] if value else []
    if "interval" in shown:
        levels = (at for at in levels_of(records, "interval") if row.interval(at))
        parts += [f"{_interval_name(row, at)} {row.interval(at)}" for at in levels]
    parts += figures(row, [name for name in shown if name != estimate], in_full=True)
    if "decision" in shown:
        levels_used = levels_of(records, "decision")
        for at in (at for at in levels_used if verdicts.claim(row, at)):
            by = f" by the {_interval_name(row, at)}" if len(levels_used) > 1 else ""
            parts.append(verdicts.claim(row, at) + by)
    text = ", ".join(parts) or "not available"
    return _noted(row, text if value or not row.name else f"{row.name}: {text}")


def _of_hypothesis(row: Row, shown: Sequence[str]) -> list[str]:
    """The difference is no value of the hypothesis, so it comes last."""
    names = sorted(shown, key=lambda name: name == "median")
    parts = list(figures(row, names, in_full=True))
    if "interval" in shown and row.interval():
        parts.append(f"{row.records.interval_name()} {row.interval()}")
    return parts or ["not available"]


def _noted(row: Row, text: str) -> str:
    notes = [note for note in row.notes if note != "one-sided prior"] + row.records.troubles
    return f"{text} ({'; '.join(notes)})" if notes else text


def _interval_name(row: Row, at: int) -> str:
    records = row.records
    kind = KINDS.get(records.details.get("ci_kind", ""))
    if (
        records.kind not in ("summary", "sensitivity", "interval", "predictive_interval")
        or kind is None
        or kind.one_sided
    ):
        return wording_of(records).spec("interval").heading(records, at)
    if records.subject(row.text("variable")):
        return f"{numbers.level(records.levels[at])} PI"
    return f"{numbers.level(records.levels[at])} {'prior ' if records.of == 'prior' else ''}CrI"


def figures(row: Row, shown: Sequence[str], in_full: bool) -> Iterator[str]:
    """Such as "pd = 0.994". A ROPE or a null that no other sentence gives is named `in_full`."""
    records, wording = row.records, wording_of(row.records)
    for name in shown:
        if name in ("interval", *_NOT_FIGURES):
            continue
        spec = wording.spec(name)
        for at in levels_of(records, name):
            value = row.shown(name, spec.style, at)
            if not value:
                continue
            if name == "p_rope":
                yield f"{value}% in ROPE {row.rope_text if in_full else ''}".strip()
                continue
            header = spec.heading(records, at)
            if name == "p_greater" and row.has("threshold"):
                header = f"P(> {given(row['threshold'])})"
            usual_null = not row.has("null") or row["null"] == row.quantity.null
            against = (
                f" against {given(row['null'])}"
                if name == "pd" and in_full and not usual_null
                else ""
            )
            yield f"{header} {relation(value)}{against}"
