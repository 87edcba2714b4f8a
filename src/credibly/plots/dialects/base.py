"""Drawing through ArviZ's backend functions. As it stands, this serves the backend "none"."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from arviz_plots.backend.alias_utils import get_contrast_colors

from ...display.names import plain
from ..layout import Place, Sheet
from ..lettering import SMALL
from ..scene import FAINT, INK, MUTED, PAPER, Area, Line, Mark, Points, Texts

Artists = dict[str, list[Any]]


class Dialect:
    name = "none"
    #: An em in the backend's unit of length, and how many of those make an inch.
    em, per_inch = 14.0, 96.0
    #: The backend's words for shapes and dashes, where they differ from the scene's.
    words: ClassVar[Mapping[str, str]] = {}
    line_options: ClassVar[Mapping[str, Any]] = {}

    def __init__(self) -> None:
        self.backend = import_module(f"arviz_plots.backend.{self.name}")
        paper = self.backend.get_background_color()
        shades = (paper, *get_contrast_colors(paper))
        self._colors = dict(zip((PAPER, INK, MUTED, FAINT), shades, strict=True))
        self._colors |= {
            f"C{i}": c for i, c in enumerate(self.backend.get_default_aes("color", 10))
        }

    @property
    def ems_per_inch(self) -> float:
        return self.per_inch / self.em

    def color(self, alias: str) -> Any:
        return self._colors.get(alias, alias)

    def word(self, word: str) -> str:
        return self.words.get(word, word)

    def marker_size(self, diameter: float) -> float:
        return (diameter * self.em) ** 2

    def figure_options(self, sheet: Sheet) -> dict[str, Any]:
        size = round(sheet.width * self.em), round(sheet.height * self.em)
        return {"figsize": size, "figsize_units": "dots"}

    def draw(self, mark: Mark, target: Any) -> list[Any]:
        x, color = np.atleast_1d(np.asarray(mark.x, float)), self.color(mark.color)
        if not x.size:
            return []

        def along(values: Any) -> np.ndarray:
            return np.broadcast_to(np.asarray(values, float), x.shape).copy()

        look: dict[str, Any]
        match mark:
            case Line():
                look = {"width": mark.width * self.em, "linestyle": self.word(mark.dash)}
                look |= self.line_options
                return [self.backend.line(x, along(mark.y), target, color=color, **look)]
            case Area():
                ends = along(mark.bottom), along(mark.top)
                return [
                    self.backend.fill_between_y(x, *ends, target, color=color, alpha=mark.alpha)
                ]
            case Points():
                look = {"marker": self.word(mark.shape), "size": self.marker_size(mark.size)}
                look |= {"edgecolor": color, "facecolor": self.fill(mark), "width": 0.11 * self.em}
                return [self.backend.scatter(x, along(mark.y), target, **look)]
            case Texts():
                look = {"color": color, "size": SMALL * self.em, "horizontal_align": mark.align}
                return self.write(x, along(mark.y), mark, target, look)

    def fill(self, mark: Points) -> Any:
        return self.color(PAPER if mark.hollow else mark.color)

    def write(
        self, x: np.ndarray, y: np.ndarray, mark: Texts, target: Any, look: dict[str, Any]
    ) -> list[Any]:
        return [self.backend.text(x, y, [plain(text) for text in mark.texts], target, **look)]

    def frame(self, place: Place, target: Any) -> Artists:
        """Set the limits, ticks and labels, and write the title and the captions."""
        panel, backend = place.panel, self.backend
        backend.xlim(panel.x.limits, target)
        backend.ylim(panel.y.limits, target)
        backend.xticks(place.x_ticks.positions, list(map(plain, place.x_ticks.labels)), target)
        backend.yticks(place.y_ticks.positions, list(map(plain, place.y_ticks.labels)), target)
        backend.xlabel(plain(panel.x.label), target)
        backend.ylabel(plain(panel.y.label), target)
        captions = [backend.title(plain(caption.text), target) for caption in panel.captions]
        return {"title": [backend.title(plain(panel.title), target)], "caption": captions}

    def finish(self, figure: Any, sheet: Sheet, targets: list[Any]) -> Any:
        """Add the legend, and return the figure."""
        figure["legend"] = [plain(label) for _, label in sheet.keys]
        return figure
