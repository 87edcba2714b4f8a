"""What a meta-analysis adds to a forest: observed estimates, and the prediction for a new study."""

from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from ..display.names import literal
from ..engine.joint import Joint
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import index_of, matched, texts
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..inputs.types import Data, Result, Transform
from ..messages import listed
from ..prediction.outcomes import covariate
from ..stats.summary import summary
from .entries import Block, Entry, Study
from .estimates import Estimate

#: One number for each study, or their name in the trace.
ByStudy: TypeAlias = str | xr.DataArray | pd.Series | np.ndarray | Sequence[float]
NEW_STUDY = "new study"
#: A new study is drawn so often in all, so that its limits carry next to no further noise.
_NEW_DRAWS = 100_000


def new_study(fit: Data, names: Sequence[str], pooled: Estimate, options: Options) -> Result:
    """The summary of Normal(mean, sd) over the draws of both, on the mean's scale."""
    both = options | Options(var_names=list(names), filter_vars=None)
    transform = select(fit, **both).sources[0].treatment.transform
    joint = Joint(select(fit, **both | Options(transform=None)), rng=0)
    if any(source.dims for source in joint.selection) or len(joint.selection.sources) != 2:
        raise ValueError("`prediction` is (mean, sd): two variables that are single numbers.")
    mean, sd = (joint.values(own).transpose(*joint.sizes).values.ravel() for own in joint.selection)
    if (sd < 0).any():
        raise ValueError(f"`prediction` is (mean, sd), and {names[1]!r} has negative draws.")
    # Each draw gets one normal deviate from each of several slices of equal mass.
    slices = max(_NEW_DRAWS // len(mean), 1)
    shares = (np.arange(slices)[:, None] + np.random.default_rng(0).random(len(mean))) / slices
    weights = joint.weights
    return summary(
        {NEW_STUDY: (mean + sd * ndtri(shares)).ravel()},
        pooled.probs,
        pooled.kind,
        threshold=pooled["threshold"] if pooled.has("threshold") else None,
        null=pooled["null"],
        diagnostics=False,
        weights=None if weights is None else np.tile(weights.values.ravel(), slices),
        skipna=options.get("skipna", False),
        chained=False,
        transform=transform,
    )


def with_studies(
    blocks: list[Block], selection: Selection, observed: ByStudy, se: ByStudy | None, prob: float
) -> list[Block]:
    """Each study goes beside its own parameter; or, in a model that has none, on a line alone."""
    vectors = [source for source in selection if set(source.dims) - {"chain"}]
    observed, se = (_stored(selection, own) for own in (observed, se))
    if isinstance(observed, xr.DataArray) and len(vectors) > 1:
        vectors = [s for s in vectors if set(s.dims) - {"chain"} == set(observed.dims)] or vectors
    if len(vectors) > 1:
        names = listed(source.name for source in vectors)
        raise ValueError(f"`observed` could go with any of {names}. Choose one with `var_names`.")
    source = vectors[0] if vectors else _stand_in(selection, observed)
    estimates, errors = (
        np.full(source.size, np.nan) if own is None else _per_row(selection, source, own, keyword)
        for own, keyword in ((observed, "observed"), (se, "se"))
    )
    if (errors < 0).any():
        raise ValueError("`se` holds standard errors, which cannot be negative.")
    studies = _studies(estimates, errors, prob, source.treatment.transform)
    if not vectors:
        labels = map(literal, texts(index_of(source.dataset, source.dims[0])))
        alone = zip(labels, studies, strict=True)
        return [[Entry(own, "study", None, (own, own), study=s)] for own, s in alone] + blocks
    # A label may repeat, and its rows then come in the same order.
    waiting: dict[str, list[Study | None]] = {}
    for label, study in zip(source.labels(pooled=True), studies, strict=False):
        waiting.setdefault(label, []).append(study)
    for block in blocks:
        if waiting.get(block[0].names[1]):
            block[0].study = waiting[block[0].names[1]].pop(0)
    return blocks


def _stored(selection: Selection, given: ByStudy | None) -> ByStudy | None:
    if isinstance(given, str):
        for group in ("observed_data", "constant_data"):
            if group in groups_of(selection.trace) and given in group_of(selection.trace, group):
                return group_of(selection.trace, group)[given]
    return np.asarray(given) if isinstance(given, list | tuple) else given


def _stand_in(selection: Selection, observed: ByStudy | None) -> Source:
    """A variable with the studies' labels, on the scale of the model's first."""
    if isinstance(observed, str) or np.ndim(observed) != 1:  # type: ignore[arg-type]
        raise ValueError(f"`observed` must be one estimate for each study; got {observed!r}.")
    dim: Hashable = "study"
    if isinstance(observed, xr.DataArray):
        dim, labels = observed.dims[0], index_of(observed, observed.dims[0])
    else:
        labels = pd.Series(observed).index
    dataset = xr.Dataset(coords={dim: labels.to_numpy()})
    return Source(
        "observed", (dim,), (len(labels),), dataset, dataset, selection.sources[0].treatment
    )


def _per_row(selection: Selection, source: Source, given: ByStudy, keyword: str) -> np.ndarray:
    found = covariate(selection.trace, source, given, selection.group, keyword)
    if set(found.dims) != set(source.dims) - {"chain"}:
        raise ValueError(
            f"`{keyword}` has the dims {found.dims}, and {str(source.name)!r} has {source.dims}. "
            "Rename them to match."
        )
    return source.per_row(matched(found, source.dataset, source.whole, f"`{keyword}`"))


def _studies(
    estimates: np.ndarray, errors: np.ndarray, prob: float, transform: Transform | None
) -> list[Study | None]:
    """With the normal confidence interval, estimate ± z · se."""
    half = ndtri((1 + prob) / 2) * errors
    table = np.column_stack([estimates, estimates - half, estimates + half])
    if transform is not None:
        table = np.array(transform(table), float)
        table[:, 1:].sort(axis=1)
    return [None if np.isnan(own[0]) else Study(*own) for own in table.tolist()]
