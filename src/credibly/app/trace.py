"""With a trace: one parameter at a time."""

import math
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import panel as pn
import xarray as xr

from ..display.numbers import significant
from ..engine.streaming import in_memory, slabs
from ..inputs.arguments import ropes
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import index_of
from ..inputs.select import select
from ..inputs.source import Selection
from ..messages import CrediblyWarning
from ..stats.summary import summary
from .page import WIDE, Page, heading, text
from .slider import Slider
from .view import View


class TracePage(Page):
    def __init__(
        self,
        data: Any,
        setup: str,
        selection: Selection,
        group: str | None,
        rope: Any,
        ci_prob: float,
        ci_kind: str,
    ) -> None:
        super().__init__(ci_prob, ci_kind)
        self.data, self.setup, self.group, self.given_rope = data, setup, group, rope
        ropes(selection, rope)  # A misspelt name must fail now, not when its variable is chosen.
        self.sources = {source.name: source for source in selection}
        #: The ROPE that the user set for each variable, which its other rows keep.
        self.moved: dict[Hashable, tuple[float, float]] = {}
        self.pickers: dict[Hashable, pn.widgets.Select] = {}
        self.picker_box = pn.Column(sizing_mode="stretch_width")
        self.variable = _picker("Variable", {str(name): name for name in self.sources})
        self.variable.param.watch(self._variable_chosen, "value")
        self.lower, self.upper = (
            Slider(label=f"ROPE {end} end", open_ended=True, **WIDE) for end in ("lower", "upper")
        )
        for slider in (self.lower, self.upper):
            slider.param.watch(self._rope_moved, "value")
        self._variable_chosen()

    def controls(self) -> list[Any]:
        return [
            heading("Parameter"),
            self.variable,
            self.picker_box,
            heading("ROPE"),
            self.lower,
            self.upper,
            text("Only you know which values are too small to matter. Type inf for an open end."),
        ]

    def view(self) -> View:
        rope = self.lower.value, self.upper.value
        return View(self.held, self.setup, {**self._chosen(), "rope": rope, **self.interval()})

    def _chosen(self) -> dict[str, Any]:
        coords = {dim: picker.value for dim, picker in self.pickers.items()}
        chosen = {"group": self.group, "var_names": [self.variable.value], "coords": coords}
        return {name: value for name, value in chosen.items() if value}

    def _variable_chosen(self, *events: Any) -> None:
        source, self.pickers = self.sources[self.variable.value], {}
        for dim, labels in source.dim_labels().items():
            index = index_of(source.dataset, dim)
            values = index.tolist() if index.dtype.kind in "iu" else labels
            self.pickers[dim] = _picker(str(dim), dict(zip(labels, values, strict=True)))
            self.pickers[dim].param.watch(self._row_chosen, "value")
        self.picker_box.objects = list(self.pickers.values())
        self._row_chosen()

    def _row_chosen(self, *events: Any) -> None:
        selection = select(self.data, **self._chosen())
        self.held = _in_memory(self.data, selection, self.group)
        given = tuple(float(end[0]) for end in ropes(selection, self.given_rope))
        reach, start = _reach(self.held, self._chosen())
        rope = self.moved.get(self.variable.value, start if math.isnan(given[0]) else given)
        finite = [value for value in (*reach, *rope) if math.isfinite(value)]
        with self.together():
            for slider, end in zip((self.lower, self.upper), rope, strict=True):
                slider.span(min(finite), max(finite))
                slider.value = end

    def _rope_moved(self, event: Any) -> None:
        if self._paused:
            return
        with self.together():
            # One end pushes the other along, so that the ROPE is never reversed.
            if self.lower.value > self.upper.value:
                self.lower.value = self.upper.value = event.new
            self.moved[self.variable.value] = self.lower.value, self.upper.value


def _picker(label: str, options: dict[str, Any]) -> pn.widgets.Select:
    # Panel 1.9 renamed this keyword.
    keyword = "label" if "label" in pn.widgets.Select.param else "name"
    return pn.widgets.Select(options=options, **{keyword: label}, **WIDE)


def _reach(data: Any, chosen: dict[str, Any]) -> tuple[tuple[float, float], tuple[float, float]]:
    """How far the sliders run, and a narrow ROPE around the null for them to start from."""
    with warnings.catch_warnings(action="ignore", category=CrediblyWarning):
        found = summary(data, 0.99, "eti", diagnostics=False, **chosen).compute()
    low, high, null = (float(found[name][0]) for name in ("ci_lower", "ci_upper", "null"))
    finite = [value for value in (low, high, null) if math.isfinite(value)]
    spread = next((w for w in (high - low, float(np.ptp(finite))) if 0 < w < math.inf), 1.0)
    half = float(significant(spread / 20, 1))
    return (min(finite) - spread / 2, max(finite) + spread / 2), (null - half, null + half)


def _in_memory(data: Any, selection: Selection, group: str | None) -> Any:
    """The data with the chosen draws read in, or each move of a slider would decode the file."""
    (source,) = selection
    assert source.variable is not None
    if in_memory(source.variable) or selection.single:
        return data
    values, _ = next(slabs(source, lambda rows: None))
    draws = xr.Variable(source.sample_dims + source.dims, values, source.variable.attrs)
    held = source.dataset[[source.name]].assign({source.name: draws})
    groups = {name: group_of(data, name) for name in groups_of(data)}
    return xr.DataTree.from_dict(groups | {group or "posterior": held}) if groups else held
