"""Turn panels into an ArviZ PlotCollection."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import xarray as xr
from arviz_base import rcParams
from arviz_plots import PlotCollection

from ..messages import spelt
from .dialects import dialect_of
from .dialects.base import Artists, Dialect
from .layout import Place, Sheet, lay_out
from .scene import Key, Panel
from .visuals import Visuals, restyled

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
    visuals: Visuals | None = None,
    roles: Iterable[str] = (),
) -> PlotCollection:
    """A figure whose panels are no facets of the draws, such as a forest and its columns of text.

    The panels lie along the dim `panel`, and `viz` lists their artists by role. `roles` are those
    that `visuals` may name though they are not drawn this time.
    """
    panels, keys, styles = restyled(panels, keys, visuals, roles)
    dialect = dialect_of(backend, styles)
    sheet = sheet_for(dialect, panels, keys, col_wrap, figsize)
    figure, targets = frames(dialect, sheet)
    drawn = [paint(dialect, *pair) for pair in zip(sheet.places, targets, strict=True)]
    rows, columns = np.divmod(np.arange(len(panels)), sheet.columns)
    along = {
        role: objects([own.get(role, []) for own in drawn])
        for role in dict.fromkeys(role for own in drawn for role in own)
    }
    along |= {"plot": objects(targets), "row_index": rows, "col_index": columns}
    names = distinct([panel.name for panel in panels])
    viz = xr.Dataset({role: ("panel", own) for role, own in along.items()}, {"panel": names})
    viz["figure"] = (), objects([dialect.finish(figure, sheet, targets)]).reshape(())
    data = xr.Dataset({"position": ("panel", np.arange(len(panels)))}, {"panel": names})
    return PlotCollection(data, xr.DataTree(viz), backend=dialect.name)


def sheet_for(
    dialect: Dialect,
    panels: Sequence[Panel],
    keys: Sequence[Key],
    col_wrap: int | None,
    figsize: Size | None,
) -> Sheet:
    columns = min(_checked_columns(col_wrap, len(panels)), len(panels))
    size = None if figsize is None else (checked_size(figsize) * dialect.ems_per_inch).tolist()
    return lay_out(panels, columns, keys, size)


def frames(dialect: Dialect, sheet: Sheet, **figure_kwargs: object) -> tuple[Any, list[Any]]:
    """The backend's figure, and its target for each panel."""
    count, options = len(sheet.places), dialect.figure_options(sheet) | figure_kwargs
    figure, grid = dialect.backend.create_plotting_grid(
        count, math.ceil(count / sheet.columns), sheet.columns, squeeze=False, **options
    )
    return figure.item() if isinstance(figure, np.ndarray) else figure, list(grid.flat)[:count]


def paint(dialect: Dialect, place: Place, target: Any) -> Artists:
    drawn: Artists = {}
    found = [(mark.role, dialect.draw(mark, target)) for mark in place.panel.marks]
    for role, artists in [*found, *dialect.frame(place, target).items()]:
        drawn.setdefault(role, []).extend(artists)
    return drawn


def objects(items: Sequence[object]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


def _checked_columns(col_wrap: object, count: int) -> int:
    if col_wrap is None:
        return 2 if count == 4 else min(max(3, math.isqrt(count)), 5)
    if not isinstance(col_wrap, Integral) or int(col_wrap) < 1:
        raise ValueError(f"`col_wrap` is the number of columns, such as 3; got {col_wrap!r}.")
    return int(col_wrap)


def checked_size(figsize: Any) -> np.ndarray:
    size = np.asarray(figsize)
    if size.shape != (2,) or size.dtype.kind not in "iuf" or not ((size > 0) & (size < 600)).all():
        raise ValueError(
            f"{spelt('figsize')} is (width, height) in inches, such as (7, 4); got {figsize!r}."
        )
    return size


def distinct(names: Sequence[str]) -> list[str]:
    """Labels may repeat, and a panel's name may not."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found
