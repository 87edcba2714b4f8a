"""The page that both dashboards share: the controls, and the view that they stand for."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any

import panel as pn

from ..inputs.arguments import one_level
from ..inputs.types import Kind
from ..marginals.kinds import KINDS
from ..measures.interval import interval_kind
from .frame import Frame
from .slider import Check, Slider, share
from .view import STYLE, View, shown

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (6, 0)}
_WRAPPED = ".bk-btn-group { flex-wrap: wrap } .bk-btn-group > .bk-btn { flex: 1 0 30% }"


def text(words: str, css: str = "font-size:13px;color:#52606d") -> pn.pane.HTML:
    return pn.pane.HTML(
        f'<div style="font-family:system-ui,sans-serif;{css}">{escape(words)}</div>',
        disable_math=True,
        **WIDE,
    )


def heading(words: str) -> pn.pane.HTML:
    return text(words, "font-size:15px;font-weight:600;margin-top:8px")


def _level(value: float) -> float:
    if not 0 < value < 100 or value == 1:
        raise ValueError("Type a level between 0 and 1, such as 0.95, or a percentage.")
    return share(value)


class Page(pn.viewable.Viewer):
    """Subclasses add their controls, and say which view those stand for."""

    def __init__(self, ci_prob: float, ci_kind: Kind | None) -> None:
        super().__init__()
        ci_prob = one_level(ci_prob, "ci_prob")
        self._paused = False
        #: All that the user has set, as text. The address holds it.
        self.memory = {} if ci_kind is None else {"kind": interval_kind(ci_kind)}
        self.served = False
        self._sliders: dict[str, Slider] = {}
        self.output = pn.pane.HTML(stylesheets=[STYLE], disable_math=True, **WIDE)
        self.frame = Frame(output=self.output, sizing_mode="stretch_width", margin=0)
        self.level = self.slider(
            "level", "Level", _level, ci_prob, min(0.5, ci_prob), max(0.995, ci_prob), 0.005
        )
        self.kind = pn.widgets.RadioButtonGroup(
            options={kind.short: name for name, kind in KINDS.items()},
            stylesheets=[_WRAPPED],
            **WIDE,
        )
        self.kind.param.watch(lambda event: self.remember({"kind": event.new}), "value")

    @abstractmethod
    def view(self) -> View: ...

    @abstractmethod
    def controls(self) -> list[pn.viewable.Viewable]: ...

    def slider(
        self, key: str, label: str, check: Check, value: float, *track: float, **more: int
    ) -> Slider:
        """One that must have a value. `track` is its start, end and step."""
        ends = dict(zip(("start", "end", "step"), track, strict=True))
        self._sliders[key] = Slider(check, value, label=label, **ends, **more, **WIDE)
        self._sliders[key].param.watch(lambda event: self.remember({key: event.new}), "text")
        return self._sliders[key]

    def interval(self) -> dict[str, Any]:
        return {"ci_prob": self.level.number, "ci_kind": self.kind.value}

    def remember(self, moves: Mapping[str, str]) -> None:
        """Take in what the user did. Moves that the page makes itself are not the user's."""
        if not self._paused:
            self.memory |= moves
            self.refresh()

    def recall(self) -> None:
        """Set the controls from the memory."""
        for key, slider in self._sliders.items():
            slider.text = self.memory.get(key, slider.text)

    def recall_kind(self, usual: str) -> None:
        self.kind.value = self.memory["kind"] if self.memory.get("kind") in KINDS else usual

    def refresh(self) -> None:
        with self._on_our_own():
            self.output.object = shown(self._current_view)
        if self.served:
            self.frame.address = dict(self.memory)

    def _current_view(self) -> View:
        self.recall()
        return self.view()

    @contextmanager
    def _on_our_own(self) -> Iterator[None]:
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def __panel__(self) -> pn.viewable.Viewable:
        title = text("Is the effect large enough to matter?", "font-size:24px;font-weight:650")
        rule = text(
            "Set a region of practical equivalence (ROPE), and see where the credible interval "
            "falls."
        )
        self.frame.controls = pn.Column(
            *self.controls(),
            heading("Interval"),
            self.level,
            self.kind,
            sizing_mode="stretch_width",
        )
        return pn.Column(
            title,
            rule,
            self.frame,
            sizing_mode="stretch_width",
            max_width=1120,
            styles={"margin": "0 auto", "padding": "12px min(24px, 3vw)", "background": "white"},
        )
