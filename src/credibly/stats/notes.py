"""The short phrases in a summary's `notes`, and what raises each."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ..labelled.inputs import group_of, groups_of
from ..labelled.labels import index_of, texts
from ..labelled.mapper import map_rows
from ..labelled.results import as_text
from ..labelled.select import sample_dims_of
from ..labelled.source import Selection, Source, Treatment

#: Vehtari et al. (2021) recommend using draws only below this R-hat.
R_HAT_LIMIT = 1.01
STABLE_DECISION = 0.9

MEANINGS = {
    "constant": "every draw has the same value",
    "missing draws": "some draws are NaN",
    "not converged": f"R-hat is above {R_HAT_LIMIT}, so the estimates cannot be trusted",
    "few draws": "too few draws to trust the interval",
    "multimodal": "the posterior has more than one mode",
    "point mass": "a single value holds a share of the posterior",
    "wraps": "the interval runs from its first limit through the end of the circle to its second",
    "one-sided prior": "the prior allows only one side of the null, so pd is no evidence",
    "unstable decision": f"a rerun decides otherwise more than {1 - STABLE_DECISION:.0%} of the time",
}
BIT = {note: 1 << place for place, note in enumerate(MEANINGS)}


def note_words(flags: Any) -> Any:
    def phrases(code: int) -> str:
        return ", ".join(note for note, bit in BIT.items() if code & bit)

    return as_text(flags, phrases, len(", ".join(MEANINGS)))


def one_sided_prior(data: Any, selection: Selection, null: np.ndarray, suspect: Any) -> Any:
    """Which `suspect` rows, whose posterior keeps to one side of the null, have a prior that does."""
    eager = isinstance(suspect, np.ndarray)
    if "prior" not in groups_of(data) or (eager and not suspect.any()):
        return False
    prior = group_of(data, "prior")
    sample_dims = sample_dims_of(prior)
    parts = []
    for source in selection:
        twin = None
        if not eager or suspect[source.rows].any():
            twin = _in_prior(source, prior, sample_dims)
        if twin is None:
            parts.append(np.zeros(source.size, bool))
            continue
        copies = source.size // twin.size
        found = map_rows(
            replace(selection, sources=[twin]),
            lambda marginal, null: {"sides": marginal.masses(null, null)},
            {"null": null[source.rows][: twin.size]},
            quiet=True,
        )
        # A handful of prior draws can fall on one side by chance.
        one_sided = (found["sides"][:, 0] == 0) != (found["sides"][:, 2] == 0)
        parts += [one_sided & (found["draws"] >= 50)] * copies
    return np.concatenate(parts) & suspect


def _in_prior(source: Source, prior: Any, sample_dims: tuple[Any, ...]) -> Source | None:
    """The same rows of the same variable in the prior group, if it has them."""
    variable = prior.variables.get(source.name)
    labels = source.dim_labels(pooled=True)
    if variable is None or not sample_dims or set(variable.dims) != {*sample_dims, *labels}:
        return None
    if variable.dtype.kind not in "biuf" or 0 in variable.shape:
        return None
    for dim, wanted in labels.items():
        own = texts(index_of(prior, dim))
        if own != wanted:
            position = {label: i for i, label in enumerate(own)}
            if not set(wanted) <= set(position):
                return None
            variable = variable.isel({dim: [position[label] for label in wanted]})
    twin = copy(source)
    twin.variable, twin.sample_dims, twin.dims = variable, sample_dims, tuple(labels)
    twin.shape = tuple(map(len, labels.values()))
    twin.treatment = Treatment(
        chains=(variable.size // twin.size,),
        circular=source.treatment.circular,
        transform=source.treatment.transform,
        skipna=True,
    )
    return twin
