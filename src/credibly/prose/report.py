"""`report`: a results section in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..display import markup
from ..display.names import check_labels, literal, plain, row_names
from ..display.records import Records
from ..messages import choice
from ..stats.fits import summarised
from .claims import comparison_claims, joined
from .findings import WRITERS, paragraphs
from .methods import methods_paragraph

_FORMATS = {
    "text": plain,
    "markdown": markup.markdown,
    # Between spaces, a tilde means "is distributed as".
    "latex": lambda text: markup.latex(text).replace(r" \textasciitilde{} ", r" $\sim$ "),
}
_FOR_FREQUENTISTS = (
    "These are credible intervals, not confidence intervals: each gives the probability that the "
    "parameter lies in it, given the model, the prior and these data, and promises no coverage in "
    "repeated samples. The probabilities are not p-values, which say how often data this extreme "
    "would arise if the null were true."
)
_LIMITS = (
    "These results are conditional on the model and prior. They do not settle whether the model "
    "is adequate or an effect is causal"
)


class Report(str):
    """Text that a notebook shows as paragraphs, not in quotes."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def report(
    data: Any,
    *,
    format: str = "text",
    audience: str = "bayesian",
    model: Any = None,
    prior: str | None = None,
    observations: str | None = None,
    methods: bool = True,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    **keywords: Any,
) -> str:
    """Prose for a paper: a methods paragraph, one for each parameter, and what is not settled.

    Nothing is invented: what neither you nor the trace states appears as "[missing: ...]".

    Parameters
    ----------
    data
        A trace, or anything else that `summary` takes. Or a finished result: a summary, an
        interval, a prediction, a coverage, a sensitivity, a Bayes factor, a comparison.
    format : {"text", "markdown", "latex"}, default "text"
    audience : {"bayesian", "frequentist"}, default "bayesian"
        For frequentist readers it adds how these differ from confidence intervals and p-values.
    model : str, or a PyMC or Bambi model, optional
        Your words for the model, or the model itself, from which the priors are read too.
    prior, observations : str, optional
        Your words for the prior, and for the data.
    methods : bool, default True
        False gives only the paragraphs on the parameters.
    labels, labeller, math
        As in `table`.
    **keywords
        Those of `summary`, such as `rope` and `var_names`, if `data` is not yet a result.
    """
    write = _FORMATS[choice("format", format, _FORMATS)]
    frequentist = choice("audience", audience, ("bayesian", "frequentist")) == "frequentist"
    records = Records(summarised(data, **keywords))
    if records.kind == "comparison":
        found = comparison_claims(records)
    elif records.kind in WRITERS:
        found = list(paragraphs(records, _names(records, labels, labeller, math)))
    else:
        raise TypeError(
            f"There are no sentences for the result of `{records.kind}`: use `table`, or pass the "
            "draws or their summary."
        )
    if records.kind == "sensitivity":
        found.append(_sensitivity(records, _parameters(records, labels, labeller, math)))
    if frequentist and records.kind in ("summary", "sensitivity", "interval"):
        found.append(_FOR_FREQUENTISTS)
    if methods and records.kind == "summary":
        no_rope = "" if "decision" in records else " or, with no ROPE given, large enough to matter"
        opening = methods_paragraph(data, records, model, prior, observations, math)
        found = [opening, *found, f"{_LIMITS}{no_rope}."]
    return Report("\n\n".join(map(write, found)) + "\n")


def _parameters(records: Records, labels: Any, labeller: Any, math: bool) -> list[str]:
    check_labels(labels, records.data)
    return records.spread(row_names(records.data, labels, labeller, math))


def _names(records: Records, labels: Any, labeller: Any, math: bool) -> list[str]:
    """Such as "mu", "mu (chain 2)" or "trials 100"."""
    keys = [dim for dim in records.keys if dim not in ("parameter", "recipe", "ci_prob")]
    columns = [
        [f"{literal(dim)}{':' * (dim == 'prior')} {text}" for text in records.key_texts(dim)]
        for dim in keys
    ]
    details = [", ".join(parts) for parts in zip(*columns, strict=True)] or [""] * records.size
    if "parameter" not in records.keys:
        return details
    names = _parameters(records, labels, labeller, math)
    return [f"{name} ({own})" if own else name for name, own in zip(names, details, strict=True)]


def _sensitivity(records: Records, names: list[str]) -> str:
    levels = range(len(records.levels))
    changes = np.any([records.values("decision_changes", at) for at in levels], axis=0)
    changed = list(dict.fromkeys(name for name, own in zip(names, changes, strict=True) if own))
    if changed:
        return f"The conclusion depends on the prior for {joined(changed)}."
    judged = " that could be judged" * bool(np.isnan(records.values("median")).any())
    return f"No conclusion differs between the priors{judged}."
