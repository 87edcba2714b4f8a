"""Very long runs. Their interval needs only the tails, so the rest is copied only if asked for."""

import numpy as np

from ..kernels.outer import outer_tails
from ..kernels.rows import gather
from .caching import cached_property
from .draws import Draws

#: Shorter rows stay in the cache, where a copy costs little.
LEAST_UNCOPIED = 1 << 17


class MissingDraws(Exception):
    """Some draws turned out to be NaN, so they must go the usual way."""


class UncopiedDraws(Draws):
    """Of floats in the shape (draws, parameters), which are the caller's own: never write."""

    def __init__(self, columns: np.ndarray, chains: tuple[int, ...], single: bool) -> None:
        super().__init__(columns.T, chains, single)
        self._columns = columns
        del self.rows  # Until they are asked for.

    @cached_property
    def rows(self) -> np.ndarray:  # type: ignore[override]
        rows = np.empty((self.size, self.n))
        if gather(self._columns, rows):
            raise MissingDraws
        return rows

    def check_complete(self) -> None:
        """For a statistic that did not look at the draws."""
        if not self._known_tails[0].size:
            _ = self.rows

    @cached_property
    def discrete(self) -> np.ndarray:
        first = self._columns[:64]
        whole = (first == np.floor(first)).all(axis=0)
        return super().discrete if whole.any() else whole

    def _find_tails(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        spared = "rows" not in self.__dict__ and 5 * k <= self.n and outer_tails(self._columns, k)
        return spared or super()._find_tails(k)
