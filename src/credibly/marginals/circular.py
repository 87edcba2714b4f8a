"""Angles: the circle is cut where it is emptiest and treated as a line."""

from collections.abc import Sequence

import numpy as np

from .base import Diagnostics, Marginal, Shape
from .sample import Sample

TURN = 2 * np.pi
_ROUNDING = 1e-12


def _finite_arc(low: np.ndarray, high: np.ndarray, turn: float) -> tuple[np.ndarray, np.ndarray]:
    """Start and stop, at most a turn apart. An infinite end reaches half a turn from the other."""
    start = np.where(np.isinf(low), np.where(np.isinf(high), 0.0, high) - turn / 2, low)
    stop = np.where(np.isinf(high), start + np.where(np.isinf(low), turn, turn / 2), high)
    return start, np.minimum(np.where(stop < start, stop + turn, stop), start + turn)


def _wrap(angles: np.ndarray, origin: np.ndarray | float, turn: float) -> np.ndarray:
    return angles - turn * np.floor((angles - origin) / turn)


def arc_stretches(limits: np.ndarray, origin: np.ndarray | float, turn: float) -> np.ndarray:
    """Arcs (..., k, 2) as (..., 2k, 2) stretches of the turn from `origin`; NaN where unused."""
    start, stop = _finite_arc(limits[..., 0], limits[..., 1], turn)
    # An end that was given stays as it is, to the last bit.
    low = _wrap(start, origin, turn)
    high = _wrap(np.where(np.isinf(limits[..., 1]), stop, limits[..., 1]), origin, turn)
    everything = stop >= start + turn
    low, high = np.where(everything, origin, low), np.where(everything, origin + turn, high)
    wraps = low > high
    first = np.stack([low, np.where(wraps, origin + turn, high)], axis=-1)
    second = np.stack([np.where(wraps, origin, np.nan), np.where(wraps, high, np.nan)], axis=-1)
    return np.concatenate([first, second], axis=-2)


def _check_fit(usual: np.ndarray, farthest: np.ndarray, period: float) -> None:
    """Draws may spill past the end of a turn, but values in another unit lie mostly beyond it."""
    if (usual > 1.1 * period).any() or (farthest > 3 * period).any():
        unit = "radians" if period == TURN else f"angles with the period {period:g}"
        raise ValueError(
            f"Values as large as {farthest.max():.3g} do not look like {unit}. Give the period, as "
            'in circular={"name": 360}; or, if they wind round, take them modulo the period first.'
        )


class Circular(Marginal):
    """Angles are reported from `origin` to a turn later. An arc that wraps has lower > upper."""

    def __init__(
        self, line: Marginal, centre: np.ndarray, origin: np.ndarray, period: float
    ) -> None:
        self.line, self.centre, self.origin, self.period = line, centre, origin, period
        self.size, self.draws = line.size, line.draws

    @classmethod
    def of(cls, marginal: Marginal, period: float) -> "Circular":
        half = period / 2
        if not isinstance(marginal, Sample):
            low, centre, high = marginal.quantile([0.001, 0.5, 0.999]).T
            _check_fit(np.abs(centre), np.maximum(-low, high), period)
            return cls(marginal, centre, np.where(centre > half, 0.0, -half), period)
        rows = marginal.rows
        least, most = rows.min(axis=1), rows.max(axis=1)
        _check_fit(np.abs(rows).mean(axis=1), np.maximum(-least, most), period)
        origin = np.where((least >= 0) & (most > half), 0.0, -half)
        # Months run from 1 to 12, and not from 0 to 11.
        origin[marginal.discrete & (least >= 1) & (most == period)] = 1.0
        # On two turns of the circle, every arc is an interval.
        angles = rows % period
        arc = marginal.like(np.concatenate([angles, angles + period], axis=1)).shortest(0.475)
        centre = (arc.mean(axis=1) - origin) % period + origin
        line = marginal.like(rows - period * np.round((rows - centre[:, None]) / period))
        return cls(line, centre, origin, period)

    def wrapped(self, angles: np.ndarray) -> np.ndarray:
        return _wrap(angles, self.origin.reshape(-1, *[1] * (angles.ndim - 1)), self.period)

    @property
    def discrete(self) -> np.ndarray:
        return np.zeros(self.size, bool)

    @property
    def constant(self) -> np.ndarray:
        return self.line.constant

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        return self.wrapped(self.line.quantile(levels))

    def shortest(self, prob: float) -> np.ndarray:
        return self.wrapped(self.line.shortest(prob))

    def split_region(self, prob: float) -> np.ndarray:
        limits = self.wrapped(self.line.split_region(prob))
        return np.take_along_axis(limits, limits[..., :1].argsort(axis=1), axis=1)

    def mode(self) -> np.ndarray:
        return self.wrapped(self.line.mode())

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        radian = self.period / TURN
        if isinstance(self.line, Sample):
            offsets, like = self.line.rows - self.centre[:, None], self.line.like
            cosine, sine = (like(wave(offsets / radian)).moments()[0] for wave in (np.cos, np.sin))
        else:
            offsets = self.line.quantile((np.arange(2000) + 0.5) / 2000) - self.centre[:, None]  # type: ignore[arg-type]
            cosine, sine = (wave(offsets / radian).mean(axis=1) for wave in (np.cos, np.sin))
        spread = np.sqrt(np.abs(2 * np.log(np.hypot(cosine, sine).clip(max=1))))
        return self.wrapped(self.centre + radian * np.arctan2(sine, cosine)), radian * spread

    def _arc(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The mass from `low` anticlockwise to `high`, at most a turn on."""
        start, stop = (
            self.centre - self.period / 2 - _ROUNDING,
            self.centre + self.period / 2 + _ROUNDING,
        )
        shift = self.period * np.floor((low - start) / self.period)
        return sum(
            self.line.masses((low - by).clip(start, stop), (high - by).clip(start, stop))[:, 1]
            for by in (shift, shift + self.period)
        ).clip(max=1)  # type: ignore[union-attr]

    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Below and above are the two halves of the rest of the circle."""
        start, stop = _finite_arc(low, high, self.period)
        # A density has no mass at a point, however the point is rounded.
        slack = np.where(self.line.discrete | (self.draws < np.inf), _ROUNDING, 0.0)
        stop = stop + slack
        inside = self._arc(start - slack, stop)
        above = self._arc(stop, (start + stop) / 2 + self.period / 2).clip(max=1 - inside)
        above = np.select([np.isinf(low), np.isinf(high)], [1 - inside, 0.0], above)
        return np.stack([(1 - inside - above).clip(0), inside, above], axis=1)

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        inside = self.masses(low + 4 * _ROUNDING, high - 4 * _ROUNDING)[:, 1]
        return np.where(low == high, 0.0, inside)

    def log_height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.line.log_height(self.centre + self.offset(at, self.centre), side)

    def extent(self) -> np.ndarray:
        return np.tile([-np.inf, np.inf], (self.size, 1))

    def offset(self, values: np.ndarray, origin: np.ndarray) -> np.ndarray:
        return (values - origin + self.period / 2) % self.period - self.period / 2

    def stretches(self, limits: np.ndarray) -> np.ndarray:
        return arc_stretches(limits, self.origin.reshape(-1, *[1] * (limits.ndim - 2)), self.period)

    def shape(self) -> Shape:
        found = self.line.shape()
        return Shape(found.multimodal, self.wrapped(found.atoms))

    def r_hat(self) -> np.ndarray:
        return self.line.r_hat()

    def diagnostics(self) -> Diagnostics:
        return self.line.diagnostics()
