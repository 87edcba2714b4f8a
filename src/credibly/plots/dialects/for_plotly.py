"""Plotly, which reads text as HTML, and text between dollars as TeX."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ...display.markup import as_html
from ..layout import CLEARANCE, LINE, Place, Sheet
from ..lettering import SMALL, TITLE
from ..scene import INK, PAPER, Area, Axis, Caption, Line, Points, Texts
from ..ticks import Ticks
from .base import Artists, Dialect, Styles

#: ArviZ's `add_legend` takes the first three.
_LEGEND = "legend4"
#: Pixels for the toolbar, and for a title.
_TOP = 32


def _html(text: str, bold: bool = False) -> str:
    html = as_html(text, dollar="&#36;").replace("\n", "<br>")
    return f"<b>{html}</b>" if bold else html


class Plotly(Dialect):
    name, em, per_inch = "plotly", 14.0, 96.0
    words: ClassVar[Mapping[str, str]] = {
        "left": "triangle-left",
        "right": "triangle-right",
        "cross": "x",
        "dashed": "dash",
        "dotted": "dot",
    }

    def __init__(self, styles: Styles, guest: bool) -> None:
        super().__init__(styles, guest)
        # Plotly checks the whole layout at each change, so the changes are made once.
        self._layout: dict[str, Any] = {"annotations": []}

    def marker_size(self, diameter: float) -> dict[str, float]:
        return {"size": (diameter * self.em) ** 2}

    def write(
        self, x: np.ndarray, y: np.ndarray, mark: Texts, target: Any, look: dict[str, Any]
    ) -> list[Any]:
        strings = [_html(text, mark.bold) for text in mark.texts]
        return [self.backend.text(x, y, strings, target, hoverinfo="skip", **look)]

    def frame(self, place: Place, target: Any) -> Artists:
        x, y = (axis.plotly_name for axis in target.get_subplot())
        panel = place.panel
        self._layout[x] = self._axis(panel.x, place.x_ticks, place.x_label, "xlabel")
        self._layout[y] = self._axis(panel.y, place.y_ticks, place.y_label, "ylabel")
        if panel.facet is not None:
            # The limits give way to what is drawn later, as in ArviZ's own plots.
            for name, axis in ((x, panel.x), (y, panel.y)):
                held = {"include": list(axis.limits)}
                self._layout[name] |= {"autorange": True, "autorangeoptions": held}

        def above(caption: Caption, line: int, role: str, size: float) -> dict[str, Any]:
            return {
                "text": _html(caption.text, caption.bold),
                "font": self._font(role, caption.color, size),
                "xref": f"{x.replace('axis', '')} domain",
                "yref": f"{y.replace('axis', '')} domain",
                "x": 0.5,
                "y": 1,
                "yanchor": "bottom",
                "yshift": (CLEARANCE + line * LINE) * self.em,
                "borderpad": 0,
                "showarrow": False,
            }

        lines = len(place.captions)
        heading = Caption("\n".join(place.title), INK, True)
        title = [above(heading, lines, "title", TITLE)] if place.title else []
        captions = [
            above(caption, lines - 1 - i, "caption", SMALL)
            for i, caption in enumerate(place.captions)
            if caption.text
        ]
        self._layout["annotations"] += title + captions
        return {"title": title, "caption": captions}

    def _font(self, role: str, color: str, size: float) -> dict[str, Any]:
        color, size, rest = self.type_of(role, color, size)
        return {"color": color, "size": size, **rest}

    def _axis(self, axis: Axis, ticks: Ticks, label: list[str], role: str) -> dict[str, Any]:
        look: dict[str, Any] = {"range": axis.limits, "zeroline": False, "automargin": self.guest}
        look |= {"tickangle": -90 * ticks.upright, "ticks": "outside"}
        look["tickfont"] = {"size": SMALL * self.em}
        if label:
            text, font = _html("\n".join(label)), self._font(role, INK, SMALL)
            look["title"] = {"text": text, "font": font, "standoff": 0.4 * self.em}
        if axis.kind == "log":
            look |= {"type": "log", "range": np.log10(axis.limits)}
        if axis.kind == "hidden":
            return look | {"visible": False, "fixedrange": True}
        if ticks.left_to_browser(axis):
            return look | {"nticks": max(ticks.bins, 3), "exponentformat": "e"}
        return look | {"tickvals": ticks.positions, "ticktext": list(map(_html, ticks.labels))}

    def finish(self, figure: Any, sheet: Sheet, targets: list[Any]) -> Any:
        paper = self.color(PAPER)
        for place, target in zip(sheet.places, targets, strict=True):
            x, y = (axis.plotly_name for axis in target.get_subplot())
            across, up = sheet.shares(place)
            self._layout[x]["domain"], self._layout[y]["domain"] = across.clip(0, 1), up.clip(0, 1)
            if place.panel.bare:
                # A template's ground would otherwise box the columns of text.
                look = {"fillcolor": paper, "line_color": paper, "layer": "below"}
                (x0, x1), (y0, y1) = place.panel.x.limits, place.panel.y.limits
                target.add_shape(type="rect", x0=x0, x1=x1, y0=y0, y1=y1, **look)
        for mark, label in sheet.keys:
            self._add_key(mark, label, targets[0])
        legend = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "bottom"}
        legend |= {"font_size": SMALL * self.em, "itemclick": False, "itemdoubleclick": False}
        legend["traceorder"] = "normal"
        margin = dict.fromkeys("lrb", 0) | {"t": _TOP}
        self._layout |= {_LEGEND: legend, "margin": margin, "showlegend": True}
        self._layout["height"] = figure.layout.height + _TOP
        # Setting each part whole is quicker than `update_layout`, which walks every property.
        for name, part in self._layout.items():
            merged = name.startswith(("xaxis", "yaxis"))
            figure.layout[name] = figure.layout[name].to_plotly_json() | part if merged else part
        return figure

    def leave(self, figure: Any) -> None:
        figure.layout.annotations += tuple(self._layout.pop("annotations"))
        figure.update_layout(self._layout)

    def _add_key(self, mark: Line | Area | Points, label: str, target: Any) -> None:
        """An entry of the legend is a trace with nothing to show."""
        if isinstance(mark, Area):
            self.draw(Points("key", np.nan, np.nan, mark.color, "square", size=0.9), target)
            key = target.figure.data[-1]
            key.marker.opacity, key.marker.line.width = mark.alpha, 0
        else:
            self.draw(replace(mark, role="key", x=np.nan, y=np.nan), target)
            key = target.figure.data[-1]
        key.name, key.showlegend, key.legend = _html(label), True, _LEGEND
