"""One view: a call of `summary` and `plot_posterior`, and the HTML that shows their results."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from matplotlib import pyplot

from ..display.names import Naming, plain
from ..display.words import joined
from ..measures import verdicts
from ..messages import CrediblyWarning
from ..plots.estimates import Estimate, estimates_of
from ..plots.posterior import plot_posterior
from ..stats.summary import summary
from ..wording.base import cautions
from .script import arguments, unwritten

_FIGURE_INCHES = (5.0, 2.2)
_SIDES = {"below": "p_below_rope", "in": "p_rope", "above": "p_above_rope"}
_NO_ROPE = "There is no verdict without a ROPE. Set both of its ends."

STYLE = """
.view { font: 14px/1.4 system-ui, sans-serif; color: #1f2933; display: grid; gap: 12px;
        grid-template-columns: minmax(0, 1fr); overflow-wrap: anywhere }
.view > *, .card { border: 1px solid #dde3e9; border-radius: 8px; padding: 10px 14px;
                            background: white; margin: 0; box-sizing: border-box }
.view > .figures { display: flex; flex-wrap: wrap; gap: 12px; border: 0; padding: 0;
                   background: none }
.figures > * { flex: 1 1 240px; min-width: 0 }
.figures > .shares { flex: 1 1 360px; display: flex; flex-wrap: wrap; gap: 8px }
.shares > .card { flex: 1; padding: 10px; white-space: nowrap }
.figures b { display: block; font-size: 20px; font-variant-numeric: tabular-nums }
small { color: #52606d; font-size: 13px }
.view > .verdict { border-left: 6px solid #7b8794 }
.view > .verdict.accept { border-left-color: #0072b2; background: #eef6fb }
.view > .verdict.reject { border-left-color: #d55e00; background: #fdf3ec }
.decision { font-size: 22px; margin-right: 10px }
.view > .caution { background: #fff8e1; border-color: #e8cf7f }
.view > figure { padding: 6px; text-align: center }
img { width: 100%; max-width: 660px; aspect-ratio: 5 / 2.2 }
pre { margin: 4px 0 0; font-size: 13px; white-space: pre-wrap; user-select: all }
"""


@dataclass
class View:
    data: Any
    setup: str  # The Python that gives `data`.
    keywords: dict[str, Any]

    def code(self) -> str:
        """Written from the very keywords that `parts` passes."""
        keywords, own = arguments(**self.keywords), unwritten(self.keywords)
        lines = [
            *(["import numpy as np"] if "np." in keywords else []),
            "import credibly as cr\n",
            self.setup,
            *([f"# {joined(own)}: as you gave to the dashboard."] if own else []),
            f"view = dict({keywords})",
            "result = cr.summary(data, **view)",
            "print(cr.table(result))",
            "cr.plot_posterior(data, **view).show()",
        ]
        return "\n".join(lines)

    def parts(self) -> Iterator[str]:
        rows = estimates_of(summary(self.data, **self.keywords).compute(), Naming())
        for row in rows:
            yield _verdict(row)
            yield from (
                _caution(plain(own)) for own in (row.records.warning, *cautions(row)) if own
            )
            yield _cards(row)
        yield self._image()
        yield f"<div><small>This view in Python</small><pre>{escape(self.code())}</pre></div>"

    def _image(self) -> str:
        drawn = plot_posterior(
            self.data,
            **self.keywords,
            visuals={"title": False, "caption": False},
            backend="matplotlib",
            figsize=_FIGURE_INCHES,
        )
        figure, picture = drawn.viz["figure"].item(), io.BytesIO()
        try:
            figure.savefig(picture, format="svg")
        finally:
            pyplot.close(figure)
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'<figure><img alt="The posterior and its interval" src="{source}"></figure>'


def shown(view: Callable[[], View]) -> str:
    """The view as HTML. Whatever goes wrong takes its place, so that no old result stays."""
    parts = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CrediblyWarning)
        try:
            for part in view().parts():
                parts.append(part)
        except Exception as error:
            expected = isinstance(error, ValueError | OSError)
            parts.append(_caution(str(error) if expected else f"{type(error).__name__}: {error}"))
    ours = [str(w.message) for w in caught if issubclass(w.category, CrediblyWarning)]
    parts[1:1] = map(_caution, dict.fromkeys(ours))
    return f'<div class="view">{"".join(parts)}</div>'


def _caution(text: str) -> str:
    return f'<p class="caution">{escape(text)}</p>'


def _verdict(row: Estimate) -> str:
    if not row.rope:
        return f'<p class="verdict" role="status">{_NO_ROPE}</p>'
    decision, words = row.text("decision"), plain(" ".join(verdicts.sentences(row)))
    return (
        f'<p class="verdict {decision}" role="status"><b class="decision">{decision}</b> '
        f"{escape(words)}</p>"
    )


def _cards(row: Estimate) -> str:
    def card(name: str, figure: str, more: str = "") -> str:
        below = f"<small>{escape(more)}</small>" if more else ""
        above = f"<small>{escape(plain(name))}</small>"
        return f'<div class="card">{above}<b>{escape(figure or "–")}</b>{below}</div>'

    median = f"median {row.shown('median')}" if row.has("median") else ""
    cards = [card(f"{row.records.interval_name()} of {row.name}", row.interval(), median)]
    if row.has("p_true"):
        cards = [card(f"probability of {row.name}", row.shown("p_true", "probability"))]
    if row.rope:
        shares = [card(f"{side} ROPE", row.percent(row[name])) for side, name in _SIDES.items()]
        cards.append(f'<div class="shares">{"".join(shares)}</div>')
    return f'<div class="figures">{"".join(cards)}</div>'
