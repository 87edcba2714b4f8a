"""Bokeh, which reads a title or a label between TeX delimiters as maths."""

from collections.abc import Mapping
from functools import cached_property
from html import escape
from typing import Any, ClassVar

import numpy as np
from bokeh import models as _models
from bokeh.layouts import column

from ...display.names import plain
from ..layout import CLEARANCE, Place, Sheet
from ..lettering import SMALL, TITLE
from ..scene import INK, PAPER, Area, Axis, Caption, Line, Mark, Points, Texts
from ..ticks import Ticks
from .base import Artists, Dialect

# Bokeh's type stubs lack some models, and misstate the arguments of others.
models: Any = _models

_FILLED = {"circle": "●", "square": "■", "diamond": "◆", "left": "◀", "right": "▶", "cross": "✖"}
_HOLLOW = {"circle": "○", "square": "□", "diamond": "◇", "left": "◁", "right": "▷", "cross": "✕"}
_TURNS = {"left": np.pi / 2, "right": -np.pi / 2, "diamond": np.pi / 4}


def _text(text: str) -> Any:
    """Bokeh reads a string as maths only between TeX's delimiters, or as a MathML element."""
    text = plain(text)
    return models.PlainText(text) if set(text) & set("$\\<") else text


def _fixed(axis: Axis) -> Any:
    low, high = axis.limits
    if axis.kind == "hidden":
        return models.Range1d(low, high, bounds="auto", min_interval=abs(high - low))
    return models.Range1d(low, high)


class Bokeh(Dialect):
    name, em, per_inch = "bokeh", 14.0, 96.0
    words: ClassVar[Mapping[str, str]] = {
        "left": "triangle",
        "right": "triangle",
        "diamond": "square",
        "cross": "plus",
    }

    def marker_size(self, diameter: float) -> dict[str, float]:
        return {"size": diameter * self.em}

    def figure_options(self, sheet: Sheet) -> dict[str, Any]:
        options = super().figure_options(sheet)
        if all(place.panel.y.kind == "hidden" for place in sheet.places):
            # A hidden axis needs no ticks and no zoom. Bokeh is slow to make those, and tools.
            options["subplot_kws"] = {"y_axis_type": None, "tools": []}
        return options

    def draw(self, mark: Mark, target: Any) -> list[Any]:
        drawn = super().draw(mark, target)
        if drawn and isinstance(mark, Points) and "marker" not in self.styles.get(mark.role, {}):
            drawn[0].glyph.angle = np.pi / 4 if mark.shape == "cross" else _TURNS.get(mark.shape, 0)
        return drawn

    def write(
        self, x: np.ndarray, y: np.ndarray, mark: Texts, target: Any, look: dict[str, Any]
    ) -> list[Any]:
        look = {"text_font_style": "bold" if mark.bold else "normal"} | look
        return super().write(x, y, mark, target, look)

    @cached_property
    def _unseen(self) -> Any:
        return models.Scatter(x="x", y="y")

    def _pixels(self, ems: float) -> int:
        return round(ems * self.em)

    def frame(self, place: Place, target: Any) -> Artists:
        panel = place.panel
        self._axis(target.xaxis, panel.x, place.x_ticks, place.x_label, "xlabel")
        self._axis(target.yaxis, panel.y, place.y_ticks, place.y_label, "ylabel")
        if panel.x.kind == "log":
            target.x_scale = models.LogScale()
        if panel.facet is None:
            target.x_range, target.y_range = _fixed(panel.x), _fixed(panel.y)
        else:
            # Unseen corners let the limits give way to what is drawn later, as in ArviZ's plots.
            corners = models.ColumnDataSource({"x": panel.x.limits, "y": panel.y.limits})
            target.add_glyph(corners, self._unseen, visible=False)
            if not self.guest:
                target.x_range.range_padding = target.y_range.range_padding = 0
        for grid, axis in ((target.xgrid, panel.x), (target.ygrid, panel.y)):
            grid.visible = axis.kind != "hidden"
        if panel.bare:
            target.background_fill_alpha = 0
        captions = [self._title(caption, "caption", SMALL) for caption in place.captions]
        title = [self._title(Caption(line, INK, True), "title", TITLE) for line in place.title]
        for i, line in enumerate(reversed(title + captions)):
            line.standoff = self._pixels(0.15 if i else CLEARANCE)
            target.add_layout(line, "above")
        return {"title": title, "caption": captions}

    def _type(self, role: str, color: str, size: float) -> dict[str, Any]:
        color, size, rest = self.type_of(role, color, size)
        pixels = size if isinstance(size, str) else f"{size:.0f}px"
        return {"text_color": color, "text_font_size": pixels, **rest}

    def _title(self, caption: Caption, role: str, size: float) -> Any:
        look = {"align": "center", "text_font_style": "bold" if caption.bold else "normal"}
        look |= self._type(role, caption.color, size)
        return models.Title(text=_text(caption.text or " "), **look)

    def _axis(self, drawn: Any, axis: Axis, ticks: Ticks, label: list[str], role: str) -> None:
        if axis.kind == "hidden":
            drawn.visible = False
            return
        if label:
            drawn.axis_label = _text("\n".join(label))
            for name, value in (
                {"text_font_style": "normal"} | self._type(role, INK, SMALL)
            ).items():
                setattr(drawn, f"axis_label_{name}", value)
        drawn.minor_tick_line_color = None
        drawn.major_label_text_font_size = f"{self._pixels(SMALL)}px"
        if ticks.left_to_browser(axis):
            drawn.ticker.desired_num_ticks = max(ticks.bins - 1, 2)
        else:
            drawn.ticker = models.FixedTicker(ticks=ticks.positions)
            labels = map(_text, ticks.labels)
            drawn.major_label_overrides = dict(zip(ticks.positions, labels, strict=True))
        if ticks.upright:
            drawn.major_label_orientation = np.pi / 2

    def finish(self, figure: Any, sheet: Sheet, targets: list[Any]) -> Any:
        for place, target in zip(sheet.places, targets, strict=True):
            target.update(width=None, height=None, outline_line_color=None)
            target.frame_width, target.frame_height = map(self._pixels, (place.width, place.height))
            for side in ("left", "right", "top", "bottom"):
                setattr(target, f"min_border_{side}", self._pixels(getattr(place, side)))
        if not figure.toolbar.tools:
            across = (models.PanTool, models.WheelZoomTool)
            tools = [*(tool(dimensions="width") for tool in across), models.ResetTool()]
            figure.toolbar.tools = [models.ToolProxy(tools=[t]) for t in tools] + [
                models.SaveTool()
            ]
            for target in targets:
                target.toolbar.tools = list(tools)
        if not sheet.keys:
            return figure
        # Bokeh's own legend belongs to one panel, and this one serves them all.
        entries = " ".join(
            f'<span style="white-space:nowrap;margin:0 0.6em">{self._swatch(mark)} '
            f"{escape(plain(label))}</span>"
            for mark, label in sheet.keys
        )
        styles = {"color": self.color(INK), "background": self.color(PAPER), "text-align": "center"}
        width = self._pixels(sheet.width)
        text = f'<div style="width:{width}px">{entries}</div>'
        return column(figure, models.Div(text=text, styles=styles, margin=0, disable_math=True))

    def _swatch(self, mark: Line | Area | Points) -> str:
        color = self.color(mark.color)
        if isinstance(mark, Points):
            sign = (_HOLLOW if mark.hollow else _FILLED)[mark.shape]
            return f'<span style="color:{color}">{sign}</span>'
        if isinstance(mark, Line):
            look = f"border-top:{mark.width}em {mark.dash} {color}"
        else:
            look = f"height:0.8em;background:{color};opacity:{mark.alpha}"
        return (
            f'<span style="display:inline-block;vertical-align:middle;width:1.5em;{look}"></span>'
        )
