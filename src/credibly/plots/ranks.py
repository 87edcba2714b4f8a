"""A league table: the arms in order, each with the distribution of its rank."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Unpack

import numpy as np
from arviz_plots import PlotCollection

from ..display.names import Naming
from ..display.numbers import probability
from ..engine.evaluate import Columns
from ..engine.mapper import map_rows
from ..inputs.arguments import one_level
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.quantity import RANKS
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Seed
from ..marginals.base import Marginal
from ..questions.arms import arms_of
from ..questions.rank import rank
from ..stats.summary import summary
from ..wording.questions import by_contest
from .columns import Column, flanked, notes_column
from .estimates import Estimate, estimates_of, trouble_captions
from .render import Size, render
from .scene import INK, MAIN, Area, Axis, Key, Line, Mark, Panel, Points, strokes

MOST_ROWS = 300
#: With more arms than this, neighbouring ranks share a bar.
_MOST_BARS = 50
#: In rows: the room between contests, the tallest bar, and how far below its row the bars stand.
_APART, _TALLEST, _FLOOR = 0.8, 0.8, 0.3
_BAR_ALPHA = 0.45


@takes_options
def plot_ranks(
    data: Data,
    over: Hashable | None = None,
    higher: bool | None = None,
    ci_prob: float = DEFAULT_PROB,
    *,
    top: int | None = None,
    rng: Seed = 0,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
    backend: str | None = None,
    figsize: Size | None = None,
    **options: Unpack[Options],
) -> PlotCollection:
    """A league table: arms in order of mean rank, each with the probability of every rank.

    Beside the bars stand the median rank, its equal-tailed interval, and the probability of rank 1,
    which leaves out ties for first place.

    Parameters
    ----------
    data
        As in `rank`, or its result.
    over, higher, rng
        As in `best`. By default the highest value is first.
    ci_prob : float, default 0.95
    top : int, optional
        Show only so many of the leading arms. They are still ranked among all.
    labels, labeller, math, backend, figsize
        As in `plot_posterior`.

    Returns
    -------
    arviz_plots.PlotCollection
        With the panels "labels", "ranks" and "estimates".

    Examples
    --------
    >>> import credibly as cr
    >>> figure = cr.plot_ranks(cr.beta_binomial([30, 40, 36], [100, 100, 100]), backend="none")
    """
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise ValueError(f"`top` is a number of arms, such as 20; got {top!r}.")
    selection = select(data, quiet=True, **options)
    forms = {source.quantity.form for source in selection}
    if len(forms) != 1 or not forms <= set(RANKS.values()):
        data = rank(data, over, higher is not False, rng, **options)
        options = Options(dim=options.get("dim"), chained=options.get("chained"))
        selection = select(data, **options)
    elif higher is not None and forms != {RANKS["highest" if higher else "lowest"]}:
        raise TypeError("These are ranks already, from the other end. Give `higher` to `rank`.")
    if selection.size > 1:
        over = arms_of(selection, over)[1]
    found = summary(data, one_level(ci_prob, "ci_prob"), "eti", diagnostics=False, **options)
    naming = Naming(labels, labeller, math)
    rows = estimates_of(found, naming)
    naming.check(rows[0].records.known_names)
    contests = [
        sorted(own, key=lambda row: row["mean"])[:top]
        for own in by_contest(rows, [] if over is None else [str(over)])
    ]
    if (count := sum(map(len, contests))) > MOST_ROWS:
        raise ValueError(
            f"This league table would have {count:,} rows, and it can have {MOST_ROWS}. Show the "
            "leading arms with `top=20`, or fewer contests with `coords`."
        )
    edges = _edges(selection, [row for own in contests for row in own], len(rows) // len(contests))
    shares = _shares(selection, edges, found.sizes.get("chain", 1))
    panels, keys = _league(contests, edges, shares, naming)
    panels[1].captions = trouble_captions(rows[0].records.troubles)
    return render(panels, backend, keys=keys, col_wrap=3, figsize=figsize)


def _edges(selection: Selection, shown: Sequence[Estimate], arms: int) -> np.ndarray:
    """Of the bars. With many arms, the axis ends where the rows that are shown do."""

    def worst(marginal: Marginal) -> Columns:
        return {"rank": marginal.extent()[:, 1]}

    # Some of the arms that these were ranked among may have been left out since.
    ranks = np.asarray(map_rows(selection, worst, quiet=True)["rank"])
    last = np.fmax.reduce(ranks, initial=arms)
    reach = np.fmax.reduce([1.5 * row.limits()[1] for row in shown], initial=_MOST_BARS)
    last = int(np.ceil(min(last, reach)))
    return np.append(np.arange(0, last, -(-last // _MOST_BARS)), last) + 0.5


def _shares(selection: Selection, edges: np.ndarray, chains: int) -> Columns:
    """Each row's bars and its probability of rank 1, in the order of the summary."""

    def statistic(marginal: Marginal) -> Columns:
        def below(edge: float) -> np.ndarray:
            """A tie on an edge counts half on each side."""
            at = np.full(marginal.size, edge)
            return marginal.masses(at, at) @ [1, 0.5, 0]

        bars = np.diff(np.stack(list(map(below, edges)), axis=1))
        # A share of first place lies between ranks 1 and 2.
        past_first = np.full(marginal.size, 1.25)
        tied = marginal.masses(past_first, past_first + 0.5)[:, 1]
        return {"bars": bars, "first": below(1.25), "tied": tied}

    shares = {name: np.asarray(v) for name, v in map_rows(selection, statistic, quiet=True).items()}
    order = [s.start + np.arange(s.size).reshape(chains, -1).T.ravel() for s in selection]
    return {name: values[np.concatenate(order)] for name, values in shares.items()}


def _league(
    contests: Sequence[Sequence[Estimate]], edges: np.ndarray, shares: Columns, naming: Naming
) -> tuple[list[Panel], list[Key]]:
    rows = [row for own in contests for row in own]
    gaps = np.arange(len(contests)).repeat(list(map(len, contests)))
    heights = -np.arange(len(rows)) - _APART * gaps
    index = [row.index for row in rows]
    bars = np.nan_to_num(shares["bars"][index])
    end = next(end for end, form in RANKS.items() if form == rows[0].quantity.form)
    x = Axis((edges[0], edges[-1]), "whole", f"rank (1 is the {end})")
    plot = Panel("ranks", x, Axis((0, 1)), 20.0, 0.0)
    plot.marks = _bars(edges, _TALLEST * bars / (bars.max() or 1), heights - _FLOOR)
    low, high = np.array([row.limits() for row in rows]).T
    floor = heights - _FLOOR
    plot.marks += [
        Line("interval", strokes(low, high), strokes(floor, floor), INK),
        Points("median", [row["median"] for row in rows], floor, INK, size=0.45),
    ]
    first = [probability(p, row.draws) for p, row in zip(shares["first"][index], rows, strict=True)]
    interval, tied = rows[0].records.interval_name(), (shares["tied"] > 0).any()
    left = [
        Column("label", "Parameter", [_arm(row, naming) for row in rows]),
        Column("part", "", [row.part for row in rows]),
    ]
    right = [
        Column("estimate", "Median", [row.shown("median") for row in rows], "right"),
        Column("limits", interval, [row.interval() for row in rows]),
        Column("first", "P(first alone)" if tied else "P(rank 1)", first, "right"),
        notes_column(rows),
    ]
    each = "rank" if (step := round(edges[1] - edges[0])) == 1 else f"{step} ranks"
    each += ", with ties shared" if tied else ""
    keys: list[Key] = [
        (Area("key", [], [], [], MAIN, _BAR_ALPHA), f"probability of each {each}"),
        (Points("key", [], [], INK), "median"),
        (Line("key", [], [], INK), interval),
    ]
    return flanked(plot, heights, left, right), keys


def _arm(row: Estimate, naming: Naming) -> str:
    """The axis already says that these are ranks."""
    label, variable = row.text("parameter"), row.text("variable")
    quantity = replace(row.quantity, scale=row.quantity.scale[:-1])
    cells = row.records.cells
    return naming.of_row(label, variable, quantity, lambda: cells.get(label, ({}, {}))).full


def _bars(edges: np.ndarray, sizes: np.ndarray, floors: np.ndarray) -> list[Mark]:
    """One outline for each row, which drops to the floor between bars."""
    inset = 0.06 * np.diff(edges)
    x = np.stack([edges[:-1] + inset, edges[1:] - inset], axis=1).repeat(2)
    return [
        Area(
            "bars",
            x,
            np.full(len(x), floor),
            floor + np.outer(own, [0, 1, 1, 0]).ravel(),
            MAIN,
            _BAR_ALPHA,
        )
        for own, floor in zip(sizes, floors, strict=True)
    ]
