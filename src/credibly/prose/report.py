"""`report`: a results section in words."""

from collections.abc import Mapping
from typing import Any, Unpack

from ..display import markup
from ..display.names import Naming, plain
from ..display.records import Records
from ..display.row import Row
from ..inputs.containers import as_trace
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.types import Data
from ..messages import choice
from ..stats.fits import summarised
from ..wording import read, wording_of
from .methods import Setting, methods_paragraph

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


@takes_options
def report(
    data: Data,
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
    **keywords: Unpack[SummaryOptions],
) -> str:
    """Prose for a paper: a methods paragraph, one for each parameter, and what is not settled.

    Nothing is invented: what neither you nor the trace states appears as "[missing: ...]".

    Parameters
    ----------
    data
        A trace, or anything else that `summary` takes. Or any finished result.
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
    data = as_trace(data)
    records, naming = read(summarised(data, **keywords)), Naming(labels, labeller, math)
    naming.check(records.known_names)
    found = _findings(records, naming)
    if frequentist and records.kind in ("summary", "sensitivity", "interval"):
        found.append(_FOR_FREQUENTISTS)
    if methods and records.kind == "summary":
        setting = Setting(model, prior, observations, math)
        found = [methods_paragraph(data, records, setting, keywords), *found, _limits(records)]
    elif records.warning:
        found.insert(0, records.warning)
    return Report("\n\n".join(map(write, found)) + "\n")


def _findings(records: Records, naming: Naming) -> list[str]:
    wording, rows = wording_of(records), Row.all_of(records, naming)
    shown = wording.shown(records)
    each = [] if wording.alone else [" ".join(wording.sentences(row, shown)) for row in rows]
    return list(filter(None, each + (wording.closing(rows) if wording.closing else [])))


def _limits(records: Records) -> str:
    if records.of.startswith("prior"):
        return "These results describe the prior alone, and say nothing of the data."
    no_rope = "" if "decision" in records else " or, with no ROPE given, large enough to matter"
    return f"{_LIMITS}{no_rope}."
