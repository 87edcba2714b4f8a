"""The rows of a result as figures need them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..display.names import Naming, literal
from ..display.numbers import probability
from ..display.row import Row
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Result
from ..marginals.circular import TURN, arc_stretches
from ..wording import read
from .scene import ALERT, MAIN, MUTED, SECOND, Caption, Shape

#: Notes that describe a shape, or say why there is no pd. The others are reasons for doubt.
_HARMLESS = {"constant", "multimodal", "one-sided prior", "point mass", "wraps"}
#: Colour, marker and whether it is hollow: each decision can be told apart in greyscale.
DECISION_LOOKS: dict[str, tuple[str, Shape, bool]] = {
    "reject": (SECOND, "diamond", False),
    "undecided": (MUTED, "circle", True),
    "accept": (MAIN, "square", False),
}
ROPE_ALPHA = 0.28


@dataclass
class Estimate(Row):
    """A row that reads its widest level, with what only a figure needs."""

    shows_pd: bool = False  # One note speaks only of pd.
    shows_notes: bool = True

    @property
    def key(self) -> str:
        return literal(self.text("parameter"))

    @property
    def title(self) -> str:
        return f"{self.parameter}, {self.part}" if self.part else self.parameter

    @property
    def panel_name(self) -> str:
        return f"{self.key}, {self.part}" if self.part else self.key

    @cached_property
    def probs(self) -> list[float]:
        return sorted(self.records.levels, reverse=True)

    @cached_property
    def nested(self) -> np.ndarray:
        """The limits with the axes (level, segment, 2), the widest level first."""
        limits = [self.limits(self.records.levels.index(prob)) for prob in self.probs]
        return np.reshape(limits, (len(limits), -1, 2))

    @property
    def kind(self) -> str:
        return self.records.details["ci_kind"]

    @property
    def interval_name(self) -> str:
        return self.records.interval_name(self.at)

    @property
    def available(self) -> bool:
        return not np.isnan(self.nested[0, 0, 0])

    @property
    def note_text(self) -> str:
        notes = self.notes if self.shows_notes else []
        return ", ".join(note for note in notes if self.shows_pd or note != "one-sided prior")

    @property
    def note_color(self) -> str:
        return MUTED if set(self.note_text.split(", ")) <= _HARMLESS else ALERT

    @property
    def note_captions(self) -> list[Caption]:
        own = Caption(self.note_text, self.note_color, self.note_color == ALERT)
        return ([own] if own.text else []) + trouble_captions(self.records.troubles)

    def percent(self, share: float) -> str:
        text = probability(share, self.draws, percent=True)
        return text and f"{text}%"

    def stretches(self, limits: Any) -> np.ndarray:
        """Intervals as stretches of the axis, shape (k, 2). An arc through the seam makes two."""
        limits = np.reshape(limits, (-1, 2))
        limits = limits[~np.isnan(limits[:, 0])]
        if not self.quantity.period and (limits[:, 0] <= limits[:, 1]).all():
            return limits
        turn = self.quantity.period or TURN
        origin = (
            0.0 if np.fmax.reduce([*self.nested.flat, self["median"]]) > turn / 2 else -turn / 2
        )
        found = arc_stretches(limits, origin, turn)
        return found[~np.isnan(found[:, 0])]


def estimates_of(result: Result, naming: Naming) -> list[Estimate]:
    records = read(result)
    rows = Estimate.all_of(records, naming, int(np.argmax(records.levels)))
    for row in rows:
        row.part = row.part.removeprefix("prior: ")
    return rows


def headings_of(selection: Selection, naming: Naming) -> dict[Hashable, str]:
    return {own.name: naming.of_variable(own.name, own.quantity) for own in selection}


def trouble_captions(troubles: Sequence[str], fit: str = "") -> list[Caption]:
    return [Caption(f"{fit}: {own}" if fit else own, ALERT, True) for own in troubles]


def selected(data: Data, options: Options) -> tuple[Selection, Options]:
    """The selection, and options that repeat it without warning again of what was skipped."""
    selection = select(data, **options)
    names: Any = [source.name for source in selection]
    return selection, options | Options(var_names=names, filter_vars=None)


def curves_of(result: xr.Dataset) -> list[dict[str, Any]]:
    """The columns of a `density` or a `rope_curve`, in the order of its summary's rows."""
    sizes = {dim: result.sizes[dim] for dim in ("parameter", "chain") if dim in result.dims}
    columns = {}
    for name, variable in result.compute().variables.items():
        rest = {dim: size for dim, size in variable.sizes.items() if dim not in sizes}
        columns[str(name)] = variable.set_dims(sizes | rest).values.reshape(-1, *rest.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
