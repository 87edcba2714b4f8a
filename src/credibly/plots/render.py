"""Turn panels into an ArviZ PlotCollection."""

import math
from collections import Counter
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import xarray as xr
from arviz_base import rcParams
from arviz_plots import PlotCollection

from ..messages import spelt
from .dialects import dialect_of
from .layout import lay_out
from .scene import Key, Panel

Size = tuple[float, float]


def check_panel_count(count: int, remedy: str = "") -> None:
    """Called before anything is computed."""
    remedy = remedy or f"{spelt('var_names')} or {spelt('coords')}"
    most = rcParams["plot.max_subplots"]
    if most is not None and count > most:
        raise ValueError(
            f"This would take {count:,} panels, and ArviZ's limit is {most}. Select fewer with "
            f"{remedy}, or raise arviz_base.rcParams['plot.max_subplots']."
        )


def render(
    panels: Sequence[Panel],
    backend: str | None,
    *,
    keys: Sequence[Key] = (),
    col_wrap: int | None = None,
    figsize: Size | None = None,
) -> PlotCollection:
    """The panels lie along the dim `panel`, and `viz` lists their artists by role."""
    dialect = dialect_of(backend)
    columns = min(_checked_columns(col_wrap, len(panels)), len(panels))
    size = None if figsize is None else (_checked_size(figsize) * dialect.ems_per_inch).tolist()
    sheet = lay_out(panels, columns, keys, size)
    names = _distinct([panel.name for panel in panels])
    collection = PlotCollection.wrap(
        xr.Dataset({"position": ("panel", np.arange(len(panels)))}, {"panel": names}),
        cols=["panel"],
        col_wrap=columns,
        backend=dialect.name,
        figure_kwargs=dialect.figure_options(sheet),
    )
    targets = collection.viz["plot"].values.tolist()
    artists: dict[str, np.ndarray] = {}
    for i, (target, place) in enumerate(zip(targets, sheet.places, strict=True)):
        drawn = [(mark.role, dialect.draw(mark, target)) for mark in place.panel.marks]
        drawn += dialect.frame(place, target).items()
        for role, found in drawn:
            if role not in artists:
                artists[role] = _objects([[] for _ in panels])
            artists[role][i] += found
    figure = dialect.finish(collection.viz["figure"].item(), sheet, targets)
    added = {role: xr.Variable("panel", lists) for role, lists in artists.items()}
    added["figure"] = xr.Variable((), _objects([figure]).reshape(()))
    collection.viz.update(added)
    return collection


def _objects(items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


def _checked_columns(col_wrap: object, count: int) -> int:
    if col_wrap is None:
        return 2 if count == 4 else min(max(3, math.isqrt(count)), 5)
    if not isinstance(col_wrap, Integral) or int(col_wrap) < 1:
        raise ValueError(f"`col_wrap` is the number of columns, such as 3; got {col_wrap!r}.")
    return int(col_wrap)


def _checked_size(figsize: Any) -> np.ndarray:
    size = np.asarray(figsize)
    if size.shape != (2,) or size.dtype.kind not in "iuf" or not ((size > 0) & (size < 600)).all():
        raise ValueError(
            f"{spelt('figsize')} is (width, height) in inches, such as (7, 4); got {figsize!r}."
        )
    return size


def _distinct(names: list[str]) -> list[str]:
    """Labels may repeat, and a panel's name may not."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
