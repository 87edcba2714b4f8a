"""A slider with a box to type in."""

import math
import re
from collections.abc import Callable
from typing import Any, ClassVar

import param
from panel.reactive import ReactiveHTML

#: Gives the value that a typed number stands for, or raises a ValueError that says what would do.
Check = Callable[[float], float]


def number_in(text: str) -> float:
    """As people type it: "0,2", "−1", "95%", "∞"."""
    plain = re.sub(r"\s", "", text).replace("−", "-").replace("∞", "inf")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}%?", plain):
        raise ValueError(f"Type {plain.replace(',', '')} or {plain.replace(',', '.')}.")
    try:
        value = float(plain.replace(",", ".").removesuffix("%"))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError("Type a number, such as 0.2.")
    return hundredths(value) if plain.endswith("%") else value


def hundredths(value: float) -> float:
    return float(f"{value / 100:.15g}")


def share(value: float) -> float:
    """A number above 1 can only be a percentage."""
    if not 0 <= value <= 100:
        raise ValueError("Type a share from 0 to 1, or a percentage.")
    return hundredths(value) if value > 1 else value


class Slider(ReactiveHTML):
    """The browser's own range input. Panel's cannot step further by key than by mouse.

    The browser sends only `text`, which is never overwritten: what is unclear gets a `remark`.
    """

    label = param.String()
    text = param.String()
    #: None while the box is empty or has a `problem`.
    value = param.Number(None, allow_None=True)
    remark = param.String()
    start = param.Number(0.0)
    end = param.Number(1.0)
    step = param.Number(0.01)
    steps_a_key = param.Integer(1)

    _template = """
    <div style="display:grid;grid-template-columns:1fr 7em;gap:2px 8px;align-items:center;
                font:14px system-ui,sans-serif;color:#1f2933">
      <span id="caption"></span>
      <input id="box" type="text" placeholder="not set" oninput="${script('typing')}"
             onchange="${script('typed')}" onkeydown="${script('box_key')}"
             style="font:inherit;text-align:right;padding:3px 6px;border:1px solid #cbd2d9;
                    border-radius:5px;min-width:0"></input>
      <input id="track" type="range" oninput="${script('slid')}" onkeydown="${script('track_key')}"
             style="grid-column:1/3;margin:4px 0;accent-color:#2a6f97"></input>
      <small id="aside" style="grid-column:1/3;color:#8a4b00;overflow-wrap:anywhere"></small>
    </div>
    """
    # JupyterLab cannot see that a key went to an input of ours, and would take it as a shortcut.
    _scripts: ClassVar = {
        "render": """
            caption.textContent = data.label
            track.ariaLabel = data.label
            box.ariaLabel = data.label + " as a number"
            self.text()
        """,
        "text": "box.value = data.text; self.value(); self.typing()",
        "value": """
            track.min = data.start; track.max = data.end; track.step = data.step
            track.style.opacity = data.value === null ? 0.45 : 1
            const wanted = data.value ?? (data.start + data.end) / 2
            if (track.value !== data.text)
                track.value = Math.min(Math.max(wanted, data.start), data.end)
        """,
        "start": "self.value()",
        "end": "self.value()",
        "step": "self.value()",
        "remark": "self.typing()",
        "typing": """
            aside.textContent = box.value === data.text ? data.remark : "Press Enter to apply."
        """,
        "typed": """
            data.text = box.value
            box.dispatchEvent(new Event("input", {bubbles: true, composed: true}))
        """,
        "slid": "box.value = track.value; self.typed()",
        "box_key": """
            event.stopPropagation()
            if (event.key === "Enter") self.typed()
        """,
        "track_key": """
            event.stopPropagation()
            const way = {ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1}[event.key]
            if (!way) return
            event.preventDefault()
            track.stepUp(way * data.steps_a_key)
            self.slid()
        """,
    }

    def __init__(self, check: Check, value: float | None = None, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._check, self._reading = check, False
        #: Why the text is no value.
        self.problem = ""
        self.param.watch(self._read, "text")
        self.param.watch(self._write, "value")
        self.value = value

    def _read(self, *events: object) -> None:
        value, remark, self.problem = None, "", ""
        try:
            if self.text.strip():
                value = self._check(typed := number_in(self.text))
                remark = "" if value == typed else f"Read as {text_of(value)}."
        except ValueError as error:
            remark, self.problem = str(error), f"{self.label} cannot be “{self.text}”. {error}"
        self._reading = True
        try:
            self.param.update(value=value, remark=remark)
        finally:
            self._reading = False

    def _write(self, *events: object) -> None:
        if not self._reading:
            self.text = text_of(self.value)

    @property
    def number(self) -> float:
        """The value, where there must be one."""
        if self.value is None:
            raise ValueError(self.problem or f"{self.label} is empty. Type a number.")
        return self.value

    def span(self, low: float, high: float) -> None:
        """Let the track cover these values, in a hundred to a thousand round steps."""
        decimals = 2 - math.floor(math.log10(high - low))
        step = float(f"1e{-decimals}")
        self.param.update(start=round(low, decimals), end=round(high, decimals), step=step)


def text_of(value: float | None) -> str:
    """With every digit, so that it reads back the same."""
    if value is None or math.isnan(value):
        return ""
    return repr(float(value)).removesuffix(".0")
