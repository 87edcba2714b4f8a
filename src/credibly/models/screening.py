"""The base-rate update for a screening test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy import stats

from ..results.account import Account
from .validation import swept

_RESULTS = {"+": True, "-": False, "−": False, "positive": True, "negative": False}


def screening(
    prevalence: Any,
    sensitivity: Any,
    specificity: Any,
    results: str | Sequence[bool | str] = "+",
    population: float = 100_000,
) -> xr.Dataset:
    """The probability of a condition after each of a run of test results.

    Repeated tests are taken to err independently, which flatters a test whose errors have a
    lasting cause.

    Parameters
    ----------
    prevalence, sensitivity, specificity : float, list or DataArray
    results : str or list, default "+"
        The results in order, as "++-" or [True, True, False].
    population : float, default 100,000
        How many people take the first test.

    Returns
    -------
    Dataset
        Along `test`: probability, of the condition after that test; likelihood_ratio, of its
        result; p_value, the chance of as many positives or more without the condition; and the
        expected true_positives, false_positives, false_negatives and true_negatives among those
        whose earlier results were the same.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.screening(0.004, 0.98, 0.95, results="++")["probability"].values.round(3)
    array([0.073, 0.607])
    """
    signs = [results] if isinstance(results, str) and results.lower() in _RESULTS else list(results)
    positives = [
        _RESULTS.get(s.lower()) if isinstance(s, str) else {1: True, 0: False}.get(s) for s in signs
    ]
    if not positives or None in positives:
        raise ValueError(f'`results` is a run such as "++-" or [True, False]; got {results!r}.')
    prevalence, sensitivity, specificity, people = swept(
        prevalence=(prevalence, "probability"),
        sensitivity=(sensitivity, "probability"),
        specificity=(specificity, "probability"),
        population=(population, "positive"),
    )
    test = {"test": np.arange(1, len(positives) + 1)}
    positive = xr.DataArray(np.array(positives, bool), test)
    if_ill = sensitivity.where(positive, 1 - sensitivity)
    if_well = (1 - specificity).where(positive, specificity)
    ill, well = (
        people * share * chance.cumprod("test").shift(test=1, fill_value=1)
        for share, chance in ((prevalence, if_ill), (1 - prevalence, if_well))
    )
    # In logarithms, a long run neither overflows nor vanishes.
    with np.errstate(all="ignore"):
        against = np.log(if_well / if_ill).cumsum("test", skipna=False) + np.log(1 / prevalence - 1)
        probability = 1 / (1 + np.exp(against))
    if np.isnan(probability).any():
        raise ValueError("These results are impossible with and without the condition. Check them.")
    so_far = positive.cumsum("test")
    columns = {
        "probability": probability,
        "likelihood_ratio": if_ill / if_well,
        "p_value": xr.apply_ufunc(stats.binom.sf, so_far - 1, positive["test"], 1 - specificity),
        "true_positives": ill * sensitivity,
        "false_positives": well * (1 - specificity),
        "false_negatives": ill * (1 - sensitivity),
        "true_negatives": well * specificity,
    }
    coords = test | {"result": ("test", np.where(positive, "positive", "negative"))}
    result = xr.Dataset(columns, coords).transpose(..., "test")
    return Account("screening", {"population": population}).on_columns(result)
