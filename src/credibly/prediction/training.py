"""Are these the predictions of the training data, which `observed_data` holds?"""

from typing import TypeVar

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from ..inputs import bambi
from ..inputs.containers import group_of
from ..inputs.labels import index_of, texts
from ..inputs.source import Selection

Draws = TypeVar("Draws", xr.Dataset, xr.DataArray)

_REMEDY = "Give their own outcomes with `observed=`"
#: So many draws are replicated, and a sound trace is refused less often than once in 1 / _CHANCE.
_DRAWS, _CHANCE = 400, 1e-6


def check_training(selection: Selection, model: bambi.Model) -> None:
    trace = selection.trace
    stored = group_of(trace, "observed_data")
    for source in (source for source in selection if source.name in stored.variables):
        for dim in set(source.dims) & set(stored.variables[source.name].dims):
            own, theirs = index_of(source.whole, dim), index_of(stored, dim)
            labelled = dim in stored.xindexes and dim in source.whole.xindexes
            if len(own) != len(theirs) or (labelled and not _same_labels(own, theirs)):
                raise ValueError(
                    f"The {len(own)} predictions along {dim!r} do not have the labels of the "
                    f"{len(theirs)} training outcomes, so they are for other data. {_REMEDY}."
                )
    if model is not None:
        bambi.check_fit(model, trace)
    if selection.group != "posterior_predictive":
        return
    if model is None and bambi.made_by_bambi(trace):
        raise ValueError(
            "A Bambi trace does not show whether its predictions are for the training data or for "
            "new data. Pass the Bambi model as `model=`, or the outcomes as `observed=`."
        )
    if model is not None and not _replicates(trace, model):
        raise ValueError(
            f"These are not the model's predictions for its training data. {_REMEDY}, or run "
            'model.predict(trace, kind="response") again.'
        )


def _same_labels(own: pd.Index, theirs: pd.Index) -> bool:
    return own.isin(theirs).all() or set(texts(own)) == set(texts(theirs))


def _replicates(trace: bambi.Trace, model: bambi.Model) -> bool:
    posterior = group_of(trace, "posterior")
    if bambi.predicted_elsewhere(model, posterior):
        return False
    # A later call may have put the training data's means back, and left the outcomes of new data.
    stored = group_of(trace, "posterior_predictive")[bambi.name_of(bambi.response_of(model))]
    again = bambi.replicated(model, _thinned(posterior))
    first, second = (
        own.transpose(*again.dims).values.reshape(own.sizes["chain"] * own.sizes["draw"], -1)
        for own in (_thinned(stored), again)
    )
    chances = stats.mannwhitneyu(first, second, method="asymptotic").pvalue
    return not np.any(chances * len(chances) < _CHANCE)


def _thinned(draws: Draws) -> Draws:
    step = max(draws.sizes["chain"] * draws.sizes["draw"] // _DRAWS, 1)
    return draws.isel(draw=slice(None, None, step))
