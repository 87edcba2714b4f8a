"""The rows of a summary as plots need them: plain values, and the words for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..display.names import literal, row_names
from ..display.numbers import MARKS, RowDigits, brief, even_out, interval_name, probability, typeset
from ..inputs.options import Options
from ..inputs.select import as_names, select
from ..inputs.source import Selection
from ..marginals.circular import arc_stretches
from .scene import ALERT, MAIN, MUTED, SECOND, Caption, Shape

#: Notes that describe a shape. The others are reasons for doubt.
_HARMLESS = {"constant", "multimodal", "point mass", "wraps"}
#: Colour, marker and whether it is hollow: each decision can be told apart in greyscale.
DECISION_LOOKS: dict[str, tuple[str, Shape, bool]] = {
    "reject": (SECOND, "diamond", False),
    "undecided": (MUTED, "circle", True),
    "accept": (MAIN, "square", False),
}
ROPE_ALPHA = 0.28


@dataclass
class Estimate:
    """One row of a summary. `limits` has the axes (level, segment, 2), the widest level first."""

    key: str
    name: str
    part: str  # The chain, model or prior, if the parameter has several rows.
    values: Mapping[str, Any]
    limits: np.ndarray
    probs: list[float]
    kind: str
    circular: bool
    shows_pd: bool = False  # One note speaks only of pd.

    def __getitem__(self, column: str) -> float:
        return float(self.values.get(column, np.nan))

    @property
    def title(self) -> str:
        return f"{self.name}, {self.part}" if self.part else self.name

    @property
    def panel_name(self) -> str:
        return f"{self.key}, {self.part}" if self.part else self.key

    @property
    def available(self) -> bool:
        return not np.isnan(self.limits[0, 0, 0])

    @property
    def rope(self) -> tuple[float, float] | None:
        return None if np.isnan(self["rope_lower"]) else (self["rope_lower"], self["rope_upper"])

    @property
    def decision(self) -> str:
        return str(self.values.get("decision", ""))

    @property
    def notes(self) -> str:
        notes = literal(self.values.get("notes", "")).split(", ")
        return ", ".join(note for note in notes if self.shows_pd or note != "one-sided prior")

    @property
    def note_color(self) -> str:
        return MUTED if set(self.notes.split(", ")) <= _HARMLESS else ALERT

    @property
    def note_caption(self) -> list[Caption]:
        return [Caption(self.notes, self.note_color, self.note_color == ALERT)] * bool(self.notes)

    @cached_property
    def digits(self) -> RowDigits:
        marks = [self[column] for column in MARKS]
        return RowDigits(self["median"], self.limits[0].ravel().tolist(), marks, sd=self["sd"])

    @property
    def interval_name(self) -> str:
        return interval_name(self.probs[0], self.kind)

    @property
    def median_text(self) -> str:
        return typeset(self.digits.number(self["median"]))

    @property
    def interval_text(self) -> str:
        return typeset(self.digits.interval(self.limits[0].ravel().tolist()))

    @property
    def rope_text(self) -> str:
        return typeset(f"[{brief(self['rope_lower'], 4)}, {brief(self['rope_upper'], 4)}]")

    @property
    def threshold_text(self) -> str:
        return typeset(brief(self["threshold"]))

    def percent(self, share: float) -> str:
        text = probability(share, self.values.get("n_draws", np.inf), percent=True)
        return text and f"{text}%"

    def chance(self, column: str) -> str:
        return probability(self[column], self.values.get("n_draws", np.inf))

    @cached_property
    def origin(self) -> float:
        """Where the circle is cut."""
        return 0.0 if np.fmax.reduce([*self.limits.flat, self["median"]]) > np.pi else -np.pi

    def stretches(self, limits: Any) -> np.ndarray:
        """Intervals as stretches of the axis, shape (k, 2). An arc through the seam makes two."""
        limits = np.reshape(limits, (-1, 2))
        limits = limits[~np.isnan(limits[:, 0])]
        if not self.circular and (limits[:, 0] <= limits[:, 1]).all():
            return limits
        found = arc_stretches(limits, self.origin)
        return found[~np.isnan(found[:, 0])]


def selected(data: Any, options: Options) -> tuple[Selection, Options]:
    """The selection, and options that repeat it without warning again of what was skipped."""
    selection = select(data, **options)
    names: Any = [source.name for source in selection]
    return selection, options | Options(var_names=names, filter_vars=None)


def by_row(result: xr.Dataset, dims: list[str]) -> list[dict[str, Any]]:
    """A result's variables and coords, row by row, with the first of `dims` slowest."""
    sizes = {dim: result.sizes[dim] for dim in dims}
    columns = {}
    for name, variable in result.variables.items():
        rest = {dim: size for dim, size in variable.sizes.items() if dim not in dims}
        values = variable.set_dims(sizes | rest).values
        columns[str(name)] = values.reshape(-1, *rest.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def row_dims(result: xr.Dataset) -> list[str]:
    return [dim for dim in ("parameter", "prior", "chain") if dim in result.dims]


def _part_name(dim: str, label: Any, power_scaled: bool) -> str:
    if dim == "chain":
        return f"chain {literal(label)}"
    return f"prior power {brief(label)}" if power_scaled else literal(label)


def estimates_of(
    summary: xr.Dataset,
    labels: Mapping[str, str] | None,
    labeller: Any,
    math: bool,
    circular: Any = (),
) -> list[Estimate]:
    if "parameter" not in summary.dims:
        summary = summary.expand_dims("parameter")
    for dim in ("ci_prob", "segment"):
        if dim not in summary.dims:
            limits = {end: summary[end].expand_dims(dim) for end in ("ci_lower", "ci_upper")}
            summary = summary.drop_vars([dim], errors="ignore").assign(limits)
    summary = summary.isel(ci_prob=np.argsort(-summary["ci_prob"].values))
    summary = summary.transpose(..., "ci_prob", "segment")
    dims, probs = row_dims(summary), summary["ci_prob"].values.tolist()
    rows, names = by_row(summary, dims), row_names(summary, labels, labeller, math)
    found = []
    for i, row in enumerate(rows):
        if "decision" in row:
            row["decision"] = np.ravel(row["decision"])[0]
        part = ", ".join(_part_name(dim, row[dim], "pareto_k" in row) for dim in dims[1:])
        found.append(
            Estimate(
                key=literal(row["parameter"]),
                name=names[i * len(names) // len(rows)],
                part=part,
                values=row,
                limits=np.stack([row["ci_lower"], row["ci_upper"]], axis=-1),
                probs=probs,
                kind=summary.attrs.get("ci_kind", "interval"),
                circular=circular is True or row.get("variable") in as_names(circular or ()),
            )
        )
    even_out((estimate.values.get("variable"), estimate.digits) for estimate in found)
    return found
