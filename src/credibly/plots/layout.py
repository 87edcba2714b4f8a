"""Where each panel stands, in ems: its frame, and the margins that its text needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..messages import spelt
from .lettering import LEADING, SMALL, TITLE, widest, width_of, wrapped
from .scene import Caption, Key, Panel
from .ticks import Ticks, ticks_of

LINE = SMALL * LEADING
#: Between a frame and the text above it.
CLEARANCE = 0.45
_LEAST_FRAME = 3.0


@dataclass
class Place:
    """A panel's frame, margins and lettering. Captions are padded to align the titles of a row."""

    panel: Panel
    width: float
    height: float
    title: list[str]
    captions: list[Caption]
    x_label: list[str]
    y_label: list[str]
    x_ticks: Ticks
    y_ticks: Ticks
    left: float = 0.0
    right: float = 0.0
    top: float = 0.0
    bottom: float = 0.0
    #: Of the frame's top left corner, from the figure's.
    corner: tuple[float, float] = (0.0, 0.0)


@dataclass
class Sheet:
    places: list[Place]
    columns: int
    width: float
    height: float
    keys: Sequence[Key]
    key_columns: int
    key_height: float

    def shares(self, place: Place) -> tuple[np.ndarray, np.ndarray]:
        """A frame's left and right, and its bottom and top, as shares of the figure."""
        left, top = place.corner
        across = np.array([left, left + place.width]) / self.width
        return across, 1 - np.array([top + place.height, top]) / self.height


def lay_out(
    panels: Sequence[Panel], columns: int, keys: Sequence[Key], size: Sequence[float] | None
) -> Sheet:
    """With a `size`, the frames grow or shrink to fill it. Text keeps its size."""
    frames = np.array([(panel.width, panel.height) for panel in panels], float)
    sheet = _arranged(panels, frames, columns, keys)
    if size is None:
        return sheet
    elastic = np.array([(not panel.bare, True) for panel in panels])
    # A new width wraps the text anew, which changes the margins.
    for _ in range(3):
        across, down = (frames * elastic)[:columns, 0].sum(), frames[::columns, 1].sum()
        growth = np.subtract(size, (sheet.width, sheet.height)) / (across, down)
        frames = frames * (1 + growth * elastic)
        if (frames[elastic] < np.minimum(_LEAST_FRAME, [p.height for p in panels]).min()).any():
            raise ValueError(
                f"{spelt('figsize')} leaves no room for the panels beside their text. Give a "
                "larger one, draw fewer parameters, or lower matplotlib's rcParams['font.size']."
            )
        sheet = _arranged(panels, frames, columns, keys)
    sheet.width, sheet.height = size
    return sheet


def _arranged(
    panels: Sequence[Panel], frames: np.ndarray, columns: int, keys: Sequence[Key]
) -> Sheet:
    places = [lettered(panel, *frame) for panel, frame in zip(panels, frames.tolist(), strict=True)]
    x = y = 0.0
    for column in (places[start::columns] for start in range(columns)):
        left, right = max(p.left for p in column), max(p.right for p in column)
        width = max(p.width for p in column)
        for place in column:
            place.left, place.right, place.width, place.corner = left, right, width, (x + left, 0)
        x += left + width + right
    for row in (places[start : start + columns] for start in range(0, len(places), columns)):
        lines, height = max(len(p.captions) for p in row), max(p.height for p in row)
        top = 0.7 + CLEARANCE + lines * LINE + max(len(p.title) for p in row) * TITLE * LEADING
        bottom = max(p.bottom for p in row)
        for place in row:
            place.captions += [Caption("")] * (lines - len(place.captions))
            place.top, place.bottom, place.height = top, bottom, height
            place.corner = place.corner[0], y + top
        y += top + height + bottom
    entries = [width_of(label) + 3.6 for _, label in keys]
    x = max([x, *entries])
    lines = 1 if sum(entries) <= x else -(-len(keys) // int(x // max(entries)))
    key_height = 0.9 + 1.4 * lines if keys else 0.0
    return Sheet(places, columns, x, y + key_height, keys, -(-len(keys) // lines), key_height)


def lettered(panel: Panel, width: float, height: float) -> Place:
    captions = [
        Caption(line, caption.color, caption.bold)
        for caption in panel.captions
        for line in wrapped(caption.text, width, bold=caption.bold)
    ]
    x_ticks, y_ticks = ticks_of(panel.x, width, True), ticks_of(panel.y, height, False)
    x_label, y_label = wrapped(panel.x.label, width), wrapped(panel.y.label, height)
    title = wrapped(panel.title, width, TITLE, bold=True)
    place = Place(panel, width, height, title, captions, x_label, y_label, x_ticks, y_ticks)
    # The outermost labels may hang over the ends of the frame.
    place.left = place.right = 0.7 if panel.bare else 1.0
    for at, label in zip(x_ticks.positions, x_ticks.labels, strict=True):
        half = 0.7 + (0.5 if x_ticks.upright else width_of(label) / 2)
        share = float(panel.x.share(at))
        place.left = max(place.left, half - share * width)
        place.right = max(place.right, half - (1 - share) * width)
    if y_ticks.labels:
        place.left = max(place.left, 2.1 + widest(y_ticks.labels) + len(y_label) * LINE)
    place.bottom = 1.4 + (widest(x_ticks.labels) if x_ticks.upright else 1.0)
    place.bottom += len(x_label) * LINE + 0.4 * bool(x_label)
    return place
