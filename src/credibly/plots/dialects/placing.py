"""A matplotlib figure that measures its text only after someone has changed it."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..layout import Sheet


class PlacedFigure(Figure):
    """The sheet has made room for our own text. A layout engine would measure it all again."""

    _placed = False

    def place(self, sheet: Sheet, targets: list[Any], ems_per_inch: float) -> None:
        for place, target in zip(sheet.places, targets, strict=True):
            (left, right), (bottom, top) = sheet.shares(place)
            target.set_position((left, bottom, right - left, top - bottom))
            target.set_in_layout(True)
        self._making_room = ConstrainedLayoutEngine(
            w_pad=0.65 / ems_per_inch, h_pad=0.5 / ems_per_inch, wspace=0, hspace=0
        )
        self._as_built, self._margins = self._contents(), dict(vars(self.subplotpars))
        self._titles = {target: target.title.get_transform() for target in targets}
        self._placed = True

    def colorbar(self, *args: Any, **keywords: Any) -> Any:
        """Without an engine, it would take its room in a way that the engine cannot follow."""
        if self._placed and self.get_layout_engine() is None:
            self.set_layout_engine(self._making_room)
        return super().colorbar(*args, **keywords)

    def tight_layout(self, *, rect: Any = None, **pads: Any) -> None:
        """Matplotlib's own overlooks the legend, and the width of captions."""
        if rect is not None:
            self._making_room.set(rect=(*rect[:2], rect[2] - rect[0], rect[3] - rect[1]))
        self._as_built = []

    def draw(self, renderer: Any) -> None:
        for axes, ours in self._titles.items() if self._placed else ():
            # `set_title` puts a title back on the frame, where the captions stand.
            if axes.title.get_transform().transform((0, 0))[1] < ours.transform((0, 0))[1]:
                axes.title.set_transform(ours)
        # An engine or margins of the user's own come first.
        free = self._placed and self._margins == vars(self.subplotpars)
        if free and self.get_layout_engine() is None and self._contents() != self._as_built:
            self._making_room.execute(self)
        super().draw(renderer)

    def _contents(self) -> list[Any]:
        """What decides how much room the text needs."""
        found: list[Any] = [*self.get_size_inches().round(1), *self.get_children()]
        for axes in self.axes:
            found += [*axes.get_children(), *axes.viewLim.extents]
            found += [axes.get_title(side) for side in ("left", "center", "right")]
            texts = [axes.title]
            for axis in (axes.xaxis, axes.yaxis):
                found += [axis.get_label_text(), axis.get_major_formatter(), axis.get_tick_params()]
                texts += [axis.label, axis.get_major_ticks(1)[0].label1]
            found += [(text.get_fontsize(), text.get_rotation()) for text in texts]
        return found
