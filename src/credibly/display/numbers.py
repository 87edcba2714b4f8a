"""How many digits a number gets. Results are plain ASCII; `typeset` gives them a true minus."""

import decimal
import math
from collections.abc import Iterable, Sequence

from ..marginals.kinds import KINDS

ABSENT = ""
#: The columns of a summary whose side a limit must show.
MARKS = ("null", "threshold", "rope_lower", "rope_upper")
_MOST_EXTRA_DIGITS = 17


class RowDigits:
    """The digits of one row: two significant digits of half its interval's width.

    `marks` are the values whose side a limit must show: the null and the ends of the ROPE.
    `decimals` fixes the number of decimals instead.
    """

    def __init__(
        self,
        centre: float,
        limits: Iterable[float],
        marks: Iterable[float] = (),
        decimals: int | None = None,
        sd: float = math.nan,
    ) -> None:
        ends = [float(limit) for limit in limits if limit == limit]
        finite = [value for value in (*ends, centre) if math.isfinite(value)]
        self.marks = [mark for mark in marks if math.isfinite(mark)]
        size = max(map(abs, finite), default=0.0)
        if decimals is not None and 0 in self.marks and size and not round(size, decimals):
            decimals = None  # The limits would show their side of 0 around an estimate of 0.
        if self.marks and decimals is None:  # A ratio of 0.36 is not 0.
            self.marks.append(0.0)
        widths = [abs(b - a) for a, b in zip(ends[::2], ends[1::2], strict=False)]
        width = min((w for w in widths if 4e-15 * size < w < math.inf), default=0.0)
        if not width and finite and max(finite) - min(finite) > 4e-15 * size:
            width = max(finite) - min(finite)
        width = width or (sd if 0 < sd < math.inf else 0.0)
        self.whole = decimals is None and size < 1e7 and all(v == round(v) for v in finite)
        self.whole &= bool(ends) or not width
        if not width and size and len(finite) <= len(ends):  # Both limits are infinite.
            width = size
        self.constant = decimals is None and not width
        self.fixed = decimals is not None
        self.exponent = 0
        self.decimals = decimals or 0
        if decimals is None and width:
            self.decimals = 1 - math.floor(math.log10(width / 2) + 1e-9)
            if 0 < size < 1e-4 or (size >= 1e7 and self.decimals < -3):
                self.exponent = math.floor(math.log10(size))
                self.decimals += self.exponent
            self.decimals = max(self.decimals, 0)

    def number(self, value: float, extra: int = 0) -> str:
        """An estimate of this row, such as its median or sd."""
        if not math.isfinite(value):
            return ABSENT if value != value else "inf" if value > 0 else "-inf"
        if self.constant:
            return brief(value, 6 + extra)
        if self.whole and value == round(value):
            return f"{value:z.0f}"
        if self.exponent and value:
            return f"{value / 10.0**self.exponent:z.{self.decimals + extra}f}e{self.exponent}"
        return "0" if self.exponent else f"{value:z.{self.decimals + extra}f}"

    def limit(self, value: float) -> str:
        """A limit, with the further digits that it needs to stay on its side of every mark."""
        text = self.number(value)
        for extra in range(1, _MOST_EXTRA_DIGITS if math.isfinite(value) else 0):
            if self._on_its_side(float(text), value):
                break
            text = self.number(value, extra)
            if extra > 2 and float(text) == 0:
                return brief(value, 1)
        return text

    def _on_its_side(self, shown: float, value: float) -> bool:
        return all((shown > m) == (value > m) and (shown < m) == (value < m) for m in self.marks)

    def around(self, centre: float, limits: Sequence[float]) -> list[str]:
        """The centre and its distance to each limit, in digits whose sum shows the limit's side."""
        values = [centre, *(limit - centre for limit in limits)]
        for extra in range(3):
            texts = [self.number(value, extra) for value in values]
            sums = (float(decimal.Decimal(texts[0]) + decimal.Decimal(t)) for t in texts[1:])
            if all(map(self._on_its_side, sums, limits)):
                break
        else:  # A limit that all but touches a mark is left at it.
            texts = [self.number(value) for value in values]
        return [texts[0], *(text.removeprefix("-") for text in texts[1:])]

    def interval(self, limits: Sequence[float]) -> str:
        """ "[a, b]", or a union of them, from lower, upper, lower, upper, ..."""
        texts = [self.limit(limit) for limit in limits if limit == limit]
        return " ∪ ".join(f"[{a}, {b}]" for a, b in zip(texts[::2], texts[1::2], strict=True))


def even_out(rows: Iterable[tuple[object, RowDigits]]) -> None:
    """Give the rows of a variable the same decimals, where that adds only one to any of them."""
    by_variable: dict[object, list[RowDigits]] = {}
    for variable, row in rows:
        if not (row.whole or row.constant or row.fixed):
            by_variable.setdefault((variable, row.exponent), []).append(row)
    for own in by_variable.values():
        decimals = [row.decimals for row in own]
        if (most := max(decimals)) == min(decimals) + 1:
            for row in own:
                row.decimals = most


def brief(value: float, digits: int = 6) -> str:
    """Up to so many significant digits, without trailing zeros."""
    if value != value:
        return ABSENT
    if abs(value) < 1e15 and value == round(value):
        return f"{value:z.0f}"
    mantissa, _, exponent = f"{value:z.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def as_given(value: float, span: float = math.nan) -> str:
    """A null, the end of a ROPE or a datum, with every digit that the user can have typed.

    A value that was computed gets six significant digits, or four of the `span` that it ends.
    """
    value = float(value)
    if not math.isfinite(value) or float(f"{value:.14g}") == value:
        return brief(value, 14)
    if math.isclose(float(f"{value:.10g}"), value, rel_tol=1e-15):  # 0.1 + 0.2
        return brief(value, 10)
    if not 0 < span < math.inf:
        return brief(value)
    finer = math.floor(math.log10(abs(value))) - math.floor(math.log10(span))
    return brief(value, min(4 + max(finer - 1, 0), 17))


def given_pair(low: float, high: float) -> str:
    span = abs(high - low)
    return f"[{as_given(low, span)}, {as_given(high, span)}]" if low == low else ABSENT


def probability(p: float, draws: float = math.inf, percent: bool = False) -> str:
    """Three decimals, or as many as the draws support, and never a rounded 0 or 1."""
    if p != p:
        return ABSENT
    decimals = 3 if draws >= 1000 else 2 if draws >= 100 else 1
    step = 10.0**-decimals
    sign, p = (">", 1 - step) if p > 1 - step else ("<", step) if p < step else ("", p)
    return f"{sign}{100 * p:.{max(decimals - 2, 0)}f}" if percent else f"{sign}{p:.{decimals}f}"


def height_share(share: float, draws: float) -> str:
    """A density as a share of the greatest. Draws show no less than about 30 / their number."""
    floor = min(30 / draws, 1) if draws else 1
    if floor > 0.001 and share < floor:
        return f"<{outward(floor, 'upper', 1)}"
    return probability(share, draws)


def outward(value: float, bound: str, digits: int = 2) -> str:
    """A "lower" or an "upper" bound, rounded so that it claims no more than is known."""
    if math.isfinite(value):
        rounding = decimal.ROUND_FLOOR if bound == "lower" else decimal.ROUND_CEILING
        value = float(decimal.Context(digits, rounding).create_decimal(f"{value:.12g}"))
    return significant(value, digits)


def level(prob: float) -> str:
    """0.995 is "99.5%" and 0.58 is "58%"."""
    return f"{100 * prob:.10g}%"


def interval_name(prob: float, kind: str) -> str:
    return f"{level(prob)} {KINDS[kind].short}"


def significant(value: float, digits: int = 2) -> str:
    """An error or a ratio, with its trailing zeros."""
    if not math.isfinite(value) or value == 0:
        return brief(value)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -5 < int(exponent) < 6:
        return f"{value:.{max(digits - 1 - int(exponent), 0)}f}"
    return f"{mantissa}e{int(exponent)}"


def fixed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}" if abs(value) < 1e7 else significant(value)


def past(value: float, limit: float, decimals: int) -> str:
    """With one more decimal where these would hide that the limit is passed."""
    return fixed(value, decimals + (value > limit >= round(value, decimals)))


def typeset(numbers: str) -> str:
    """For a reader's eye: a true minus and ∞. The text must hold numbers only."""
    return numbers.replace("-", "−").replace("inf", "∞")
