"""The page that both dashboards share: controls on the left, the view on the right."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import panel as pn

from ..inputs.arguments import one_level
from ..measures.interval import interval_kind
from .slider import Slider
from .view import STYLE, View

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (6, 0)}


def text(words: str, css: str = "font-size:13px;color:#52606d") -> pn.pane.HTML:
    return pn.pane.HTML(
        f'<div style="font-family:system-ui,sans-serif;{css}">{escape(words)}</div>',
        disable_math=True,
        **WIDE,
    )


def heading(words: str) -> pn.pane.HTML:
    return text(words, "font-size:15px;font-weight:600;margin-top:8px")


class Page(pn.viewable.Viewer):
    """Subclasses add their controls, and say which view those stand for."""

    def __init__(self, ci_prob: float, ci_kind: str) -> None:
        super().__init__()
        ci_prob = one_level(ci_prob, "ci_prob")
        self._paused = False
        self.output = pn.pane.HTML(stylesheets=[STYLE], disable_math=True, **WIDE)
        self.level = self.slider("Level", ci_prob, min(0.5, ci_prob), max(0.995, ci_prob), 0.005)
        kinds = {kind.upper(): kind for kind in ("hdi", "eti", "hdr")}
        self.kind = pn.widgets.RadioButtonGroup(options=kinds, value=interval_kind(ci_kind), **WIDE)
        self.kind.param.watch(self.refresh, "value")

    @abstractmethod
    def view(self) -> View: ...

    @abstractmethod
    def controls(self) -> list[Any]: ...

    def slider(
        self, label: str, value: float, start: float, end: float, step: float, **more: Any
    ) -> Slider:
        slider = Slider(label=label, value=value, start=start, end=end, step=step, **more, **WIDE)
        slider.param.watch(self.refresh, "value")
        return slider

    def interval(self) -> dict[str, Any]:
        return {"ci_prob": self.level.value, "ci_kind": self.kind.value}

    def refresh(self, *events: Any) -> None:
        if not self._paused:
            self.output.object = self.view().html()

    @contextmanager
    def together(self) -> Iterator[None]:
        """Move several controls, and draw once."""
        was_paused, self._paused = self._paused, True
        try:
            yield
        finally:
            self._paused = was_paused
        self.refresh()

    def __panel__(self) -> pn.viewable.Viewable:
        title = text("Is the effect large enough to matter?", "font-size:24px;font-weight:650")
        rule = text(
            "Set a region of practical equivalence (ROPE), and see where the credible interval "
            "falls."
        )
        side = pn.Column(
            *self.controls(),
            heading("Interval"),
            self.level,
            self.kind,
            width=270,
            margin=(0, 28, 0, 0),
        )
        return pn.Column(
            title,
            rule,
            pn.Row(side, self.output, sizing_mode="stretch_width"),
            sizing_mode="stretch_width",
            max_width=1120,
            styles={"margin": "0 auto", "padding": "12px 24px", "background": "white"},
        )
