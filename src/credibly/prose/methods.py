"""The methods paragraph: what the user and the trace say, and a mark for what neither does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from ..display import numbers
from ..display.names import literal, marked
from ..display.records import Records
from ..inputs.containers import group_of, groups_of
from ..inputs.reserved import NOT_MCMC
from ..stats.notes import R_HAT_LIMIT
from .claims import KINDS, joined, missing
from .model_terms import model_terms

_LIBRARIES = {"pymc": "PyMC", "numpyro": "NumPyro", "cmdstan": "CmdStan", "bambi": "Bambi"}


def _sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?")) else f"{words}."


def _group(data: Any, name: str) -> xr.Dataset | None:
    found = group_of(data, name) if name in groups_of(data) else None
    return found if isinstance(found, xr.Dataset) else None


def _setting(
    data: Any, model: Any, prior: Any, observations: str | None, math: bool
) -> Iterator[str]:
    of_model, of_prior, of_data = data.described() if hasattr(type(data), "described") else [""] * 3
    if isinstance(model, str):
        of_model = marked(model, math)
    elif model is not None:
        of_model, of_prior = model_terms(model)
    if prior is not None:
        of_prior = marked(prior, math)
    yield _sentence(f"Model: {of_model or missing('the model')}")
    yield _sentence(f"Prior: {of_prior or missing('the prior')}")
    observed = _group(data, "observed_data")
    if observations:
        of_data = marked(observations, math)
    elif observed:
        sizes = {literal(name): values.size for name, values in observed.items()}
        of_data = joined(
            [f"{n:,} observation{'s' * (n != 1)} of {name}" for name, n in sizes.items()]
        )
    yield _sentence(f"Data: {of_data or missing('the data')}")


def _software(attrs: Any, key: str) -> str:
    name, version = literal(attrs[key]), attrs.get(f"{key}_version", missing("version"))
    return f"{_LIBRARIES.get(name.lower(), name)} {literal(version)}"


def _run(draws: Any, records: Records) -> str:
    attrs, sizes = (getattr(draws, name, {}) for name in ("attrs", "sizes"))
    software = missing("the sampler")
    if "inference_library" in attrs:
        software = _software(attrs, "inference_library")
    if "modeling_interface" in attrs:
        software += f" through {_software(attrs, 'modeling_interface')}"
    if "inference_method" in attrs:
        software += f" ({literal(attrs['inference_method'])})"
    if "chain" in sizes and "draw" in sizes:
        run = f"{sizes['chain']} chain{'s' * (sizes['chain'] != 1)} of {sizes['draw']:,} draws"
    else:
        counts, weighted = records.values("n_draws"), "weighted" in records.attrs
        run = f"{counts[counts < np.inf].max():,.0f} {'effective ' * weighted}draws"
    if "tuning_steps" in attrs:
        run += f" after {int(attrs['tuning_steps']):,} tuning steps"
    return f"The {records.of} was sampled with {software}: {run}."


def _divergences(data: Any) -> str:
    statistics = _group(data, "sample_stats")
    if statistics is None or "diverging" not in statistics:
        return f"Divergences: {missing('not recorded')}."
    count = int(statistics["diverging"].sum())
    counted = "was 1 divergence" if count == 1 else f"were {count:,} divergences"
    return (
        f"There {counted}, which can bias the estimates." if count else "There were no divergences."
    )


def _convergence(records: Records) -> Iterator[str]:
    r_hat, bulk, tail = (records.values(name) for name in ("r_hat", "ess_bulk", "ess_tail"))
    worst = []
    if not np.isnan(r_hat).all():
        worst.append(f"the largest R-hat is {numbers.fixed(np.nanmax(r_hat), 3)}")
    if not np.isnan(bulk).all():
        worst.append(
            f"the smallest effective sample size is {np.nanmin(bulk):,.0f} in the bulk and "
            f"{np.nanmin(tail):,.0f} in the tails"
        )
    if worst:
        yield f"Among the parameters reported, {joined(worst)}."
    else:
        yield f"R-hat and effective sample size: {missing('not computed')}."
    if (r_hat > R_HAT_LIMIT).any():
        yield f"An R-hat above {R_HAT_LIMIT} means that the chains have not converged."


def methods_paragraph(
    data: Any, records: Records, model: Any, prior: Any, observations: str | None, math: bool
) -> str:
    sentences = list(_setting(data, model, prior, observations, math))
    if np.isinf(records.values("n_draws")).all():
        sentences.append(f"The {records.of} was evaluated without sampling.")
    else:
        draws = _group(data, records.attrs.get("group", "posterior"))
        draws = data if draws is None else draws
        sentences.append(_run(draws, records))
        sentences += ["The draws were weighted."] * ("weighted" in records.attrs)
        if getattr(draws, "attrs", {}).get("inference_method") in NOT_MCMC:
            sentences.append("These draws are not from MCMC, so its diagnostics do not apply.")
        else:
            sentences += [_divergences(data), *_convergence(records)]
    levels = joined([numbers.level(prob) for prob in records.levels])
    sentences.append(
        f"Estimates are {records.of} medians with {levels} {KINDS[records.attrs['ci_kind']]}s "
        f"({records.attrs['ci_kind'].upper()})."
    )
    return " ".join(sentences)
