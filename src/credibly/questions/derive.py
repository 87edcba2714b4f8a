"""Draws of expressions in the parameters."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np
import xarray as xr

from ..inputs.options import Options, takes_options
from ..inputs.quantity import Quantity
from ..inputs.select import select
from ..inputs.types import Data, Result, Seed
from .evaluation import Evaluator, Expressions, parsed
from .meaning import quantity_of
from .reach import reach_of


@takes_options
def derive(
    data: Data, expressions: Expressions, rng: Seed = 0, **options: Unpack[Options]
) -> Result:
    """Draws of each expression, computed draw by draw and ready for any other call.

    An expression is parsed, and never run as Python. It may hold:

    - variables, and rows by label: ``effect[Boston]``, ``b[Boston, 2024-10-07]``, ``b[Boston]``,
      ``b[:, 2024-10-07]``. A name in backticks may hold anything. Dims broadcast by name;
    - ``+ - * / **``, comparisons such as ``a > b > 0``, and ``and``, ``or``, ``not``;
    - exp, log, sqrt, abs, logit, invlogit, probit, invprobit, log2, log10, log1p, expm1, sin, cos,
      tan, tanh, sign, floor, ceil and round;
    - mean, median, sum, min, max, sd, any and all: over a variable's labels, as in ``max(effect)``
      or ``mean(b, over=site)``, or across arguments, as in ``max(a, b)``.

    A difference has the null 0, and ``exp`` of one has the null 1. So has the ratio of two rows of
    one variable. Where no value plainly means no effect, as for ``a / b`` or ``abs(a)``, there is
    no pd until you give `null=`. A comparison is 1 or 0, and tables show its probability.

    Parameters
    ----------
    data
        A trace, Dataset, DataFrame, conjugate model, or dict of draws or of distributions.
    expressions : str, list of str or dict
        A dict names the results. Otherwise each is named by its text, with ÷ for /.
    rng : int or Generator, default 0
        Distributions are taken to be independent, and sampled with this seed.

    Returns
    -------
    Dataset, or a DataArray for a single text
        The draws keep their weights and their divergences.

    Examples
    --------
    >>> import credibly as cr
    >>> found = cr.derive({"a": [1, 5, 3], "b": [2, 4, 3]}, {"gap": "a - b", "wins": "a > b"})
    >>> found["gap"].values.tolist(), found["wins"].values.tolist()
    ([-1.0, 1.0, 0.0], [0.0, 1.0, 0.0])
    """
    selection, trees = parsed(select(data, quiet=True, **options), expressions)
    evaluator = Evaluator(selection, rng)
    variables: dict[Hashable, xr.Variable] = {}
    quantities: dict[Hashable, Quantity] = {}
    datasets = {id(source.dataset): source.dataset for source in selection}.values()
    taken = {name for dataset in datasets for name in (*dataset.dims, *dataset.coords)}
    for name, (text, tree) in trees.items():
        if name in taken or name in evaluator.joint.sizes:
            raise ValueError(f"{name!r} is a dim or coord of the data. Choose another name.")
        # netCDF allows no slash in a name.
        name = name if isinstance(expressions, Mapping) else name.replace("/", "÷")
        own, (low, high) = quantity_of(tree, evaluator.sources), reach_of(tree, evaluator.sources)
        quantities[name] = own if low < own.null < high else replace(own, null=np.nan)
        variables[name] = evaluator.draws(tree, text, lazy=True)
    result = evaluator.joint.labelled(variables, quantities)
    return result[next(iter(variables))] if isinstance(expressions, str) else result
