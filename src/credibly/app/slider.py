"""A slider with a box to type in."""

import math
from typing import ClassVar

import param
from panel.reactive import ReactiveHTML


class Slider(ReactiveHTML):
    """The browser's own range input. Panel's cannot step further by key than by mouse."""

    label = param.String()
    value = param.Number(0.0)
    start = param.Number(0.0)
    end = param.Number(1.0)
    step = param.Number(0.01)
    steps_a_key = param.Integer(1)
    open_ended = param.Boolean(False, doc="Whether a typed value may lie off the track.")

    _template = """
    <div style="display:grid;grid-template-columns:1fr 5.5em;gap:2px 8px;align-items:center;
                font:14px system-ui,sans-serif;color:#1f2933">
      <span id="caption"></span>
      <input id="box" type="text" onchange="${script('typed')}"
             style="font:inherit;text-align:right;padding:3px 6px;border:1px solid #cbd2d9;
                    border-radius:5px"></input>
      <input id="track" type="range" oninput="${script('slid')}" onkeydown="${script('key')}"
             style="grid-column:1/3;margin:4px 0;accent-color:#2a6f97"></input>
    </div>
    """
    _scripts: ClassVar = {
        "render": """
            caption.textContent = data.label
            track.ariaLabel = data.label
            box.ariaLabel = data.label + " as a number"
            self.value()
        """,
        "value": """
            track.min = data.start; track.max = data.end; track.step = data.step
            track.value = Math.min(Math.max(data.value, data.start), data.end)
            box.value = String(data.value).replace("Infinity", "inf")
        """,
        "start": "self.value()",
        "end": "self.value()",
        "step": "self.value()",
        "slid": "data.value = track.valueAsNumber",
        "key": """
            const way = {ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1}[event.key]
            if (!way) return
            event.preventDefault()
            track.stepUp(way * data.steps_a_key)
            self.slid()
        """,
        "typed": """
            let typed = Number(box.value.replace("−", "-").replace(/inf$/i, "Infinity"))
            if (!data.open_ended) typed = Math.min(Math.max(typed, data.start), data.end)
            if (data.step == 1 && !data.open_ended) typed = Math.round(typed)
            if (box.value.trim() && !Number.isNaN(typed)) data.value = typed
            self.value()
        """,
    }

    def span(self, low: float, high: float) -> None:
        """Let the track cover these values, in a hundred to a thousand round steps."""
        decimals = 2 - math.floor(math.log10(high - low))
        step = 10.0**-decimals
        start, end = round(low - step, decimals), round(high + step, decimals)
        self.param.update(start=start, end=end, step=float(f"1e{-decimals}"))
