"""Ticks whose labels have room."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import dates, ticker

from ..display.numbers import RowDigits, brief, level, typeset
from .lettering import LEADING, widest
from .scene import Axis

_GAP = 1.0
_STEPS_IN_A_DECADE = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


@dataclass
class Ticks:
    """With `bins`, the backend may choose that many anew when the limits change."""

    positions: list[float]
    labels: list[str]
    bins: int = 0
    upright: bool = False

    def left_to_browser(self, axis: Axis) -> bool:
        """Plotly and bokeh write large and tiny numbers with long exponents, which collide."""
        usual = all(at == 0 or 1e-3 <= abs(at) < 1e4 for at in self.positions)
        return bool(self.bins) and axis.kind != "whole" and usual


class _InView(ticker.MaxNLocator):
    """Matplotlib would build a tick past each end too. Of two or more, the step can be told."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        every, slip = super().tick_values(vmin, vmax), 1e-9 * abs(vmax - vmin)
        shown = [at for at in every if min(vmin, vmax) - slip <= at <= max(vmin, vmax) + slip]
        return shown if len(shown) > 1 else every


def number_locator(bins: int, whole: bool) -> ticker.MaxNLocator:
    return _InView(bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=min(bins, 2))


def number_labels(positions: Sequence[float]) -> list[str]:
    """Evenly spaced numbers, each with the decimals of their step."""
    if len(positions) < 2:
        return [typeset(brief(position, 12)) for position in positions]
    step = float(f"{abs(positions[1] - positions[0]):.1e}")
    digits = RowDigits(max(map(abs, positions)), (0.0, step))
    # A step has only one significant digit.
    place = math.floor(math.log10(step) + 1e-9) if step else 0
    if digits.exponent == place + 1 != 0:
        digits.exponent = place  # 5e−12 reads better than 0.5e−11.
    digits.whole, digits.decimals = False, max(digits.exponent - place, 0)
    return [typeset(digits.number(0.0 if abs(p) < step / 1e3 else p)) for p in positions]


def ticks_of(axis: Axis, length: float, across: bool) -> Ticks:
    """The ticks of an axis `length` ems long, that runs `across` the page or up it."""
    if axis.kind == "hidden":
        return Ticks([], [])
    if axis.kind == "categories":
        return _of_categories(list(axis.categories), length, across)

    def crowding(ticks: Ticks) -> float:
        room = np.abs(np.diff(axis.share(ticks.positions))).min(initial=1.0) * length
        return (widest(ticks.labels) + _GAP if across else LEADING) / room

    if axis.kind == "log":
        for found in _of_ratios(axis):
            if len(found.positions) > 2 and crowding(found) <= 1:
                return found
    most = int(np.clip(length / (3.6 if across else 1.8), 3, 8))
    finest = _of_dates(axis) if axis.kind == "dates" else _of_numbers(axis, most)
    for bins in range(most, 1, -1) if axis.kind != "dates" else ():
        found = _of_numbers(axis, bins)
        if len(found.positions) > 1 and crowding(found) <= 1:
            return found
    every = math.ceil(crowding(finest))
    return Ticks(finest.positions[::every], finest.labels[::every])


def _of_numbers(axis: Axis, bins: int) -> Ticks:
    low, high = sorted(axis.limits)
    every = np.asarray(number_locator(bins, axis.kind == "whole").tick_values(low, high))
    labels = number_labels(every.tolist())
    inside = np.flatnonzero((every >= low) & (every <= high))
    if axis.kind == "percent":
        shares = [share for share in every[inside].round(10).tolist() if 0 <= share <= 1]
        return Ticks(shares, [level(abs(share)) for share in shares])
    if axis.kind == "log":
        bins = 0
    return Ticks(every[inside].tolist(), [labels[i] for i in inside], bins)


def _of_ratios(axis: Axis) -> Iterator[Ticks]:
    """Ticks for a log axis, the finest first. They are written plainly, as 0.5 and 20."""
    low, high = axis.limits
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    choices = [(steps, 1) for steps in _STEPS_IN_A_DECADE]
    for steps, stride in choices + [((1,), stride) for stride in range(2, len(powers))]:
        every = [float(f"{step}e{p}") for p in powers if p % stride == 0 for step in steps]
        inside = [value for value in every if low <= value <= high]
        yield Ticks(inside, [typeset(brief(value)) for value in inside])


def _of_dates(axis: Axis) -> Ticks:
    low, high = axis.limits
    locator = dates.AutoDateLocator(minticks=3, maxticks=12, interval_multiples=False)
    every = np.asarray(locator.tick_values(dates.num2date(low), dates.num2date(high)))
    every = np.array(axis.dates) if axis.dates else every[(every >= low) & (every <= high)]
    moments = dates.num2date(every)
    # Whole dates, as in the tables, less the parts that no tick needs.
    form = "%Y"
    for unit, start, longer in (
        ("month", 1, "%Y-%m"),
        ("day", 1, "%Y-%m-%d"),
        ("hour", 0, "%Y-%m-%d %H:%M"),
        ("minute", 0, "%Y-%m-%d %H:%M"),
        ("second", 0, "%H:%M:%S"),
    ):
        form = longer if any(getattr(moment, unit) != start for moment in moments) else form
    return Ticks(every.tolist(), [moment.strftime(form) for moment in moments])


def _of_categories(labels: list[str], length: float, across: bool) -> Ticks:
    room = length / len(labels)
    upright = across and widest(labels) + _GAP / 2 > room
    every = math.ceil(1.1 / room) if upright or not across else 1
    return Ticks(list(range(0, len(labels), every)), labels[::every], upright=upright)
