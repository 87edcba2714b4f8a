"""A paragraph for each row of a result."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from ..display import numbers
from ..display.numbers import RowDigits, typeset
from ..display.records import Records
from ..stats.notes import MEANINGS
from . import claims
from .claims import chance, given

_VERDICTS = {
    "accept": "lies inside the ROPE, so practical equivalence is accepted; that does not single "
    "out any one value in it",
    "reject": "lies outside the ROPE, so practical equivalence is rejected",
    "undecided": "lies partly inside the ROPE, so the result is undecided: it neither establishes "
    "nor rules out practical equivalence",
}


class Row:
    """One row's name, digits and values."""

    def __init__(
        self,
        records: Records,
        column: Callable[..., np.ndarray],
        index: int,
        name: str,
        digits: RowDigits,
    ) -> None:
        self.records, self._column, self._index = records, column, index
        self.name, self.digits = name, digits

    def __call__(self, name: str, at: int = 0) -> float:
        return self._column(name, at)[self._index]

    def text(self, name: str, at: int = 0) -> str:
        value = self(name, at)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> str:
        return typeset(self.digits.number(float(self(name))))

    def interval(self, at: int = 0, prefix: str = "ci") -> str:
        ends = np.stack([self(f"{prefix}_lower", at), self(f"{prefix}_upper", at)], axis=-1)
        return typeset(self.digits.interval(ends.ravel().tolist()))

    def chance(self, name: str, percent: bool = False) -> str:
        draws = self("n_draws")
        return chance(self(name), draws if draws == draws else np.inf, percent)


def paragraphs(records: Records, names: list[str]) -> Iterator[str]:
    write, column = WRITERS[records.kind], cache(records.values)
    for index, digits in enumerate(records.digits(np.arange(records.size))):
        yield " ".join(filter(None, write(Row(records, column, index, names[index], digits))))


def _intervals(row: Row, subject: str) -> str:
    first, *others = enumerate(row.records.levels)
    whole = row.digits.whole
    text = claims.credible_claim(subject, row.interval(), first[1], whole)
    more = [
        f"in {row.interval(at)} with {'at least ' * whole}{numbers.level(p)}" for at, p in others
    ]
    name = row.records.attrs["ci_kind"].upper() if others else row.records.interval_name()
    return f"Given {claims.conditions(row.records)}, {claims.joined([text, *more])} ({name})."


def _direction(row: Row, one_sided: bool) -> Iterator[str]:
    null, opening = given(row("null")), f"The {row.records.of} probability that it"
    if one_sided:
        yield f"The prior already keeps to one side of {null}, so its direction is no finding."
    elif row("pd") == row("pd") and np.isfinite(row("null")):
        side = {1: "above", -1: "below"}.get(int(row("pd_side")), "on each side of")
        yield f"{opening} is {side} {null} is {row.chance('pd')}."
    if row("p_greater") == row("p_greater"):
        yield f"{opening} exceeds {given(row('threshold'))} is {row.chance('p_greater')}."


def _rope(row: Row) -> Iterator[str]:
    below, inside, above = (row.chance(n, True) for n in ("p_below_rope", "p_rope", "p_above_rope"))
    yield (
        f"Of the {row.records.of}, {inside} lies inside the region of practical equivalence "
        f"(ROPE) [{given(row('rope_lower'))}, {given(row('rope_upper'))}], {below} below it and "
        f"{above} above it."
    )
    for at in range(len(row.records.levels)):
        yield f"The {row.records.interval_name(at)} {_VERDICTS[row.text('decision', at)]}."
        if (stability := row("decision_stability", at)) == stability:
            same = chance(stability, 100)
            yield f"A rerun of this length would decide the same with probability {same}."


def _summary(row: Row) -> Iterator[str]:
    notes = [note for note in row.text("notes").split(", ") if note]
    cautions = [f"{note} ({MEANINGS[note]})" for note in notes if note != "constant"]
    if row("median") != row("median"):
        yield f"No estimate of {row.name} is available: {'; '.join(cautions)}."
        return
    if "constant" in notes:
        yield f"The value of {row.name} is constant at {row.number('median')}."
        return
    if "not converged" in notes:
        yield f"The chains have not converged for {row.name}, so what follows is provisional."
    yield f"The {row.records.of} median of {row.name} is {row.number('median')}."
    yield _intervals(row, "it")
    yield from _direction(row, "one-sided prior" in notes)
    if row.text("decision"):
        yield from _rope(row)
    if cautions := [c for c in cautions if not c.startswith("one-sided")]:
        yield f"Note: {'; '.join(cautions)}."


def _predictive(row: Row) -> Iterator[str]:
    n_new = row.records.attrs.get("n_new", 1)
    subject = "a new observation" if n_new == 1 else f"the mean of {n_new} new observations"
    if not row.interval():
        yield f"No prediction of {row.name} is available: some draws are NaN."
        return
    yield _intervals(row, f"{subject} of {row.name}")
    if "plug_in_lower" in row.records:
        yield (
            f"Treating the estimates as known would give {row.interval(0, 'plug_in')}. Uncertainty "
            f"about the parameters makes up {row.chance('parameter_share', True)} of the "
            "predictive variance, and observation noise the rest."
        )


def _coverage(row: Row) -> Iterator[str]:
    attrs = row.records.attrs
    yield (
        f"For {row.name}, of {row('n'):.0f} {claims.OUTCOMES[attrs['outcomes']].rstrip(',')}, "
        f"{row('observed'):.1%} lie inside their {numbers.level(row('ci_prob'))} predictive "
        f"intervals, where the model expects {row('expected'):.1%} (standard error "
        f"{100 * row('se'):.1f} points)."
    )
    if attrs["outcomes"] == "training":
        yield "The model was fitted to these outcomes, which flatters it."


def _bayes_factor(row: Row) -> Iterator[str]:
    factor, bound = row("bayes_factor"), row.text("bound")
    if factor != factor:
        yield f"No Bayes factor for {row.name} is available: too few draws lie near the null."
        return
    better, worse = ("an effect", "the null")[:: 1 if factor >= 1 else -1]
    sign = {"lower": ">", "upper": "<"}.get(bound, "=")
    times = "" if not bound else "at least " if (bound == "lower") == (factor >= 1) else "at most "
    shown = [
        typeset(numbers.significant(v, 2 if bound else 3))
        for v in (factor, max(factor, 1 / factor))
    ]
    yield (
        f"For {row.name}, the data are {times}{shown[1]} times as likely under {better} as under "
        f"{worse} (BF10 {sign} {shown[0]}). This depends on the width of the prior."
    )


def _classical(row: Row) -> Iterator[str]:
    error = typeset(numbers.significant(row("se")))
    subject = f"The estimate for {row.name}" if row.name else "The estimate"
    yield f"{subject} is {row.number('estimate')} (standard error {error})."
    yield claims.confidence_claim(row.text("recipe"), row.interval(), row.records.levels[0])
    yield claims.p_value_claim(row("p_value"), row("null"), row.records.attrs["alternative"])


def _long_run(row: Row) -> Iterator[str]:
    attrs = row.records.attrs
    target = "the new count" if attrs["method"] == "predictive" else "the true rate"
    yield (
        f"In experiments of {attrs['trials']} trials{row.name and ' with '}{row.name}, the "
        f"{numbers.level(row('ci_prob'))} {claims.RECIPES.get(attrs['method'], attrs['method'])} "
        f"interval covers {target} {row.chance('coverage', True)} of the time."
    )


def _screening(row: Row) -> Iterator[str]:
    yield (
        f"After a {row.text('result')} result in {row.name} (likelihood ratio "
        f"{typeset(numbers.significant(row('likelihood_ratio'), 3))}), the probability of the "
        f"condition is {row.chance('probability')}."
    )


WRITERS: dict[str, Callable[[Row], Iterator[str]]] = {
    "summary": _summary,
    "sensitivity": _summary,
    "interval": lambda row: iter([_intervals(row, row.name)]),
    "predictive_interval": _predictive,
    "predictive_spread": _predictive,
    "predictive_coverage": _coverage,
    "bayes_factor": _bayes_factor,
    "classical": _classical,
    "long_run_coverage": _long_run,
    "screening": _screening,
}
