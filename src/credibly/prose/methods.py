"""The methods paragraph: what the user and the account say, and a mark for what neither does."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..display import numbers
from ..display.names import literal, marked
from ..display.records import Records
from ..display.words import counted, joined, missing
from ..inputs import bambi
from ..inputs.run import APPROXIMATIONS, EXACT, Run
from ..marginals.kinds import KINDS
from ..results.account import is_result
from ..results.notes import R_HAT_LIMIT
from ..stats.whole_fit import worst_of_fit
from .model_terms import model_terms

_LIBRARIES = {"pymc": "PyMC", "numpyro": "NumPyro", "cmdstan": "CmdStan", "bambi": "Bambi"}
_LIBRARIES |= {
    "cmdstanpy": "CmdStanPy",
    "pystan": "PyStan",
    "rstan": "RStan",
    "blackjax": "BlackJAX",
}


class Setting(NamedTuple):
    """The user's own words, or model."""

    model: Any
    prior: str | None
    observations: str | None
    rope_justification: str | None
    reproducibility: str | None
    math: bool


def _sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?")) else f"{words}."


def as_stated(records: Records, given: Setting) -> str:
    """Only what the user says, for a result that has no methods paragraph."""
    told = (given.model, given.model if given.prior is None else given.prior, given.observations)
    sentences = zip(_setting(None, records, given, None), told, strict=False)
    said = [own for own, words in sentences if words is not None and not own.endswith("prior].")]
    return " ".join([*said, *_further_words(given)])


def _further_words(given: Setting) -> Iterator[str]:
    topics = {"ROPE": given.rope_justification, "Reproducibility": given.reproducibility}
    for topic, words in topics.items():
        if words:
            yield _sentence(f"{topic}: {marked(words, given.math)}")


def _setting(data: Any, records: Records, given: Setting, coords: Any) -> Iterator[str]:
    of_model = of_prior = of_data = ""
    if hasattr(type(data), "described"):
        of_model, of_prior, of_data = map(literal, data.described(coords))
    if isinstance(given.model, str):
        of_model = marked(given.model, given.math)
    elif given.model is not None:
        of_model, of_prior = model_terms(given.model)
    if given.prior is not None:
        of_prior = marked(given.prior, given.math)
    yield _sentence(f"Model: {of_model or missing('the model')}")
    yield _sentence(f"Prior: {of_prior or missing('the prior')}")
    run = records.account.run
    if given.observations:
        of_data = marked(given.observations, given.math)
    elif run and run.observed:
        sizes = zip(run.observed[::2], run.observed[1::2], strict=True)
        of_data = joined([f"{counted(n, 'observation')} of {literal(name)}" for name, n in sizes])
    elif bambi.is_bambi_model(given.model):  # Draws derived from a fit come without its data.
        response = bambi.response_of(given.model)
        of_data = f"{counted(len(response.data), 'observation')} of {literal(response.name)}"
    if not records.of.startswith("prior"):
        yield _sentence(f"Data: {of_data or missing('the data')}")


def _software(name: str, version: str) -> str:
    return f"{_LIBRARIES.get(name.lower(), literal(name))} {literal(version) or missing('version')}"


def _size(draws: int, chains: int | None, run: Run) -> str:
    chained, uneven = run.chained, bool(run.lengths)
    if not chains or not chained:
        return counted(draws, "draw")
    if uneven or draws % chains:
        return f"{counted(draws, 'draw')} in {counted(chains, 'chain')}"
    return f"{counted(chains, 'chain')} of {counted(draws // chains, 'draw')}"


def _sampling(run: Run, of: str) -> Iterator[str]:
    if run.algorithms == (EXACT,):
        yield f"The {of} is exact, and was represented by {run.draws:,} independent draws."
        return
    software = _software(run.library, run.version) if run.library else missing("the sampler")
    if run.interface:
        software += f" through {_software(run.interface, run.interface_version)}"
    if run.algorithms:
        software += f", by {literal(joined(run.algorithms))}"
    elif not run.chained and not of.startswith("prior"):
        software += f", by {missing('the algorithm')}"
    used = _size(run.draws, run.chains, run)
    cuts = [f"draws {run.span[0]:,} to {run.span[1]:,}"] if run.span else []
    cuts += [f"thinned to one in {run.thinning:,}"] if run.thinning > 1 else []
    tuning = f" after {counted(run.tuning, 'tuning step')}" if run.tuning else ""
    if run.stored_draws and not run.cut_before:
        made = f": {_size(run.stored_draws, run.stored_chains, run)}{tuning}"
    elif cuts or run.stored_draws:  # How many there were at first is not known.
        made = f",{tuning}" if tuning else ""
    else:
        made = f": {used}{tuning}"
    yield f"The {of} was sampled with {software}{made}."
    if any(run.burn_in):
        steps = joined([f"{n:,}" for n in dict.fromkeys(run.burn_in)])
        yield f"A burn-in of {steps} steps was dropped from each chain."
    if run.stored_draws or cuts:
        yield f"The results use {', '.join([used, *cuts])}."
    if run.lengths:
        yield (
            f"The chains have {run.lengths[0]:,} to {run.lengths[1]:,} draws, and the effective "
            "sample sizes are those of all chains cut to the shortest."
        )
    if run.weighted:
        yield "The draws were weighted."


def _health(run: Run) -> Iterator[str]:
    if run.divergences:
        yield (
            f"There {'was' if run.divergences == 1 else 'were'} {run.troubles[0]}, which can bias "
            "the estimates."
        )
    elif run.divergences == 0:
        yield "There were no divergences."
    elif run.can_diverge:
        yield f"Divergences: {missing('not recorded')}."
    if run.at_max_depth:
        yield (
            f"The sampler hit its maximum tree depth in {run.at_max_depth:,} of {run.draws:,} "
            "draws."
        )


def _worst(r_hat: np.ndarray, bulk: np.ndarray, tail: np.ndarray) -> str:
    worst = []
    if not np.isnan(r_hat).all():
        worst.append(f"the largest R-hat is {numbers.past(np.nanmax(r_hat), R_HAT_LIMIT, 3)}")
    if not np.isnan(bulk).all() and not np.isnan(tail).all():
        worst.append(
            f"the smallest effective sample size is {np.nanmin(bulk):,.0f} in the bulk and "
            f"{np.nanmin(tail):,.0f} in the tails"
        )
    return joined(worst)


def _convergence(data: Any, records: Records, keywords: Mapping[str, Any]) -> Iterator[str]:
    r_hat, bulk, tail = (records.values(name) for name in ("r_hat", "ess_bulk", "ess_tail"))
    apart = "chain" in records.keys
    alone, together = ", each chain on its own" * apart, ", with the chains together" * apart
    if worst := _worst(r_hat, bulk, tail):
        yield f"Among the parameters reported{alone}, {worst}."
    else:
        yield f"R-hat and effective sample size: {missing('not computed')}."
    failed = bool((r_hat > R_HAT_LIMIT).any())
    whole = None if is_result(data) else worst_of_fit(data, keywords)
    if whole and (worst := _worst(*whole.diagnostics)):
        among = f"Among all {whole.size:,} parameters of" if whole.size > 1 else "For"
        yield f"{among} the fit{together}, {worst}."
        if whole.unconverged:
            yield f"The largest is that of {literal(whole.unconverged)}."
            failed = True
    if failed:
        yield f"An R-hat above {R_HAT_LIMIT} means that the chains have not converged."


def methods_paragraph(
    data: Any, records: Records, setting: Setting, keywords: Mapping[str, Any]
) -> str:
    sentences = list(_setting(data, records, setting, keywords.get("coords")))
    run = records.account.run
    # A result of format 1 has no run, whether it was sampled or not.
    if np.isinf(records.values("n_draws")).all() or (run is None and records.account.columns):
        sentences.append(f"The {records.of} was evaluated without sampling.")
    elif run is None:
        sentences += [
            f"Sampling: {missing('not recorded')}.",
            *_convergence(data, records, keywords),
        ]
    else:
        sentences += _sampling(run, records.of)
        if run.chained:
            sentences += [*_health(run), *_convergence(data, records, keywords)]
        elif run.algorithms and not set(run.algorithms) & {EXACT, *APPROXIMATIONS.values()}:
            sentences += [
                *_health(run),
                "The order of the draws was ignored, so they have no R-hat.",
            ]
        elif run.algorithms != (EXACT,):
            known = run.algorithms or records.of.startswith("prior")
            origin = (
                "These draws are not from MCMC"
                if known
                else "Nothing shows these draws to be from MCMC"
            )
            sentences.append(f"{origin}, so its diagnostics do not apply.")
    if "chain" in records.keys:
        sentences.append("Each chain is summarised on its own.")
    if "median" in records and "ci_lower" in records:
        levels, kind = (
            joined([numbers.level(prob) for prob in records.levels]),
            KINDS[records.details["ci_kind"]],
        )
        sentences.append(
            f"Estimates are {records.of} medians with {levels} {kind.name}s ({kind.short})."
        )
    return " ".join([*sentences, *_further_words(setting)])
