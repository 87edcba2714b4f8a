"""Every kind of credible interval. This imports nothing, so the command line can list them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from .base import Marginal


class IntervalKind(NamedTuple):
    #: As it follows the level in a header: "95% HDI".
    short: str
    name: str
    #: The limits at one level, in the shape (marginals, 2), or with segments between those axes.
    find: Callable[["Marginal", float], "np.ndarray"]
    segmented: bool = False
    one_sided: bool = False

    @property
    def noun(self) -> str:
        """For a sentence about its ends or where it lies, which "upper limit" would not suit."""
        return self.name if self.one_sided else self.short


def _steady(marginal: "Marginal", prob: float) -> "np.ndarray":
    from .steady import steady_shortest

    return steady_shortest(marginal, prob)


def _open_at(end: int) -> Callable[["Marginal", float], "np.ndarray"]:
    def find(marginal: "Marginal", prob: float) -> "np.ndarray":
        if hasattr(marginal, "period"):
            raise ValueError("An angle has no one-sided limit. Choose another kind of interval.")
        limits = marginal.equal_tailed(2 * prob - 1).copy()
        limits[:, end] = float("inf") if end else float("-inf")
        return limits

    return find


KINDS = {
    "hdi": IntervalKind("HDI", "highest density interval", lambda m, p: m.shortest(p)),
    "eti": IntervalKind("ETI", "equal-tailed interval", lambda m, p: m.equal_tailed(p)),
    "hdr": IntervalKind("HDR", "highest density region", lambda m, p: m.region(p), segmented=True),
    "spi": IntervalKind("SPI", "shortest probability interval", _steady),
    "upper": IntervalKind("upper limit", "one-sided interval", _open_at(0), one_sided=True),
    "lower": IntervalKind("lower limit", "one-sided interval", _open_at(1), one_sided=True),
}
#: The kinds that are a single stretch with two ends, as a band or a confidence interval is.
PLAIN_KINDS = tuple(name for name, kind in KINDS.items() if not (kind.segmented or kind.one_sided))
