"""Drawing through ArviZ's backend functions.

As it stands, this serves the backend "none", whose records `combine_plots` replays on any other.
So it uses only the words that all of ArviZ's backends share.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from matplotlib.colors import to_rgb

from ...display.names import plain
from ..layout import Place, Sheet
from ..lettering import SMALL
from ..scene import FAINT, INK, MUTED, PAPER, Area, Line, Mark, Points, Texts

Artists = dict[str, list[Any]]
#: By role, the keywords that replace ours in the backend's call.
Styles = Mapping[str, Mapping[str, Any]]
_ON_LIGHT = {INK: "#000000", MUTED: "#555555", FAINT: "#999999"}
_ON_DARK = {INK: "#ffffff", MUTED: "#aaaaaa", FAINT: "#666666"}


class Dialect:
    """A `guest` draws in frames that it did not lay out, and leaves their size alone."""

    name = "none"
    #: An em in the backend's unit of length, and how many of those make an inch.
    em, per_inch = 11.0, 72.0
    #: The backend's words for shapes and dashes, where they differ from the scene's.
    words: ClassVar[Mapping[str, str]] = {
        **{"solid": "C0", "dashed": "C1", "dotted": "C2"},
        **{"circle": "C0", "left": "C2", "right": "C2", "cross": "C3"},
        **{"diamond": "C4", "square": "C5"},
    }
    line_options: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, styles: Styles, guest: bool) -> None:
        self.backend = import_module(f"arviz_plots.backend.{self.name}")
        self.styles, self.guest = styles, guest
        self._colors: dict[str, Any] = {}
        if self.name != "none":
            paper = self.backend.get_background_color()
            cycle = self.backend.get_default_aes("color", 10)
            self._colors = {PAPER: paper} | (_ON_LIGHT if sum(to_rgb(paper)) > 1.5 else _ON_DARK)
            self._colors |= {f"C{i}": color for i, color in enumerate(cycle)}

    @property
    def ems_per_inch(self) -> float:
        return self.per_inch / self.em

    def color(self, alias: Any) -> Any:
        return self._colors.get(alias, alias) if isinstance(alias, str) else alias

    def word(self, word: str) -> str:
        return self.words.get(word, word)

    def marker_size(self, diameter: float) -> dict[str, float]:
        """No size means the same on all backends."""
        return {}

    def figure_options(self, sheet: Sheet) -> dict[str, Any]:
        size = round(sheet.width * self.em), round(sheet.height * self.em)
        return {"figsize": size, "figsize_units": "dots"}

    def type_of(self, role: str, color: Any, size: float) -> tuple[Any, Any, dict[str, Any]]:
        """The colour, the size and any further properties of a title, a caption or a label."""
        style = dict(self.styles.get(role, {}))
        return self.color(style.pop("color", color)), style.pop("size", size * self.em), style

    def draw(self, mark: Mark, target: Any) -> list[Any]:
        x, style = np.atleast_1d(np.asarray(mark.x, float)), dict(self.styles.get(mark.role, {}))
        if not x.size:
            return []
        color = self.color(style.pop("color", mark.color))

        def along(values: Any) -> np.ndarray:
            return np.broadcast_to(np.asarray(values, float), x.shape).copy()

        look: dict[str, Any]
        match mark:
            case Line():
                look = {"width": mark.width * self.em, "linestyle": self.word(mark.dash)}
                if "linewidth" in style:
                    style["width"] = style.pop("linewidth")
                look |= {"color": color, **self.line_options, **style}
                return [self.backend.line(x, along(mark.y), target, **look)]
            case Area():
                ends, look = (along(mark.bottom), along(mark.top)), {"alpha": mark.alpha, **style}
                return [self.backend.fill_between_y(x, *ends, target, color=color, **look)]
            case Points():
                look = {"marker": self.word(mark.shape), **self.marker_size(mark.size)}
                look |= {"facecolor": self.color(PAPER) if mark.hollow else color}
                look |= {"edgecolor": color, "width": 0.11 * self.em, **style}
                return [self.backend.scatter(x, along(mark.y), target, **look)]
            case Texts():
                look = {"color": color, "size": SMALL * self.em, "horizontal_align": mark.align}
                look |= {"vertical_align": "top"} if mark.hangs else {}
                return self.write(x, along(mark.y), mark, target, look | style)

    def write(
        self, x: np.ndarray, y: np.ndarray, mark: Texts, target: Any, look: dict[str, Any]
    ) -> list[Any]:
        texts = [plain(text) for text in mark.texts]
        return [self.backend.text(x, y, texts[0] if len(texts) == 1 else texts, target, **look)]

    def blank(self) -> Any:
        """Stands for an artist that a panel lacks. `combine_plots` replays every entry."""
        return self.backend.line([], [], []) if self.name == "none" else None

    def frame(self, place: Place, target: Any) -> Artists:
        """Set the limits, ticks and labels, and write the title and the captions."""
        panel, backend = place.panel, self.backend
        found: Artists = {}
        for name, axis, ticks in (("x", panel.x, place.x_ticks), ("y", panel.y, place.y_ticks)):
            found[f"{name}lim"] = [getattr(backend, f"{name}lim")(axis.limits, target)]
            if axis.kind == "hidden":
                found["remove_axis"] = [backend.remove_axis(target, "both" if panel.bare else name)]
            elif panel.facet is None:
                labels, turn = list(map(plain, ticks.labels)), 90 if ticks.upright else 0
                set_ticks = getattr(backend, f"{name}ticks")
                found[f"{name}ticks"] = [set_ticks(ticks.positions, labels, target, rotation=turn)]
        words = {"xlabel": panel.x.label, "ylabel": panel.y.label, "title": panel.title}
        for role, text in words.items():
            if text:
                style = self.styles.get(role, {})
                found[role] = [getattr(backend, role)(plain(text), target, **style)]
        return found | {"caption": [backend.title(plain(c.text), target) for c in panel.captions]}

    def finish(self, figure: Any, sheet: Sheet, targets: list[Any]) -> Any:
        """Put the frames in their places, add the legend, and return the figure."""
        figure["legend"] = [plain(label) for _, label in sheet.keys]
        return figure

    def leave(self, figure: Any) -> None:
        """A guest's last step."""
