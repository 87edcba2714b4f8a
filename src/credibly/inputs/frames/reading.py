"""From a table's columns to the groups of a trace."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from ...messages import listed, spelt, unknown, warn
from ..arrays import labelled_arrays
from ..reserved import FRAME_LABEL, FRAME_ROW
from ..runs import Reading, as_tree, check_keywords, prepared
from .columns import Table, as_pandas, flattened, index_labels, is_numeric, is_table
from .columns import rows_of as columns_as_rows
from .conventions import Roles, candidates, find_roles, remedy
from .draws import Draws, find_draws
from .groups import as_groups
from .long import cells_of, find_dims, labels_in, long_parameters
from .samplers import is_stan_stat, refuse_diagnostic_file, warmup_rows
from .variables import Parameter, gathered


def from_table(
    table: Table, *, dim: str | Sequence[str] | None = None, **reading: Unpack[Reading]
) -> xr.DataTree:
    """Turn a table of draws, wide or long, into a trace.

    Every call does this to a frame by itself. Call it to drop a burn-in, to name groups, or to
    settle what a column means. A column is bookkeeping only where its values or its neighbours
    show it: `chain` holds labels, `draw` counts, and `weight` stands beside `minuslogpost`.
    Columns such as `b[1]` and `b[2]` become one variable. The manual has all the conventions.

    Parameters
    ----------
    table : DataFrame or dict of arrays
        From pandas, polars or Arrow; or arrays, as NumPyro's `get_samples()` gives them.
    dim : str or list of str, optional
        The leading axes of arrays that have several: "draw", or ("chain", "draw").
    burn_in : int or float, default 0
        The steps to drop from the start of each chain: a count, or a share under 1.
        A row with a repeat count stands for that many steps.
    weights, log_weights : str, optional
        The column with each draw's weight or repeat count, or with the weight's logarithm.
    chain, draw : str or False, optional
        The column that names the chains, and the one that counts the draws. False says that
        there is none, so that a column of that name is a parameter.
    dims : str or list of str, optional
        The columns that label the parameters of a long table. `[]` says that it is wide.
    log_likelihood, log_prior, posterior_predictive, predictions, prior : str, list or dict
        Variables to move to that group, such as `log_likelihood="log_lik"`. A dict renames
        them as well: `{"y": "y_rep"}`.
    observed_data : dict of arrays, optional
        The fitted outcomes of each variable in `posterior_predictive`, in the model's order.

    Returns
    -------
    DataTree
        With `posterior`, and `sample_stats` if the table has a sampler's columns.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"chain": [1, 1, 2, 2], "b[1]": [1, 2, 3, 4], "b[2]": [5, 6, 7, 8]})
    >>> import credibly as cr
    >>> cr.from_table(table, burn_in=1).posterior["b"].values.tolist()
    [[[2, 6]], [[4, 8]]]
    """
    check_keywords("from_table", reading)
    if isinstance(table, Mapping):
        if dim is not None or any(np.ndim(values) != 1 for values in table.values()):
            return as_tree(prepared({"posterior": labelled_arrays(table, dim)}, reading))
        table = pd.DataFrame({name: _column(values) for name, values in table.items()})
    if not is_table(table):
        raise TypeError(
            f"`from_table` takes a DataFrame or a dict of arrays, got {type(table)}. Open a file "
            "with `load`."
        )
    return as_tree(table_groups(table, reading)).copy(deep=True)


def _column(values: Any) -> Any:
    return values if isinstance(values, pd.Series | np.ndarray) else np.asarray(values)


def table_groups(
    table: Table, reading: Reading, files: np.ndarray | None = None
) -> dict[str, xr.Dataset]:
    """The groups of a table. `files` numbers the file that each row came from, if any."""
    given = as_pandas(table)
    frame, levels = flattened(given)
    refuse_diagnostic_file(frame.columns.tolist(), "This table")
    frame, index = _without_empty_rows(frame, given.index)
    if not len(frame):
        raise ValueError("The table has no draws: it has no rows. Check how it was filtered.")
    weights = reading.get("weights") or reading.get("log_weights")
    roles = find_roles(frame, levels, reading.get("chain"), reading.get("draw"), weights)
    if files is not None:
        frame = _with_chains_of_files(frame, files[frame.index], roles)
    parameters, draws = _parameters(frame, levels, roles, reading.get("dims"))
    along = {FRAME_ROW: draws.first_row}
    if len(draws) < len(frame):
        along[FRAME_ROW] = np.argsort(np.argsort(draws.first_row))
    elif (labels := index_labels(index)) is not None:
        along[FRAME_LABEL] = labels[draws.first_row]
    groups = as_groups(parameters, draws, along, roles.weights)
    if weights is None and roles.weights is not None:
        reading = reading.copy()
        reading["log_weights" if roles.log_weights else "weights"] = roles.weights
    groups = prepared(groups, reading)
    _warn_of_warmup(groups)
    return groups


def _without_empty_rows(frame: pd.DataFrame, index: pd.Index) -> tuple[pd.DataFrame, pd.Index]:
    """A row that lacks even its chain or counter is a spreadsheet's padding, and no draw."""
    found = candidates(frame.columns.tolist())
    for name in (found["chain"] + found["counter"] + found["weak counter"])[:1]:
        if frame[name].hasnans:
            filled = frame.notna().any(axis=1).to_numpy()
            return frame[filled], index[filled]
    return frame, index


def _with_chains_of_files(frame: pd.DataFrame, files: np.ndarray, roles: Roles) -> pd.DataFrame:
    """Each file has chains of its own, even if it numbers them as another file does."""
    if roles.chain is not None:
        chains = frame.groupby([files, frame[roles.chain]], observed=True).ngroup().to_numpy()
        if chains.max() + 1 == frame[roles.chain].nunique():
            return frame
        roles.ignored.append(roles.chain)
        files = chains
    elif "chain" in frame.columns and not files.any():
        return frame
    roles.chain = "the file's chain"
    return pd.concat([frame, pd.Series(files, frame.index, name=roles.chain)], axis=1)


def _parameters(
    frame: pd.DataFrame, levels: list[str], roles: Roles, stated: str | Sequence[str] | None
) -> tuple[list[Parameter], Draws]:
    taken = roles.bookkeeping
    names = [name for name in frame.columns.tolist() if name not in taken]
    dims = None
    if stated is not None:
        stated = [stated] if isinstance(stated, str) else list(stated)
        for name in stated:
            if name not in frame.columns:
                raise unknown(f"column in {spelt('dims')}:", name, names)
        if not stated:
            roles.variable = roles.value = None
    elif roles.counter is None:
        stated = _labels_without_counter(frame, names, levels, roles)
    if stated is not None:
        chosen = {roles.variable, *stated}
        dims = {name: labels_in(frame[name]) for name in frame.columns if name in chosen}
    cells = cells_of(list(dims.values()), len(frame))[0] if dims else None
    draws = find_draws(frame, roles, cells)
    if len(draws) == len(frame) and not dims and roles.variable is None:
        names = [name for name in names if name not in levels or name == roles.weights]
        blocks = columns_as_rows(frame, names)
        if (np.diff(draws.first_row) != 1).any():
            blocks = [(own, values[:, draws.first_row]) for own, values in blocks]
        return gathered(blocks, names, any(map(is_stan_stat, names))), draws
    if dims is None:
        others = [
            name for name in names if name not in (roles.variable, roles.value, roles.weights)
        ]
        dims = find_dims(frame, others, levels, roles, draws)
    names = [name for name in names if name not in dims and name not in levels]
    if ".row" in names or ".row" in dims:  # tidybayes' predictions, beside the data of each row.
        names = [name for name in names if name.startswith(".") and name != ".row"]
    frame = frame.assign(
        **{n: _as_numbers(frame[n]) for n in names if frame[n].dtype == "category"}
    )
    # Text beside the labels describes them.
    names = [name for name in names if name == roles.value or is_numeric(frame[name].dtype)]
    arrays, blocks, order = long_parameters(frame, names, dims, roles, draws)
    scalars = [name for own, _ in blocks for name in own]
    parameters = arrays + gathered(blocks, scalars, any(map(is_stan_stat, scalars)))
    place = {name: i for i, name in enumerate(order)}
    for name, i in list(place.items()):
        place.setdefault(name.partition("[")[0], i)
    return sorted(parameters, key=lambda q: place.get(q.name, len(order))), draws


def _as_numbers(column: pd.Series) -> pd.Series:
    """A file's column is read as text if it may hold labels. This one does not."""
    if pd.to_numeric(column.cat.categories, errors="coerce").hasnans:
        return column
    return column.astype(float)


def _labels_without_counter(
    frame: pd.DataFrame, names: list[str], levels: list[str], roles: Roles
) -> list[str]:
    """Nothing repeats without a counter, so only the names can show a long form."""
    rest = [name for name in names if name not in (roles.variable, roles.value, roles.weights)]
    if roles.variable is not None:
        # Any other column might label the rows, or hold draws of its own.
        if doubtful := [name for name in rest if is_numeric(frame[name].dtype)]:
            raise ValueError(
                f"No column counts the draws, so it is unclear what {listed(doubtful)} holds. "
                f"Name the counter with {spelt('draw')}, or the columns that label the "
                f"parameters with {remedy('dims')}."
            )
        return rest
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    texts = [name for name in rest if name in levels or not is_numeric(dtypes[name])]
    for name in texts if len(rest) - len(texts) == 1 else ():
        if 1 < frame[name].nunique() <= len(frame) / 2:
            raise ValueError(
                f"The column {name!r} repeats its labels, and no column counts the draws. If "
                f"each label is a parameter, give {remedy('dims', name)}; "
                "if the rows are all draws of one parameter, leave that column out."
            )
    return []


def _warn_of_warmup(groups: dict[str, xr.Dataset]) -> None:
    step_size = groups.get("sample_stats", xr.Dataset()).get("step_size")
    if step_size is None:
        return
    chains = step_size.values.reshape(-1, step_size.shape[-1])
    if rows := max(map(warmup_rows, chains)):
        warn(
            f"The step size changes over the first {rows} draws of a chain, so they are Stan's "
            f"warm-up. Drop them with {remedy('burn_in')}, or load Stan's own files."
        )
