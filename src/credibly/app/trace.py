"""With a trace: one parameter at a time."""

import math
import warnings
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import panel as pn

from ..inputs.arguments import ropes
from ..inputs.labels import index_of, variable_of
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..inputs.types import Kind, Rope
from ..measures.interval import kind_for
from ..messages import CrediblyWarning
from ..stats.summary import summary
from .opened import Opened
from .page import WIDE, Page, heading, text
from .slider import Slider, text_of
from .view import View

#: A null or an end of the ROPE gets onto the track if it is within so many widths of the posterior.
_NEAR = 3


def _lower_end(value: float) -> float:
    if value == math.inf:
        raise ValueError("Type -inf for an open lower end.")
    return value


def _upper_end(value: float) -> float:
    if value == -math.inf:
        raise ValueError("Type inf for an open upper end.")
    return value


class TracePage(Page):
    def __init__(
        self, opened: Opened, rope: Rope | None, ci_prob: float, ci_kind: Kind | None
    ) -> None:
        super().__init__(ci_prob, ci_kind)
        self.opened, self.given_rope = opened, rope
        self.sources = {str(source.name): source for source in opened.selection}
        self.by_row = _with_ropes_by_row(opened.selection, rope)
        self.variable = self._picker("Variable", "variable", list(self.sources))
        self.pickers: dict[Hashable, pn.widgets.Select] = {}
        self.picker_box = pn.Column(sizing_mode="stretch_width")
        self.lower = Slider(_lower_end, label="ROPE lower end", **WIDE)
        self.upper = Slider(_upper_end, label="ROPE upper end", **WIDE)
        self.ends = {"lower": self.lower, "upper": self.upper}
        for end, slider in self.ends.items():
            slider.param.watch(
                lambda event, end=end: self.remember({self._key(end): event.new}), "text"
            )
        #: The variable that the pickers are for, and the keywords of the row that is `held`.
        self._picked = ""
        self._row: dict[str, Any] = {}
        self.refresh()

    def controls(self) -> list[pn.viewable.Viewable]:
        return [
            heading("Parameter"),
            self.variable,
            self.picker_box,
            heading("ROPE"),
            self.lower,
            self.upper,
            text("Only you know which values are too small to matter. Type inf for an open end."),
        ]

    def recall(self) -> None:
        super().recall()
        _recall(self.variable, self.memory.get("variable"))
        name = self.variable.value
        if name != self._picked:
            self._picked = name
            self.pickers = {
                dim: self._picker(str(dim), f"{name}.{dim}", list(dict.fromkeys(labels)))
                for dim, labels in self.sources[name].dim_labels().items()
            }
            self.picker_box.objects = list(self.pickers.values())
        for dim, picker in self.pickers.items():
            _recall(picker, self.memory.get(f"{name}.{dim}"))
        if (row := self._chosen()) != self._row:
            self._hold(row)
        for (end, slider), given in zip(self.ends.items(), self._given, strict=True):
            slider.text = self.memory.get(self._key(end), text_of(given))
        self.recall_kind(self._usual_kind)

    def view(self) -> View:
        if problem := self.lower.problem or self.upper.problem:
            raise ValueError(problem)
        rope = self.lower.value, self.upper.value
        keywords = self._keywords(self._row) | ({} if None in rope else {"rope": rope})
        return View(self.held, self.opened.setup, keywords | self.interval())

    def _picker(self, label: str, key: str, options: list[str]) -> pn.widgets.Select:
        # Panel 1.9 renamed this keyword.
        keyword = "label" if "label" in pn.widgets.Select.param else "name"
        picker = pn.widgets.Select(options=options, **{keyword: label}, **WIDE)
        picker.param.watch(lambda event: self.remember({key: event.new}), "value")
        return picker

    def _key(self, end: str) -> str:
        """A ROPE belongs to the variable, unless its rows were given their own."""
        name, labels = self.variable.value, [picker.value for picker in self.pickers.values()]
        return f"{end}:{name}[{', '.join(labels)}]" if name in self.by_row else f"{end}:{name}"

    def _chosen(self) -> dict[str, Any]:
        source = self.sources[self.variable.value]
        coords = {dim: _label(source, dim, picker.value) for dim, picker in self.pickers.items()}
        return {"var_names": [source.name], "coords": coords}

    def _keywords(self, row: dict[str, Any]) -> dict[str, Any]:
        options = self.opened.options
        coords = {**options.get("coords", {}), **row["coords"]}
        keywords = options | row | {"coords": coords or None, "filter_vars": None}
        return {name: value for name, value in keywords.items() if value is not None}

    def _hold(self, row: dict[str, Any]) -> None:
        keywords = self._keywords(row)
        selection = select(self.opened.data, **keywords)
        held = self.opened.holding(selection, keywords.get("coords", {}))
        self._given = [float(end[0]) for end in ropes(selection, self.given_rope)]
        self._usual_kind, reach = kind_for(selection, None), _reach(held, keywords, self._given)
        for slider in self.ends.values():
            slider.span(*reach)
        self.held, self._row = held, row


def _recall(picker: pn.widgets.Select, label: str | None) -> None:
    """An address may come from another trace, and name what this one lacks."""
    if label in picker.options:
        picker.value = label


def _label(source: Source, dim: Hashable, text: str) -> str | int:
    return int(text) if index_of(source.dataset, dim).dtype.kind in "iu" else text


def _with_ropes_by_row(selection: Selection, rope: Rope | None) -> set[str]:
    """The variables whose rows were given ROPEs of their own. A misspelt name fails here."""
    ends, known = np.array(ropes(selection, rope)), set(selection.known)
    named = [key for key in rope if key not in known] if isinstance(rope, Mapping) else []
    varying = [own.name for own in selection if (np.diff(np.nan_to_num(ends[:, own.rows]))).any()]
    return {str(name) for name in (*varying, *(variable_of(key, known) for key in named))}


def _reach(data: Any, keywords: dict[str, Any], rope: list[float]) -> tuple[float, float]:
    """How far the sliders run: over the posterior, and to what matters near it."""
    with warnings.catch_warnings(action="ignore", category=CrediblyWarning):
        found = summary(data, 0.99, "eti", diagnostics=False, **keywords).compute()
    low, high, null = (
        found[name].values.flat[0].item() for name in ("ci_lower", "ci_upper", "null")
    )
    finite = [end for end in sorted((low, high)) if abs(end) < 1e306] or [0.0]
    low, high = finite[0], finite[-1]
    width = max(high - low, 1e-11 * abs(high), 1e-290) if high > low else abs(high) or 1.0
    near = [end for end in (null, *rope) if low - _NEAR * width <= end <= high + _NEAR * width]
    floor = 0.0 if null > 0 and min([low, *near]) >= 0 else -math.inf  # As of a ratio.
    return max(min([low, *near]) - width / 2, floor), max([high, *near]) + width / 2
