"""A continuous distribution seen through a function."""

import numpy as np
from scipy.special import ndtr

from .laws import Function, Law
from .search import crossing

#: So little mass may lie where a function is undefined, or turns back, and be ignored.
NEGLIGIBLE = 1e-6
_USUAL_SCORE, _FARTHEST_SCORE = 7.5, 30


class NotMonotoneError(Exception):
    """The function turns back, or stands still, where the distribution has mass."""


def refuse_undefined(mass: float) -> None:
    if mass > NEGLIGIBLE:
        raise ValueError(
            f"`transform` gives NaN for a share of about {mass:.1g} of the distribution, as np.log "
            "does below zero. Use a function that is defined wherever the distribution has mass."
        )


class TransformedLaw(Law):
    """The function is followed outwards from the median, as far as it keeps rising or falling."""

    def __init__(self, law: Law, function: Function) -> None:
        self._law, self._function = law, function
        self.shape, self.size, self.discrete, self.listed = law.shape, law.size, False, None
        self.may_jump = False
        # Even steps of the normal score reach far into the tails, and suit the trapezoid rule.
        step = float(np.clip(0.002 * law.size, 0.01, 0.2))
        self._scores = np.arange(step / 2, _USUAL_SCORE, step)
        # Libraries struggle with quantiles further out, so only heavy tails are followed there.
        middle, outermost = (
            np.diff(self._apply(np.hstack([law.ppf(mass), law.isf(mass)])))
            for mass in ndtr(-np.array([[1.0], [_USUAL_SCORE]]))
        )
        if (np.abs(outermost) > 1e3 * np.abs(middle)).any():
            far = np.arange(self._scores[-1] + 0.2, _FARTHEST_SCORE, 0.2)
            self._scores = np.concatenate([self._scores, far])
        tail = ndtr(-self._scores)
        points = np.stack([law.ppf(tail), law.isf(tail)], axis=1)  # (size, side, score)
        self._values = values = self._apply(points)
        self._spread = np.diff(law.ppf(np.array([0.25, 0.75])))
        self._rising = values[:, 1, :1] >= values[:, 0, :1]
        outwards = np.where(self._rising, 1, -1)[:, None] * np.array([[-1], [1]])

        weights = np.exp(-(self._scores**2) / 2) * np.gradient(self._scores)
        self._weights = weights / weights.sum() / 2
        refuse_undefined(((np.isnan(values) & np.isfinite(points)) @ self._weights).sum(1).max())
        gain = np.diff(values) * outwards
        # Rounding can hide a tiny step, or reverse it, and overflow hides any.
        tiny = np.abs(np.diff(points)) < 1e-9 * self._spread[:, None]
        slight = gain >= -1e-15 * np.abs(values[..., 1:])
        fine = (gain > 0) | (tiny & slight) | (np.isinf(values[..., 1:]) & ~(gain < 0))
        fine &= np.isfinite(points[..., 1:])
        whole = fine.all(axis=2)
        # The turn may lie within the last step that looked fine.
        self._last = np.where(whole, len(tail) - 1, (fine.argmin(axis=2) - 1).clip(0))
        if (tail[self._last] > NEGLIGIBLE).any():
            raise NotMonotoneError
        reached, value = (
            np.take_along_axis(a, self._last[..., None], 2)[..., 0] for a in (points, values)
        )
        support = law.ppf(np.array([0.0, 1.0]))
        ran_out = whole | ~np.isfinite(np.where(fine, 0, points[..., 1:])).any(axis=2)
        beyond = self._apply(support)
        carries_on = ((beyond - value) * outwards[..., 0] >= 0) | (beyond == value)
        self._checked = np.where(whole, self._further(reached, support, outwards), reached)
        self._ends = np.where(ran_out & carries_on, support, self._checked)

    def _further(self, start: np.ndarray, support: np.ndarray, outwards: np.ndarray) -> np.ndarray:
        """How far past `start` the function keeps its direction, within 30 interquartile ranges."""
        steps = self._spread[:, None] * np.array([[-1], [1]]) * np.linspace(0, 30, 300)
        points = (start[..., None] + steps).clip(support[:, :1, None], support[:, 1:, None])
        fine = np.diff(self._apply(points)) * outwards > 0
        last = (np.logical_and.accumulate(fine, axis=2).sum(axis=2, keepdims=True) - 1).clip(0)
        return np.take_along_axis(points, last, axis=2)[..., 0]

    def _apply(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self._function(x.reshape(self.size, -1).copy()), float).reshape(x.shape)

    def _image(self, x: np.ndarray) -> np.ndarray:
        return self._apply(x.clip(self._ends[:, :1], self._ends[:, 1:]))

    def _inverse(self, y: np.ndarray) -> np.ndarray:
        """Infinite where the function does not reach `y`."""
        y = np.broadcast_to(y, (self.size, y.shape[-1]))
        sign = np.where(self._rising, 1, -1)
        wanted = sign * y
        # Past what was checked, the function may take the same value again.
        first, final = (sign * self._apply(self._checked)).T[..., None]
        low = np.where(wanted > first, self._checked[:, :1], self._ends[:, :1])
        high = np.where(wanted <= final, self._checked[:, 1:], self._ends[:, 1:])
        found = crossing(lambda x: sign[..., None] * self._apply(x) >= wanted[..., None], low, high)
        least, most = (sign * self._apply(self._ends)).T[..., None]
        return np.select(
            [np.isnan(y), wanted < least, wanted == least, wanted > most],
            [np.nan, -np.inf, low, np.inf],
            found[1],
        )

    def _either(self, if_rising: Function, if_falling: Function, x: np.ndarray) -> np.ndarray:
        if self._rising.all() or not self._rising.any():
            return (if_rising if self._rising.all() else if_falling)(x)
        return np.where(self._rising, if_rising(x), if_falling(x))

    def cdf(self, x: np.ndarray) -> np.ndarray:
        found = self._either(self._law.cdf, self._law.sf, self._inverse(x))
        return np.where(np.isinf(x), x > 0, found)

    def sf(self, x: np.ndarray) -> np.ndarray:
        found = self._either(self._law.sf, self._law.cdf, self._inverse(x))
        return np.where(np.isinf(x), x < 0, found)

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return self._image(self._either(self._law.ppf, self._law.isf, mass))

    def isf(self, mass: np.ndarray) -> np.ndarray:
        return self._image(self._either(self._law.isf, self._law.ppf, mass))

    def density(self, x: np.ndarray) -> np.ndarray:
        return self._density_from(self._inverse(x))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        source = self._inverse(x)
        found = self._law.log_density(source) - np.log(self._slope(source))
        return np.where(np.isnan(found), -np.inf, found)

    def density_at_quantile(self, mass: np.ndarray, upper: bool = False) -> np.ndarray:
        ways = (self._law.isf, self._law.ppf) if upper else (self._law.ppf, self._law.isf)
        source = self._either(*ways, mass)
        return self._density_from(source.clip(self._ends[:, :1], self._ends[:, 1:]))

    def knots(self) -> np.ndarray | None:
        knots = self._law.knots()
        return knots if knots is None else np.sort(self._image(knots), axis=1)

    def _density_from(self, source: np.ndarray) -> np.ndarray:
        found = self._law.density(source) / self._slope(source)
        return np.nan_to_num(found, nan=0.0, posinf=np.inf)

    def _slope(self, source: np.ndarray) -> np.ndarray:
        low, high = self._ends[:, :1], self._ends[:, 1:]
        room = np.minimum(source - low, high - source)
        # A root's slope changes however near its bound, so the step follows the room far down.
        least = np.where(room > 0, 1e-100, 1e-25) * self._spread
        reach = 3e-5 * np.minimum(self._spread, np.maximum(room, least))
        slope = np.full(source.shape, np.nan)
        # Near a bound, the step must grow until it stands clear of rounding error.
        for _ in range(54):
            before, after = np.maximum(source - reach, low), np.minimum(source + reach, high)
            start, stop = self._apply(before), self._apply(after)
            rise = np.abs(stop - start)
            clear = (rise > 1e-9 * np.abs(stop)) | (reach > 1e-3 * self._spread)
            slope = np.where(np.isnan(slope) & clear, rise / (after - before), slope)
            if not (np.isnan(slope) & np.isfinite(source)).any():
                break
            reach = reach * 100
        return slope

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        median = self._values[..., 0].mean(axis=1)
        offsets = self._values - median[:, None, None]
        shift = self._expected(offsets)
        variance = self._expected((offsets - np.nan_to_num(shift)[:, None, None]) ** 2)
        return median + shift, np.where(np.isfinite(shift), np.sqrt(variance), np.abs(shift))

    def _expected(self, values: np.ndarray) -> np.ndarray:
        """Each tail is summed as far as its terms shrink. If they never die out, it is infinite."""
        places = np.arange(len(self._scores))
        heights = np.abs(values) * np.exp(-(self._scores**2) / 2)
        usable = places <= self._last[..., None]
        may_stop = usable & (ndtr(-self._scores) <= NEGLIGIBLE) & ~np.isnan(heights)
        stop = np.where(may_stop, heights, np.inf).argmin(axis=2)[..., None]
        stop = np.where(stop == 0, self._last[..., None], stop)
        terms = np.where(places <= stop, values * self._weights, 0.0)
        last_height, last_value = (
            np.take_along_axis(a, stop, 2)[..., 0] for a in (heights, values)
        )
        dies_out = last_height <= 0.02 * np.abs(terms).sum(axis=(1, 2))[:, None]
        return np.where(dies_out, terms.sum(axis=2), np.sign(last_value) * np.inf).sum(axis=1)
