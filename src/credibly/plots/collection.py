"""Draw panels that are facets of the draws, in a PlotCollection of our own or of the caller's."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection

from ..inputs.options import Options
from ..inputs.types import Names
from .dialects import dialect_of
from .dialects.base import Artists, Dialect
from .guest import as_guests, replayable, targets_in
from .layout import lettered
from .render import Size, checked_size, frames, objects, paint, sheet_for
from .scene import MAIN, MUTED, Facet, Key, Panel
from .visuals import Visuals, restyled

#: The dim along which a role's artists lie, where a panel has several.
ARTIST = "artist"
_DOTS_PER_INCH = 100


class FacetOptions(Options, total=False):
    """With the keywords that ArviZ's plots take, and that `combine_plots` passes on."""

    sample_dims: Names | None
    aes: Mapping[str, Sequence[str]] | None
    color: Sequence[str] | None
    figure_kwargs: Mapping[str, Any] | None
    rows: Sequence[str] | None
    cols: Sequence[str] | None


@dataclass
class Groups:
    """Within a panel, the marks of each group have a colour. `name` is a dim or a coord."""

    name: str
    labels: np.ndarray
    colors: Sequence[str]


@dataclass
class Canvas:
    """Where and how a caller wants a figure drawn."""

    host: PlotCollection | None
    visuals: Visuals | None
    backend: str | None
    col_wrap: int | None
    figsize: Size | None
    arviz: dict[str, Any] = field(default_factory=dict)

    def takes(self, options: FacetOptions) -> Options:
        """Keep ArviZ's keywords, and return those that select the draws."""
        given: dict[str, Any] = dict(options)
        rest = {name: given.pop(name) for name in Options.__annotations__ if name in options}
        self.arviz = {name: value for name, value in given.items() if value is not None}
        if (sample_dims := self.arviz.pop("sample_dims", None)) is not None:
            rest["dim"] = rest.get("dim") or sample_dims
        if self.backend != "none" and {"rows", "cols"} & set(self.arviz):
            raise TypeError(
                "For a grid of your own, make it with PlotCollection.grid(draws, rows=, cols=), "
                "and give that as `plot_collection`."
            )
        if self.host is not None:
            self._check_host()
        return cast(Options, rest)

    def _check_host(self) -> None:
        if not isinstance(self.host, PlotCollection):
            raise TypeError(
                f"`plot_collection` is an arviz_plots.PlotCollection; got {type(self.host)}."
            )
        if self.backend not in (None, self.host.backend):
            raise ValueError(
                f"`plot_collection` is drawn by {self.host.backend}, not by {self.backend}. "
                "Leave `backend` out."
            )
        sizes = {"col_wrap": self.col_wrap, "figsize": self.figsize}
        if spare := [*self.arviz, *(name for name in sizes if sizes[name] is not None)]:
            raise TypeError(f"`plot_collection` is laid out already, so leave `{spare[0]}` out.")

    def draw(
        self,
        data: xr.Dataset,
        panels: Sequence[Panel],
        roles: Iterable[str],
        keys: Sequence[Key] = (),
        groups: Groups | None = None,
        key_text: str = "",
        main: str = MAIN,
    ) -> PlotCollection:
        """`key_text` stands for the keys in a figure where we cannot add a legend.

        Marks of the colour `main` take any colour that the collection maps to their facet.
        """
        panels, keys, styles = restyled(panels, keys, self.visuals, roles)
        host, key_text = self.host, key_text if keys else ""
        dialect = dialect_of(self.backend if host is None else host.backend, styles, bool(host))
        collection = host or self._collection(data, dialect, groups)
        selections = [_labels(data, _facet(panel)) for panel in panels]
        panels, keys = _recolored(collection, panels, selections, keys, groups, main)
        if host is None:
            return self._draw_own(collection, dialect, panels, keys, key_text)
        targets = targets_in(host, panels, selections)
        guests = as_guests(panels, targets, key_text, set(host.viz.children))
        drawn = [
            paint(dialect, lettered(panel, panel.width, panel.height), target)
            for panel, target in zip(guests, targets, strict=True)
        ]
        dialect.leave(host.viz["figure"].item())
        shown, host.coords = host.coords, None
        _store(host, data, panels, drawn, dialect)
        host.coords = shown
        return host

    def _collection(
        self, data: xr.Dataset, dialect: Dialect, groups: Groups | None
    ) -> PlotCollection:
        aes = dict(self.arviz.get("aes", {}))
        values = {"color": self.arviz["color"]} if "color" in self.arviz else {}
        if other := set(aes) - {"color"}:
            raise ValueError(f'`aes` maps only "color" here, not {other.pop()!r}.')
        if aes or groups is None:
            return PlotCollection(data, xr.DataTree(), aes=aes, backend=dialect.name, **values)
        colors = np.resize(objects(values.get("color", groups.colors)), len(groups.labels))
        mapping = objects([dialect.color(color) for color in colors])
        mapped = xr.Dataset({"mapping": (groups.name, mapping)}, {groups.name: groups.labels})
        tree = xr.DataTree(children={"color": xr.DataTree(mapped)})
        return PlotCollection(data, xr.DataTree(), tree, backend=dialect.name)

    def _draw_own(
        self,
        collection: PlotCollection,
        dialect: Dialect,
        panels: Sequence[Panel],
        keys: Sequence[Key],
        key_text: str,
    ) -> PlotCollection:
        extra = dict(self.arviz.get("figure_kwargs", {}))
        dots, size = extra.pop("figsize_units", None) == "dots", extra.pop("figsize", None)
        size = np.divide(size, _DOTS_PER_INCH) if dots and size is not None else size
        size = size if self.figsize is None else self.figsize
        if dialect.name == "none":
            # These records may be replayed in frames of any size.
            panels = list(map(replayable, as_guests(panels, panels, key_text, set())))
            if size is not None:
                checked_size(size)
            size = None
        sheet = sheet_for(dialect, panels, keys, self.col_wrap, size)
        figure, targets = frames(dialect, sheet, **extra)
        drawn = [paint(dialect, *pair) for pair in zip(sheet.places, targets, strict=True)]
        for i, (own, target) in enumerate(zip(drawn, targets, strict=True)):
            row, column = divmod(i, sheet.columns)
            own |= {"plot": [target], "row_index": [row], "col_index": [column]}
        figure = objects([dialect.finish(figure, sheet, targets)]).reshape(())
        collection.viz = xr.DataTree(xr.Dataset({"figure": ((), figure)}))
        _store(collection, collection.data, panels, drawn, dialect)
        return collection


def _facet(panel: Panel) -> Facet:
    assert panel.facet is not None
    return panel.facet


def _labels(data: xr.Dataset, facet: Facet) -> dict[Hashable, Any]:
    return {dim: data.variables[dim].values[place] for dim, place in facet.place.items()}


def _recolored(
    collection: PlotCollection,
    panels: Sequence[Panel],
    selections: Sequence[Mapping[Hashable, Any]],
    keys: Sequence[Key],
    groups: Groups | None,
    main: str,
) -> tuple[Sequence[Panel], Sequence[Key]]:
    """Where the collection maps a colour to a facet or a group, that replaces ours."""
    if "color" not in collection.aes_set:
        return panels, keys
    parts: dict[str, dict[Hashable, Any]] = {main: {}}
    if groups is not None:
        parts = {c: {groups.name: own} for own, c in zip(groups.labels, groups.colors, strict=True)}
    found, swaps = [], []
    for panel, selection in zip(panels, selections, strict=True):
        swap = {
            ours: _mapped(collection, _facet(panel).variable, {**selection, **part}, ours)
            for ours, part in parts.items()
        }
        marks = [replace(mark, color=swap.get(mark.color, mark.color)) for mark in panel.marks]
        found.append(replace(panel, marks=marks))
        swaps.append(swap)
    agreed = {c: swaps[0][c] if all(s[c] == swaps[0][c] for s in swaps) else MUTED for c in parts}
    return found, [(replace(m, color=agreed.get(m.color, m.color)), text) for m, text in keys]


def _mapped(
    collection: PlotCollection, variable: str, selection: Mapping[Hashable, Any], usual: str
) -> Any:
    try:
        color = collection.get_aes_kwargs(["color"], variable, selection)["color"]
    except (KeyError, ValueError):  # The colours follow a dim that we have pooled.
        return usual
    return usual if isinstance(color, np.ndarray) else color


def _store(
    collection: PlotCollection,
    data: xr.Dataset,
    panels: Sequence[Panel],
    drawn: Sequence[Artists],
    dialect: Dialect,
) -> None:
    """Give `viz` a Dataset for each role, in which each variable lies along its facets' dims."""
    nodes, most = {}, 1
    for role in dict.fromkeys(role for own in drawn for role, found in own.items() if found):
        count = max(len(own.get(role, ())) for own in drawn)
        arrays: dict[str, xr.Variable] = {}
        for facet, own in zip(map(_facet, panels), drawn, strict=True):
            if own.get(role) and facet.variable not in arrays:
                shape = [*(data.sizes[dim] for dim in facet.place), count]
                blanks = objects([dialect.blank()] * int(np.prod(shape))).reshape(shape)
                arrays[facet.variable] = xr.Variable([*facet.place, ARTIST], blanks)
            for i, artist in enumerate(own.get(role, ())):
                arrays[facet.variable].values[(*facet.place.values(), i)] = artist
        coords = {dim: data.variables[dim] for own in arrays.values() for dim in own.dims[:-1]}
        node = xr.Dataset(arrays, coords, {"ignore_aes": frozenset({"color"})})
        node = node.isel({ARTIST: 0}) if count == 1 else node
        nodes[role] = xr.DataTree(node.astype(int) if role.endswith("_index") else node)
        most = max(most, count)
    collection.viz.children = {**collection.viz.children, **nodes}
    if most > 1 and dialect.name == "none":
        # This makes `combine_plots` replay the artists one by one.
        loop = xr.Dataset({"mapping": (ARTIST, np.arange(most))})
        collection.update_aes_from_dataset(f"overlay_{ARTIST}", loop)
