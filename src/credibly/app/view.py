"""One view: a call of `summary` and `plot_posterior`, and the HTML that shows their results."""

import base64
import io
import warnings
from dataclasses import dataclass
from html import escape
from typing import Any

from matplotlib import pyplot

from ..display.names import Naming
from ..messages import CrediblyWarning
from ..plots.estimates import Estimate, estimates_of
from ..plots.posterior import plot_posterior
from ..stats.summary import summary

_FIGURE_INCHES = (7.0, 3.3)
_REASONS = {
    "accept": "The interval lies inside the ROPE: equivalent for practical purposes.",
    "reject": "The interval and the ROPE have no point in common.",
    "undecided": "The interval lies partly inside the ROPE and partly outside.",
    "unavailable": "There is no interval to decide by.",
}
_SIDES = {"below": "p_below_rope", "in": "p_rope", "above": "p_above_rope"}

STYLE = """
.view { font: 14px/1.4 system-ui, sans-serif; color: #1f2933; display: grid; gap: 12px;
        grid-template-columns: minmax(0, 1fr) }
.view > *, .figures > div { border: 1px solid #dde3e9; border-radius: 8px; padding: 10px 14px;
                            background: white; margin: 0; box-sizing: border-box }
.view > .figures { display: flex; flex-wrap: wrap; gap: 12px; border: 0; padding: 0;
                   background: none }
.figures > div { flex: 1; white-space: nowrap }
.figures b { display: block; font-size: 20px; font-variant-numeric: tabular-nums }
small { color: #52606d; font-size: 13px }
.view > .verdict { border-left: 6px solid #7b8794 }
.view > .verdict.accept { border-left-color: #0072b2; background: #eef6fb }
.view > .verdict.reject { border-left-color: #d55e00; background: #fdf3ec }
.decision { font-size: 22px; margin-right: 10px }
.view > .caution { background: #fff8e1; border-color: #e8cf7f }
.view > img { width: 100%; aspect-ratio: 7 / 3.3 }
pre { margin: 4px 0 0; font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere;
      user-select: all }
"""


@dataclass
class View:
    data: Any
    setup: str  # The Python that gives `data`.
    keywords: dict[str, Any]

    def code(self) -> str:
        """Written from the very keywords that `html` passes."""
        keywords = ", ".join(f"{name}={_literal(value)}" for name, value in self.keywords.items())
        return (
            f"import credibly as cr\n\n{self.setup}\nview = dict({keywords})\n"
            "result = cr.summary(data, **view)\nfigure = cr.plot_posterior(data, **view)"
        )

    def html(self) -> str:
        parts = []
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CrediblyWarning)
            try:
                result = summary(self.data, **self.keywords).compute()
                parts += [_readout(row) for row in estimates_of(result, Naming())]
                parts.append(self._image())
            except (ValueError, OSError) as error:
                parts.append(_caution(str(error)))
        ours = [str(w.message) for w in caught if issubclass(w.category, CrediblyWarning)]
        parts += map(_caution, dict.fromkeys(ours))
        parts.append(
            f"<div><small>This view in Python</small><pre>{escape(self.code())}</pre></div>"
        )
        return f'<div class="view">{"".join(parts)}</div>'

    def _image(self) -> str:
        drawn = plot_posterior(
            self.data, **self.keywords, backend="matplotlib", figsize=_FIGURE_INCHES
        )
        figure, picture = drawn.viz["figure"].item(), io.BytesIO()
        try:
            figure.savefig(picture, format="svg")
        finally:
            pyplot.close(figure)
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'<img alt="The posterior, its interval and the ROPE" src="{source}">'


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))})"
    return f"float('{value}')" if value in (float("inf"), float("-inf")) else repr(value)


def _caution(text: str) -> str:
    return f'<p class="caution">{escape(text)}</p>'


def _readout(row: Estimate) -> str:
    decision = row.text("decision")
    figures = {f"{row.records.interval_name()} of {row.name}": row.interval()}
    figures |= {f"{side} the ROPE": row.percent(row[column]) for side, column in _SIDES.items()}
    cards = "".join(
        f"<div><small>{escape(name)}</small><b>{escape(text or '–')}</b></div>"
        for name, text in figures.items()
    )
    return (
        f'<p class="verdict {decision}" role="status"><b class="decision">{decision}</b> '
        f'{_REASONS[decision]}</p><div class="figures">{cards}</div>'
    )
