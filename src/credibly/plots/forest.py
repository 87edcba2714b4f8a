"""A row for each parameter: nested intervals, its ROPE, and the estimates in print."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack, cast

import numpy as np
from arviz_base.labels import BaseLabeller
from arviz_plots import PlotCollection

from ..display.names import Naming, literal, marked
from ..display.numbers import RowDigits, level, typeset
from ..inputs.arguments import levels
from ..inputs.containers import as_trace
from ..inputs.labels import as_names
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.types import Data, Kind, Levels, PerRow, Rope
from ..marginals.kinds import KINDS
from ..measures.interval import interval_kind
from ..results.account import is_result
from ..stats.fits import is_several
from .columns import Column, flanked
from .entries import Block, Entry, Sections, arranged, blocks_of, heights_of
from .estimates import Estimate, trouble_captions
from .forest_fits import Fits, with_overall
from .forest_marks import DENSITY_HEIGHT, ROLES, STUDY_DROP, forest_panel, values_of
from .render import Size, render
from .scene import INK
from .studies import ByStudy, with_studies
from .visuals import Visuals

_INDENT = 0.9


@takes_options
def plot_forest(
    data: Data,
    ci_prob: Levels | None = None,
    ci_kind: Kind | None = None,
    null: PerRow | None = None,
    threshold: PerRow | None = None,
    rope: Rope | None = None,
    *,
    inner_prob: float | None = 0.5,
    log: bool | None = None,
    xlabel: str | None = None,
    group_rows: bool = False,
    sections: Sections | None = None,
    density: bool = False,
    observed: ByStudy | None = None,
    se: ByStudy | None = None,
    pooled: str | Sequence[str] | None = None,
    prediction: str | tuple[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    labeller: BaseLabeller | None = None,
    math: bool = False,
    visuals: Visuals | None = None,
    backend: str | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """A forest plot: nested intervals and each row's own ROPE, beside the numbers of `summary`.

    Colour and marker show the decision. `dim="draw"` gives a row for each chain.

    Parameters
    ----------
    data
        Anything that `summary` takes; a dict of whole fits, by the model's name; or the result of
        `summary` or `sensitivity`.
    ci_prob, ci_kind, null, threshold, rope
        As in `summary`. The level is 0.95 by default. Several nest, and the widest is printed and
        decides.
    inner_prob : float or None, default 0.5
        The level of the thick interval inside a single `ci_prob`. A one-sided limit has none.
    log : bool, optional
        A log axis. By default, where every row is a ratio or was transformed by `np.exp`.
    xlabel : str, optional
    group_rows : bool, default False
        Put the rows of each variable under its name.
    sections : dict, optional
        From a heading to the variables or rows that stand under it. Any others follow.
    density : bool, default False
        Draw each row's density over its interval. On a log axis it is that of the logarithm.
    observed, se : DataArray, Series or str, optional
        Each study's estimate and standard error, before any `transform`: matched by label, or
        named in `observed_data` or `constant_data`. Their interval is estimate ± z · se.
    pooled : str or list of str, optional
        The variables or rows to draw last, as diamonds. Without `var_names`, other variables that
        are single numbers, such as the spread of the studies, are then left out.
    prediction : str or (mean, sd), optional
        The variable that holds the effect in a new study; or the two variables of its normal
        distribution.
    labels, labeller, math, visuals, backend, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the panels "labels", "forest" and "estimates" along the dim `panel`.

    Examples
    --------
    >>> import credibly as cr
    >>> from arviz_base import load_arviz_data
    >>> trace = load_arviz_data("non_centered_eight")
    >>> figure = cr.plot_forest(trace, var_names="theta", pooled="mu", backend="none")
    >>> len(figure.get_viz("pooled", panel="forest"))
    1
    """
    if se is not None and observed is None:
        raise ValueError("`se` holds the standard errors of `observed`. Give both.")
    several = cast(Mapping[str, Data], data if is_several(data) else {"": data})
    every = {name: as_trace(fit) for name, fit in several.items()}
    given = {"ci_prob": ci_prob, "ci_kind": ci_kind, "null": null, "threshold": threshold}
    keywords: dict[str, Any] = {k: v for k, v in (given | {"rope": rope}).items() if v is not None}
    keywords |= dict(options)
    overall = [] if pooled is None else as_names(pooled)
    if not any(map(is_result, every.values())):
        prob = levels(keywords.get("ci_prob", DEFAULT_PROB), "ci_prob")
        nests = not prob.ndim and (ci_kind is None or not KINDS[interval_kind(ci_kind)].one_sided)
        if nests and inner_prob is not None and levels(inner_prob, "inner_prob") < prob:
            prob = np.array([prob, inner_prob])
        keywords |= {"ci_prob": prob, "diagnostics": False}
        keywords |= with_overall(every, options, overall, prediction)
    fits = Fits(every, keywords, Naming(labels, labeller, math))
    fits.set_apart(overall, prediction)
    models = {literal(name): own for name, own in fits.entries.items()}
    blocks = blocks_of(models, keywords.get("var_names"), keywords.get("filter_vars"))
    blocks.sort(key=lambda block: ("interval", "pooled", "prediction").index(block[0].role))
    if observed is not None:
        selection = fits.selection(next(iter(fits.entries)), "observed")
        blocks = with_studies(blocks, selection, observed, se, fits.rows[0].probs[0])
    log = _is_log(log, blocks, fits.rows)
    if density:
        fits.add_shapes(log)

    lines = arranged(blocks, sections, group_rows, math)
    beside = any(line.study and line.row for line in lines)
    pitch = (DENSITY_HEIGHT + 0.3 if density else 1.0) + (STUDY_DROP if beside else 0.0)
    heights = heights_of(lines, pitch)
    if density and lines[0].role != "heading":
        heights -= DENSITY_HEIGHT - 0.5
    plot, keys = forest_panel(lines, heights, log, null is not None)
    plot.x.label = ("log scale" if log else "") if xlabel is None else marked(xlabel, math)
    for name, own in models.items():
        assert own[0].row is not None
        plot.captions += trouble_captions(own[0].row.records.troubles, name)
    header = "Parameter" if observed is None else "Study"
    panels = flanked(plot, heights, _names(lines, header), _figures(lines, fits.rows[0]))
    roles = (*ROLES, "part", "note")
    return render(
        panels, backend, keys=keys, col_wrap=3, figsize=figsize, visuals=visuals, roles=roles
    )


def _is_log(log: bool | None, blocks: Sequence[Block], rows: Sequence[Estimate]) -> bool:
    values = values_of([entry for block in blocks for entry in block])
    positive = bool((values[np.isfinite(values)] > 0).all())
    if log and not positive:
        raise ValueError(
            "A log axis needs positive estimates and limits. For coefficients on the log scale, "
            "give transform=np.exp."
        )
    if log is not None:
        return bool(log)
    quantities = {row.quantity for row in rows}
    return positive and all(q.exponentiated if q.scale else q.ratio for q in quantities)


def _names(lines: Sequence[Entry], header: str) -> list[Column]:
    bold = [line.role in ("heading", "pooled") for line in lines]
    indents = [_INDENT * line.depth for line in lines]
    return [
        Column("label", header, [line.label for line in lines], bold=bold, indents=indents),
        Column("part", "", [line.row.part if line.row else "" for line in lines]),
    ]


def _figures(lines: Sequence[Entry], first: Estimate) -> list[Column]:
    def cells(text: Callable[[Estimate], str]) -> list[str]:
        return [text(line.row) if line.row else "" for line in lines]

    thresholds = set(cells(lambda row: row.shown("threshold", "given"))) - {""}
    above = f"P(above {thresholds.pop() if len(thresholds) == 1 else 'threshold'})"
    changes = [
        "depends on it" if line.label and line.row and line.row["decision_changes"] == 1 else ""
        for line in lines
    ]
    studies = [_study_text(line, first) for line in lines]
    seen = f"Observed [{level(first.probs[0])} CI]" if "[" in "".join(studies) else "Observed"
    colors = [line.row.note_color if line.row else INK for line in lines]
    return [
        Column("study", seen, studies),
        Column("estimate", "Median", cells(lambda row: row.shown("median")), "right"),
        Column("limits", first.interval_name, cells(Estimate.interval)),
        Column("p_true", "Probability", cells(lambda r: r.shown("p_true", "probability")), "right"),
        Column("p_greater", above, cells(lambda r: r.shown("p_greater", "probability")), "right"),
        Column("p_rope", "In ROPE", cells(lambda row: row.percent(row["p_rope"])), "right"),
        Column("decision", "Decision", cells(lambda row: row.text("decision"))),
        Column("decision_changes", "Prior", changes),
        Column("note", "Notes", cells(lambda row: row.note_text), colors=colors),
    ]


def _study_text(line: Entry, usual: Estimate) -> str:
    if line.study is None:
        return ""
    estimate, *limits = line.study
    digits = RowDigits(estimate, limits, [(line.row or usual)["null"]])
    return typeset(f"{digits.number(estimate)} {digits.interval(limits)}".strip())
