"""Matplotlib, where lengths are in points and the style sets the size of the font."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from matplotlib import rcParams, ticker
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Patch

from ...display.names import MATH, runs
from ..layout import CLEARANCE, LINE, Place, Sheet
from ..lettering import SMALL, TITLE
from ..scene import PAPER, Area, Axis, Line, Panel, Points, Texts
from ..ticks import Ticks, number_labels, number_locator
from .base import Artists, Dialect, Styles
from .placing import PlacedFigure


class _Numbers(ticker.Formatter):
    """Every digit on the tick itself: an offset in the corner is easily missed."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return number_labels([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return number_labels(list(map(float, values)))


def _lettering(text: str) -> tuple[str, dict[str, bool]]:
    """The string to draw, and the properties that keep its text from being read as maths."""
    if MATH not in text:
        return text, {"parse_math": False, "usetex": False}
    parts = []
    for part, math in runs(text):
        parts.append(f"${part}$" if math else part.replace("$", r"\$"))
        try:
            if math:
                MathTextParser("path").parse(parts[-1])
        except ValueError as error:
            raise ValueError(
                f"Matplotlib cannot set the maths {parts[-1]}. Simplify it, or pass math=False."
            ) from error
    return "".join(parts), {"parse_math": True, "usetex": False}


def _relettered(artists: Sequence[Any], texts: Sequence[str]) -> None:
    for artist, text in zip(artists, texts, strict=True):
        string, properties = _lettering(text)
        artist.set(text=string, **properties)


class Matplotlib(Dialect):
    name, per_inch = "matplotlib", 72.0
    words: ClassVar[Mapping[str, str]] = {
        "circle": "o",
        "square": "s",
        "diamond": "D",
        "left": "<",
        "right": ">",
        "cross": "X",
    }
    # Any other cap would draw an interval longer than it is.
    line_options: ClassVar[Mapping[str, Any]] = {"solid_capstyle": "butt"}

    def __init__(self, styles: Styles, guest: bool) -> None:
        super().__init__(styles, guest)
        self.em = rcParams["font.size"]

    def marker_size(self, diameter: float) -> dict[str, float]:
        return {"size": (diameter * self.em) ** 2}

    def figure_options(self, sheet: Sheet) -> dict[str, Any]:
        inch = self.ems_per_inch
        return {
            "figsize": (sheet.width / inch, sheet.height / inch),
            "width_ratios": [place.width for place in sheet.places[: sheet.columns]],
            "height_ratios": [place.height for place in sheet.places[:: sheet.columns]],
            "layout": "none",
            "FigureClass": PlacedFigure,
        }

    def write(
        self, x: np.ndarray, y: np.ndarray, mark: Texts, target: Any, look: dict[str, Any]
    ) -> list[Any]:
        usual = {"in_layout": False, "fontweight": "bold" if mark.bold else "normal"}
        look = usual | {"vertical_align": "center_baseline"} | look
        return [
            self.backend.text(across, up, string, target, **look, **properties)
            for across, up, (string, properties) in zip(
                x, y, map(_lettering, mark.texts), strict=True
            )
        ]

    def frame(self, place: Place, target: Any) -> Artists:
        panel = place.panel
        if panel.x.kind == "log":
            target.set_xscale("log")
            target.minorticks_off()
        found = {
            "xlabel": self._axis(target.xaxis, panel.x, place.x_ticks, place.x_label),
            "ylabel": self._axis(target.yaxis, panel.y, place.y_ticks, place.y_label),
        }
        self._hold(target, panel)
        target.spines[["top", "right"]].set_visible(False)
        if panel.y.kind == "hidden":
            target.spines["left"].set_visible(False)
        if panel.bare:
            target.set_axis_off()
        found["caption"] = []
        for line, caption in enumerate(reversed(place.captions)):
            if caption.text:
                offset = 0, (CLEARANCE + 0.25 + line * LINE) * self.em
                look = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "center"}
                artist = target.annotate("", (0.5, 1), offset, **look)
                artist.set_weight("bold" if caption.bold else "normal")
                found["caption"][:0] = self._set(artist, "caption", [caption.text], caption.color)
        if place.title:
            pad = (CLEARANCE + 0.4 + len(place.captions) * LINE) * self.em
            artist = target.set_title("", weight="bold", loc="center", y=1.0, pad=pad)
            found["title"] = self._set(artist, "title", place.title, artist.get_color(), TITLE)
        return found

    def _set(
        self, artist: Any, role: str, lines: list[str], color: Any, size: float = SMALL
    ) -> list[Any]:
        color, size, rest = self.type_of(role, color, size)
        _relettered([artist], ["\n".join(lines)])
        artist.set(color=color, size=size)
        artist.set(**rest)
        return [artist]

    def _hold(self, target: Any, panel: Panel) -> None:
        """A facet's limits give way to what is drawn on it later, as in ArviZ's own plots."""
        if panel.facet is None:
            target.set(xlim=panel.x.limits, ylim=panel.y.limits)
            return
        insets = [margin / (1 + 2 * margin) for margin in target.margins()]
        ends = [[a.at(i), a.at(1 - i)] for a, i in zip((panel.x, panel.y), insets, strict=True)]
        if self.guest:
            target.update_datalim(np.transpose(ends))
        else:
            target.dataLim.set_points(np.transpose(ends))
        target.autoscale_view()

    def _axis(self, drawn: Any, axis: Axis, ticks: Ticks, label: list[str]) -> list[Any]:
        drawn.set_tick_params(labelsize=SMALL * self.em, labelrotation=90 * ticks.upright)
        if ticks.bins:
            drawn.set_major_locator(number_locator(ticks.bins, axis.kind == "whole"))
            drawn.set_major_formatter(_Numbers())
        else:
            drawn.set_ticks(ticks.positions, [_lettering(text)[0] for text in ticks.labels])
            _relettered([tick.label1 for tick in drawn.get_major_ticks()], ticks.labels)
        role = f"{drawn.axis_name}label"
        return self._set(drawn.label, role, label, drawn.label.get_color()) if label else []

    def finish(self, figure: Any, sheet: Sheet, targets: list[Any]) -> Any:
        if sheet.keys:
            legend = figure.legend(
                [self._handle(mark) for mark, _ in sheet.keys],
                ["key"] * len(sheet.keys),
                loc="outside lower center",
                ncols=sheet.key_columns,
                fontsize=SMALL * self.em,
                frameon=False,
                handlelength=1.6,
                handletextpad=0.5,
                columnspacing=1.4,
            )
            _relettered(legend.get_texts(), [label for _, label in sheet.keys])
        figure.place(sheet, targets, self.ems_per_inch)
        return figure

    def _handle(self, mark: Line | Area | Points) -> Any:
        color = self.color(mark.color)
        if isinstance(mark, Area):
            return Patch(facecolor=color, alpha=mark.alpha, linewidth=0)
        look: dict[str, Any]
        if isinstance(mark, Line):
            look = {"linewidth": mark.width * self.em, "linestyle": mark.dash, **self.line_options}
        else:
            fill = self.color(PAPER) if mark.hollow else color
            look = {"linestyle": "none", "marker": self.word(mark.shape)}
            look |= {"markersize": mark.size * self.em, "markerfacecolor": fill}
        return Line2D([], [], color=color, **look)
