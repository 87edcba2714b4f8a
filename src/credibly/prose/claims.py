"""What each kind of answer may be said to mean. Tables and reports both quote these."""

import numpy as np

from ..display import numbers
from ..display.names import literal
from ..display.numbers import brief, typeset
from ..display.records import Records

KINDS = {
    "hdi": "highest density interval",
    "eti": "equal-tailed interval",
    "hdr": "highest density region",
}
RECIPES = {"wald": "Wald", "wilson": "Wilson", "exact": "Exact"}
OUTCOMES = {
    "training": "training outcomes",
    "held out": "held-out outcomes",
    "leave-one-out": "training outcomes, each left out in turn,",
    "prior": "outcomes, before fitting,",
}
_SIDES = {"two-sided": "two-sided", "greater": "one-sided (greater)", "less": "one-sided (less)"}


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def missing(what: str) -> str:
    return f"[missing: {what}]"


def given(value: float) -> str:
    return typeset(brief(value, 4))


def chance(p: float, draws: float = np.inf, percent: bool = False) -> str:
    text = numbers.probability(p, draws, percent) + "%" * percent
    return text.replace(">", "more than ").replace("<", "less than ")


def conditions(records: Records) -> str:
    return "the model and prior" + " but no data" * records.of.startswith("prior")


def interval_meaning(records: Records) -> str:
    kind = records.attrs["ci_kind"]
    if kind == "confidence":
        return (
            "CI: confidence interval, from a recipe that is meant to cover the true value in this "
            "share of repeated samples."
        )
    held = "a new observation" if "predictive" in records.kind + records.of else "the parameter"
    held = (
        f"the mean of {records.attrs['n_new']} new observations"
        if "n_new" in records.attrs
        else held
    )
    return (
        f"{kind.upper()}: {KINDS[kind]}; given {conditions(records)}, {held} lies in it with the "
        "stated probability."
    )


def p_value_meaning(records: Records) -> str:
    if records.kind == "screening":
        return "how often so many positives would arise without the condition"
    sides = _SIDES.get(records.attrs.get("alternative", ""), "")
    return f"{sides} p-value, how often data this extreme would arise if the null were true"


def credible_claim(subject: str, interval: str, prob: float, whole: bool = False) -> str:
    at_least = "at least " * whole
    return f"{subject} lies in {interval} with {at_least}{numbers.level(prob)} probability"


def confidence_claim(recipe: str, interval: str, prob: float) -> str:
    share = f"{'at least' if recipe == 'exact' else 'about'} {numbers.level(prob)}"
    name = "exact" if recipe == "exact" else RECIPES.get(recipe, recipe)
    return (
        f"The {numbers.level(prob)} {name} confidence interval is {interval}: this recipe covers "
        f"the true value in {share} of repeated samples."
    )


def p_value_claim(p: float, null: float, alternative: str) -> str:
    if p != p:
        return ""
    return (
        f"If the true value were {given(null)}, data this extreme would arise in "
        f"{chance(p, percent=True)} of repeated samples ({_SIDES[alternative].split()[0]} "
        f"p {'< 0.001' if p < 0.001 else f'= {p:.3f}'})."
    )


def comparison_claims(records: Records) -> list[str]:
    """For each answer, the sentence that it licenses; then whether they disagree."""
    prob, null = records.levels[0], float(records.values("null")[0])
    subject, kind = literal(records.attrs["parameter"]), records.attrs["ci_kind"]
    rows = np.arange(records.size)
    approaches, bayesian = records.key_texts("approach"), records.values("bayesian")
    sentences, sides = [], {True: [], False: []}  # type: ignore[var-annotated]
    for row, digits in enumerate(records.digits(rows)):
        interval, name = typeset(digits.interval(records.limits()[row].tolist())), approaches[row]
        if bayesian[row]:
            prior = "prior" if name == "Bayesian" else f"the prior “{name}”"
            above = chance(records.values("p_greater")[row], records.values("n_draws")[row])
            sentences.append(
                f"Given the model and {prior}, {credible_claim(subject, interval, prob)} "
                f"({KINDS[kind]}), and exceeds {given(null)} with probability {above}."
            )
            name = "credible interval" + ("" if name == "Bayesian" else f" under “{name}”")
        else:
            p_value = p_value_claim(
                records.values("p_value")[row], null, records.attrs["alternative"]
            )
            sentences.append(f"{confidence_claim(name, interval, prob)} {p_value}".strip())
            name = f"{'exact' if name == 'exact' else RECIPES.get(name, name)} interval"
        sides[bool(records.values("excludes_null")[row])].append(f"the {name}")
    if sides[True] and sides[False]:
        verbs = ["excludes", "does"], ["exclude", "do"]
        sentences.append(
            f"The answers disagree: {joined(sides[True])} {verbs[len(sides[True]) > 1][0]} "
            f"{given(null)}, and {joined(sides[False])} {verbs[len(sides[False]) > 1][1]} not."
        )
    return sentences
