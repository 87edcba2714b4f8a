"""One paragraph for rows that would otherwise get many alike: a vector, or several priors."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ..display.names import Naming
from ..display.row import Row
from ..display.spec import levels_of
from ..display.words import given, joined
from ..inputs.quantity import EVENT
from ..marginals.kinds import KINDS
from ..measures import verdicts
from .inline import figures

#: From so many rows on, a variable gets one paragraph.
LEAST_ALIKE = 4
_KINDS = ("summary", "sensitivity", "interval", "predictive_interval")


def runs_of(rows: Sequence[Row]) -> Iterator[tuple[list[Row], bool]]:
    """The rows of each variable, and whether they share a paragraph."""
    for _, run in groupby(rows, lambda row: row.text("variable")):
        own = list(run)
        records = own[0].records
        enough = len(own) >= (2 if records.kind == "sensitivity" else LEAST_ALIKE)
        enough &= own[0].quantity.form != EVENT or "p_true" not in records
        yield (
            own,
            enough and records.kind in _KINDS and {"ci_lower", "ci_upper"} <= set(records.columns),
        )


def paragraph(rows: Sequence[Row], shown: Sequence[str], naming: Naming) -> str:
    records, variable = rows[0].records, rows[0].text("variable")
    levels, name = levels_of(records, "interval"), naming.of_variable(variable, rows[0].quantity)
    same = len({(str(row["null"]), row.rope) for row in rows}) == 1
    stuck = [row for row in rows if "not converged" in row.notes]
    sentences = (
        [f"The chains have not converged for {name}, so what follows is provisional."]
        if stuck
        else []
    )
    kind = KINDS[records.details["ci_kind"]]
    intervals = joined([records.interval_name(at) for at in levels])
    listed = (
        f"the {records.of} median and the {intervals}" if "median" in shown else f"the {intervals}"
    )
    subject = records.subject(variable) or "the parameter"
    at_least = "at least " if any(row.lumpy for row in rows) else ""
    sentences.append(
        f"For {name}, each entry is {listed} ({kind.name}), in which {subject} lies with "
        f"{at_least}the stated probability, given {records.conditions}: "
        f"{'; '.join(_entry(row, shown, not same) for row in rows)}."
    )
    if "pd" in shown and any(row.has("pd") for row in rows):
        null = (
            given(rows[0]["null"])
            if same
            else f"the null, by default {given(rows[0].quantity.null)}"
        )
        sentences.append(f"pd is the probability of the likelier side of {null}.")
    if same and rows[0].rope:
        sentences.append(f"The region of practical equivalence (ROPE) is {rows[0].rope_text}.")
    for at in levels if "decision" in shown else ():
        if claims := _by(rows, partial(_claims, at=at)):
            sentences.append(f"By the {records.interval_name(at)}, {claims}.")
    if notes := _by(rows, lambda row: [f"{note} ({records.meaning(note)})" for note in row.notes]):
        sentences.append(f"Note: {notes}.")
    return " ".join(sentences)


def _claims(row: Row, at: int) -> list[str]:
    """A value that the model fixes is no finding."""
    return [] if "constant" in row.notes else [verdicts.claim(row, at)]


def _entry(row: Row, shown: Sequence[str], in_full: bool) -> str:
    if not row.interval():
        return f"{row.name} not available"
    intervals = [row.interval(at) for at in levels_of(row.records, "interval")]
    estimate = [row.shown("median")] if "median" in shown else []
    text = " ".join([row.name, *estimate, joined(intervals)])
    return ", ".join([text, *figures(row, [name for name in shown if name != "median"], in_full)])


def _by(rows: Sequence[Row], phrases: Callable[..., list[str]]) -> str:
    """Each phrase once, with the rows that it is true of."""
    owners: dict[str, list[str]] = {}
    for row in rows:
        for phrase in filter(None, phrases(row)):
            owners.setdefault(phrase, []).append(row.name)
    return "; ".join(
        f"{phrase} for {'all' if len(names) == len(rows) else joined(names)}"
        for phrase, names in owners.items()
    )
