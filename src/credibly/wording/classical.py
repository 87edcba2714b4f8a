"""Confidence intervals and p-values, alone and beside a posterior; long runs; screening."""

from collections.abc import Iterator, Sequence

from ..display import numbers
from ..display.names import Naming, literal
from ..display.records import Records
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import chance, given, joined, relation
from ..marginals.kinds import KINDS
from ..measures.interval import credible_claim
from .base import Wording, cautions

RECIPES = {"wald": "Wald", "wilson": "Wilson", "exact": "Exact"}
_APPROXIMATE = ("wald", "wilson", "z")
_SIDES = {"two-sided": "two-sided", "greater": "one-sided (greater)", "less": "one-sided (less)"}


def _in_a_sentence(recipe: str) -> str:
    return "exact" if recipe == "exact" else RECIPES.get(recipe, recipe)


def _claims(row: Row, recipe: str) -> Iterator[str]:
    level, alternative = numbers.level(row.records.levels[0]), row.records.details["alternative"]
    interval = f"{level} {_in_a_sentence(recipe)} confidence interval"
    interval = interval if alternative == "two-sided" else f"two-sided {interval}"
    share = f"at least {level}" if recipe == "exact" else f"about {level}"
    approximate = recipe in _APPROXIMATE
    proviso = ", where its normal approximation holds" if approximate else ""
    yield (
        f"The {interval} is {row.interval()}: this method covers the true value in {share} of "
        f"repeated samples{proviso}."
    )
    if row.has("p_value"):
        value = relation(numbers.probability(p := row["p_value"]))
        yield (
            f"{'By that approximation, if' if approximate else 'If'} the true value were "
            f"{given(row['null'])}, data this extreme would arise in {chance(p, percent=True)} of "
            f"repeated samples ({_SIDES[alternative].split()[0]} p {value})."
        )


def _classical(row: Row) -> Iterator[str]:
    subject = f"The estimate for {row.name}" if row.name else "The estimate"
    yield f"{subject} is {row.shown('estimate')} (standard error {row.shown('se', 'error')})."
    yield from _claims(row, row.text("recipe"))


def _comparison(rows: Sequence[Row]) -> list[str]:
    """For each answer, the sentence that it licenses; then whether they disagree."""
    paragraphs: list[str] = []
    excluding: dict[bool, list[str]] = {True: [], False: []}
    sides: dict[str, list[str]] = {"above": [], "below": []}
    for row in rows:
        details, null, name = row.records.details, given(row["null"]), literal(row.text("approach"))
        if row["bayesian"]:
            prior = "prior" if name == "Bayesian" else f"the prior “{name}”"
            claim = credible_claim(
                literal(details["parameter"]), row.interval(), row.records.levels[0]
            )
            sentences = [
                f"Given the model and {prior}, {claim} ({KINDS[details['ci_kind']].name}), and "
                f"exceeds {null} with probability {row.chance('p_greater')}.",
                *cautions(row),
            ]
            name = "credible interval" + ("" if name == "Bayesian" else f" under “{name}”")
        else:
            sentences, name = list(_claims(row, name)), f"{_in_a_sentence(name)} interval"
        paragraphs.append(" ".join(sentences))
        excluding[bool(row["excludes_null"])].append(f"the {name}")
        if row["excludes_null"]:
            sides["above" if row.limits()[0] > row["null"] else "below"].append(f"the {name}")
    if excluding[True] and excluding[False]:
        exclude = "excludes" if len(excluding[True]) == 1 else "exclude"
        do = "does" if len(excluding[False]) == 1 else "do"
        paragraphs.append(
            f"The answers disagree: {joined(excluding[True])} {exclude} {null}, and "
            f"{joined(excluding[False])} {do} not."
        )
    if sides["above"] and sides["below"]:
        paragraphs.append(
            f"The answers disagree in direction: above {null} for {joined(sides['above'])}, and "
            f"below it for {joined(sides['below'])}."
        )
    return paragraphs


def _p_value(records: Records) -> list[str]:
    sides = _SIDES[records.details["alternative"]]
    return [f"p: {sides} p-value, how often data this extreme would arise if the null were true."]


def _confidence(records: Records) -> list[str]:
    return [
        "CI: confidence interval, from a method that is meant to cover the true value in this "
        "share of repeated samples."
    ]


def _long_run(row: Row) -> Iterator[str]:
    details = row.records.details
    target = "the new count" if details["method"] == "predictive" else "the true rate"
    interval = f"{numbers.level(row['ci_prob'])} {_in_a_sentence(details['method'])} interval"
    if "successes" in details:
        interval += f" from {details['successes']} successes"
    yield (
        f"In experiments of {details['trials']} trials{row.name and ' with '}{row.name}, the "
        f"{interval} covers {target} {row.chance('coverage', True)} of the time."
    )


def _screening(row: Row) -> Iterator[str]:
    yield (
        f"After a {row.text('result')} result in {row.name} (likelihood ratio "
        f"{row.shown('likelihood_ratio', 'ratio')}), the probability of the condition is "
        f"{row.chance('probability')}."
    )


_COLUMNS = {
    "estimate": Spec("Estimate"),
    "se": Spec("SE", "error", "standard error"),
    "test_statistic": Spec("Statistic", "ratio", "z, t or, for the exact test, the count"),
    "p_value": Spec("p", "exact_probability", _p_value),
    "excludes_null": Spec("Excludes {null}", "yes"),
}
_COUNTS = {
    "true_positives": Spec(
        "True +",
        "count",
        "expected counts, of {population} people, among those whose earlier results were the same",
    ),
    "false_positives": Spec("False +", "count"),
    "false_negatives": Spec("False −", "count"),
    "true_negatives": Spec("True −", "count"),
}

WORDINGS = {
    "classical": Wording(
        _COLUMNS | {"interval": Spec("{interval}", "interval", _confidence)},
        paragraph=_classical,
        needs=("estimate", "se", "ci_lower", "ci_upper"),
    ),
    "comparison": Wording(
        _COLUMNS | {"interval": Spec("{interval}", "interval")},
        usual=lambda records: ("estimate", "interval", "excludes_null", "p_greater", "p_value"),
        closing=_comparison,
        alone=True,
        footnote=lambda records: _comparison(Row.all_of(records, Naming())),
    ),
    "long_run_coverage": Wording(
        {
            "coverage": Spec(
                "Coverage",
                "probability",
                "exact share of repeated experiments in which the interval covers",
            )
        },
        paragraph=_long_run,
    ),
    "screening": Wording(
        {
            "result": Spec("Result", "text"),
            "likelihood_ratio": Spec("LR", "ratio", "likelihood ratio of this result"),
            "probability": Spec(
                "Probability", "probability", "of the condition, given the results so far"
            ),
            "p_value": Spec(
                "p",
                "exact_probability",
                "how often so many positives would arise without the condition",
            ),
            **_COUNTS,
        },
        usual=lambda records: ("result", "likelihood_ratio", "probability", *_COUNTS),
        paragraph=_screening,
        needs=("likelihood_ratio", "probability"),
    ),
}
