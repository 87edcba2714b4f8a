"""`report`: a results section in words."""

from collections.abc import Mapping
from typing import Any, Unpack

from ..display import markup
from ..display.names import Naming, plain
from ..display.records import Records
from ..display.row import Row
from ..inputs.bambi import without_fitted_means
from ..inputs.containers import as_trace
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.types import Data, Result
from ..messages import choice
from ..results.account import is_result
from ..stats.fits import summarised
from ..wording import read, wording_of
from . import together
from .checklist import what_is_lacking
from .inline import inline
from .methods import Setting, as_stated, methods_paragraph
from .model_terms import check_model

#: Terms and priors could run into LaTeX's margin. Words this long get looser lines, and breaks.
_LONG_WORD, _LONGEST_WORD = 16, 24


def _latex(text: str) -> str:
    # Between spaces, a tilde means "is distributed as".
    source = markup.latex(markup.breakable(text, _LONGEST_WORD, _LONGEST_WORD))
    return source.replace(r" \textasciitilde{} ", r" $\sim$ ")


def _latex_paragraph(text: str) -> str:
    crowded = any(len(word) >= _LONG_WORD for word in text.split())
    return _latex(text) + r"{\emergencystretch=4em\par}" * crowded


_FORMATS = {
    "text": plain,
    "markdown": markup.markdown,
    "latex": _latex,
}
_FOR_FREQUENTISTS = (
    "These are credible intervals, not confidence intervals: each gives the probability that the "
    "parameter lies in it, given the model, the prior and these data, and promises no coverage in "
    "repeated samples. The probabilities are not p-values, which say how often data this extreme "
    "would arise if the null were true."
)
_FURTHER = {"coverage": "predictive_coverage", "sensitivity": "sensitivity"}
_OTHER_ROPE = (
    "This comparison of priors did not use the ROPE above, so it does not show whether that "
    "decision depends on the prior."
)
_LIMITS = (
    "These results are conditional on the model and prior. They do not settle whether the model "
    "is adequate or an effect is causal"
)


class Report(markup.Printable):
    """Text that a notebook shows as paragraphs, not in quotes."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@takes_options
def report(
    data: Data,
    *,
    format: str = "text",
    style: str = "paragraphs",
    audience: str = "bayesian",
    model: Any = None,
    prior: str | None = None,
    observations: str | None = None,
    rope_justification: str | None = None,
    reproducibility: str | None = None,
    coverage: Result | None = None,
    sensitivity: Result | None = None,
    methods: bool = True,
    checklist: bool = False,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    **keywords: Unpack[SummaryOptions],
) -> str:
    """Prose for a paper: a methods paragraph, one for each parameter, and what is not settled.

    Nothing is invented: what neither you nor the trace states appears as "[missing: ...]".

    Parameters
    ----------
    data
        A trace, or anything else that `summary` takes. Or any finished result.
    format : {"text", "markdown", "latex"}, default "text"
    style : {"paragraphs", "full", "inline"}, default "paragraphs"
        A variable with four or more rows, or under several priors, gets one paragraph; "full" gives
        each row its own. "inline" gives only a line of figures for each row, for your own
        sentences: "OR = 1.72, 95% CrI [1.21, 2.40], pd = 0.994".
    audience : {"bayesian", "frequentist"}, default "bayesian"
        For frequentist readers it adds how these differ from confidence intervals and p-values.
    model : str, or a PyMC or Bambi model, optional
        Your words for the model, or the model itself, from which the priors are read too.
    prior, observations : str, optional
        Your words for the prior, and for the data.
    rope_justification, reproducibility : str, optional
        Your words for where the ROPE's ends come from, and for the seed, code and data.
    coverage, sensitivity : optional
        The results of `predictive_coverage` and of `sensitivity`, which get paragraphs too.
    methods : bool, default True
        False gives only the paragraphs on the parameters.
    checklist : bool, default False
        End with what a full report still lacks, and the call that supplies each part.
    labels, labeller, math
        As in `table`.
    **keywords
        Those of `summary`, such as `rope` and `var_names`, if `data` is not yet a result.

    Examples
    --------
    >>> import numpy as np
    >>> from scipy import stats
    >>> import credibly as cr
    >>> log_odds = stats.norm(0.54, 0.2)
    >>> print(cr.report(log_odds, transform=np.exp, labels={"x": "OR"}, style="inline"))
    OR = 1.72, 95% CrI [1.16, 2.54], pd = 0.997
    """
    write = _FORMATS[choice("format", format, _FORMATS)]
    frequentist = choice("audience", audience, ("bayesian", "frequentist")) == "frequentist"
    style = choice("style", style, ("paragraphs", "full", "inline"))
    data = as_trace(data)
    check_model(model, data)
    if not {"var_names", "group", "coords"} & set(keywords) and (
        names := without_fitted_means(data)
    ):
        keywords["var_names"] = tuple(names)
    records, naming = read(summarised(data, **keywords)), Naming(labels, labeller, math)
    naming.check(records.known_names)
    if style == "inline":
        if checklist or coverage is not None or sensitivity is not None:
            raise ValueError('style="inline" gives figures alone. Leave it out for a whole report.')
        shown = wording_of(records).shown(records)
        return Report("\n".join(write(inline(row, shown)) for row in Row.all_of(records, naming)))
    found = _findings(records, naming, style)
    for name, result in (("coverage", coverage), ("sensitivity", sensitivity)):
        if result is not None:
            further = _further(name, result)
            found += _findings(further, naming, style)
            if name == "sensitivity" and _by_other_rope(records, further):
                found[-1] += f" {_OTHER_ROPE}"
            found += (
                [further.warning] if further.warning != records.warning and further.warning else []
            )
    if frequentist and records.kind in ("summary", "sensitivity", "interval"):
        found.append(_FOR_FREQUENTISTS)
    setting = Setting(model, prior, observations, rope_justification, reproducibility, math)
    if checklist and records.kind != "summary":
        raise ValueError("The checklist is for a whole report: pass the trace, or its summary.")
    opening = ""
    if records.kind == "summary" and (methods or checklist):
        opening = methods_paragraph(data, records, setting, keywords)
    if opening and methods:
        found = [opening, *found, _limits(records)]
    else:
        stated = as_stated(records, setting) if methods else ""
        found = [*filter(None, [stated, records.warning]), *found]
    if checklist:
        parts = {"coverage": coverage, "sensitivity": sensitivity}
        found += what_is_lacking(
            records, setting, opening, {n for n in parts if parts[n] is not None}
        )
    write = _latex_paragraph if write is _latex else write
    return Report("\n\n".join(map(write, found)) + "\n")


def _further(keyword: str, result: Result) -> Records:
    kind = _FURTHER[keyword]
    if not is_result(result) or (records := read(result)).kind != kind:
        raise TypeError(f"`{keyword}` takes the result of `{kind}`.")
    if keyword == "sensitivity" and records.data.sizes.get("prior", 1) < 2:
        raise ValueError("`sensitivity` has only one prior, which shows nothing. Give two or more.")
    return records


def _by_other_rope(records: Records, further: Records) -> bool:
    """Whether the report decides on a parameter by a ROPE that its sensitivity did not use."""
    if "decision" not in records:
        return False
    ours, theirs = (
        {row.text("parameter"): row.rope for row in Row.all_of(own, Naming())}
        for own in (records, further)
    )
    return any(rope and theirs.get(name, rope) != rope for name, rope in ours.items())


def _findings(records: Records, naming: Naming, style: str) -> list[str]:
    wording, rows = wording_of(records), Row.all_of(records, naming)
    shown, found = wording.shown(records), []
    for own, alike in () if wording.alone else together.runs_of(rows):
        if alike and style != "full":
            found.append(together.paragraph(own, shown, naming))
        else:
            found += [" ".join(wording.sentences(row, shown)) for row in own]
    closing = wording.closing(rows) if wording.closing else []
    if records.kind == "sensitivity" and len(found) == 1:
        return [" ".join(found + closing)]
    return list(filter(None, found + closing))


def _limits(records: Records) -> str:
    if records.of.startswith("prior"):
        return "These results describe the prior alone, and say nothing of the data."
    no_rope = "" if "decision" in records else " or, with no ROPE given, large enough to matter"
    return f"{_LIMITS}{no_rope}."
