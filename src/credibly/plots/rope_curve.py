"""The mass inside the ROPE against its width."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from arviz_base.labels import BaseLabeller
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import RowDigits, typeset
from ..display.words import given
from ..inputs.arguments import nulls, one_level, ropes
from ..inputs.containers import as_trace
from ..inputs.options import DEFAULT_PROB, takes_options
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, PerRow, Rope
from ..measures.interval import kind_for
from ..messages import spelt
from ..stats.rope_curve import rope_curve_of
from ..stats.summary import summary
from .collection import Canvas, FacetOptions
from .estimates import DECISION_LOOKS, Estimate, curves_of, estimates_of, headings_of, selected
from .facets import facets_of_rows
from .render import Size, check_panel_count
from .scene import INK, Axis, Caption, Key, Line, Panel, Points, box
from .visuals import Visuals

ROLES = ("curve", "reject", "accept", "given_rope")
_SHARES = (-0.03, 1.05)
#: The zones differ in lightness too, for greyscale.
_ZONE_ALPHA = {"reject": 0.18, "accept": 0.38}


@takes_options
def plot_rope_curve(
    data: Data,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    null: PerRow | None = None,
    rope: Rope | None = None,
    *,
    labels: Mapping[str, str] | None = None,
    labeller: BaseLabeller | None = None,
    math: bool = False,
    plot_collection: PlotCollection | None = None,
    visuals: Visuals | None = None,
    backend: str | None = None,
    col_wrap: int | None = None,
    figsize: Size | None = None,
    **options: Unpack[FacetOptions],
) -> PlotCollection:
    """The mass inside the ROPE against its half-width, and the widths where the decision changes.

    Readers can look up the decision for a ROPE of their own. The numbers are those of `rope_curve`.

    Parameters
    ----------
    data, ci_prob, ci_kind, null
        As in `rope_curve`: the ROPE is null ± the half-width.
    rope : (low, high) or dict, optional
        Your own ROPE, to mark on the curve. Its middle is then the centre.
    labels, labeller, math, plot_collection, visuals, backend, col_wrap, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        Its `data` holds the draws, and its panels are facets of their variables and dims.

    Examples
    --------
    >>> import credibly as cr
    >>> from scipy import stats
    >>> figure = cr.plot_rope_curve({"rate": stats.beta(76, 26)}, null=0.55, backend="none")
    >>> figure.get_viz("reject", "rate")["x"].round(2)
    array([0.  , 0.11])
    """
    canvas = Canvas(plot_collection, visuals, backend, col_wrap, figsize)
    data = as_trace(data)
    selection, shared = selected(data, canvas.takes(options))
    prob, kind = one_level(ci_prob, "ci_prob"), kind_for(selection, ci_kind)
    check_panel_count(selection.size)
    centre, own = _centres(selection, null, rope)
    found = summary(data, prob, kind, null, rope=rope, diagnostics=False, **shared).compute()
    curves = rope_curve_of(selection, centre, np.array(prob), kind, None, own, quiet=True)
    rows = estimates_of(found, naming := Naming(labels, labeller, math))
    naming.check(rows[0].records.known_names)
    draws, facets, kept = facets_of_rows(selection, headings_of(selection, naming))
    size, each = (24.0, 12.0) if len(kept) == 1 else (17.0, 8.0), curves_of(curves)
    panels = [_panel(rows[i], each[i], *size) for i in kept]
    for panel, facet in zip(panels, facets, strict=True):
        panel.facet = facet
    by = f"by the {rows[0].interval_name}"
    keys: list[Key] = [
        (box(word, (0, 1), _SHARES, DECISION_LOOKS[word][0], alpha), f"{word}, {by}")
        for word, alpha in _ZONE_ALPHA.items()
    ]
    if rope is not None:
        keys.append((Points("given_rope", [], []), "the given ROPE"))
    return canvas.draw(draws, panels, ROLES, keys, key_text=f"decided {by}", main=INK)


def _centres(
    selection: Selection, null: PerRow | None, rope: Rope | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's centre, and the half-width of its own ROPE."""
    centre, (low, high) = nulls(selection, null), ropes(selection, rope)
    if np.isinf([low, high]).any() or (low > high).any():
        raise ValueError(
            f"A ROPE curve widens the ROPE about its middle, so {spelt('rope')} needs two finite "
            "ends, the lower first. For a one-sided ROPE, use `plot_posterior`."
        )
    middle, half = (low + high) / 2, (high - low) / 2
    if null is not None and (np.abs(middle - centre) > 1e-6 * half).any():
        raise ValueError(
            f"{spelt('rope')} is not centred on {spelt('null')}, so it is not on the curve. "
            "Give only one."
        )
    return np.where(np.isnan(middle), centre, middle), half


def _panel(row: Estimate, curve: Mapping[str, Any], width: float, height: float) -> Panel:
    reach = curve["half_width"][-1] if row.available else 1.0
    x = Axis((0.0, reach), label=f"ROPE half-width about {given(curve['null'])}")
    y = Axis(_SHARES, "percent", "mass in ROPE")
    panel = Panel(row.panel_name, x, y, width, height, [], row.title)
    if not row.available:
        panel.captions = [Caption("no estimate"), *row.note_captions]
        return panel
    reject, accept = float(curve["reject_below"]), float(curve["accept_from"])
    for word, ends in (("reject", (0.0, reject)), ("accept", (accept, reach))):
        if ends[0] < ends[1]:
            zone = np.minimum(ends, reach)
            panel.marks.append(box(word, zone, _SHARES, DECISION_LOOKS[word][0], _ZONE_ALPHA[word]))
    panel.marks.append(Line("curve", curve["half_width"], curve["p_rope"], INK, 0.15))
    own = (row["rope_upper"] - row["rope_lower"]) / 2
    digits = RowDigits(accept, (reject, accept), [0.0, own])
    first = f"reject below {typeset(digits.limit(reject))}" if reject > 0 else "never reject"
    second = f"accept from {typeset(digits.limit(accept))}" if accept < np.inf else "never accept"
    panel.captions = [Caption(f"{first}, {second}")]
    if row.rope:
        panel.marks.append(Points("given_rope", own, row["p_rope"]))
        text = f"{row.percent(row['p_rope'])} in {row.rope_text}: {row.text('decision')}"
        panel.captions.append(Caption(text))
    panel.captions += row.note_captions
    return panel
