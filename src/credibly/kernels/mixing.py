"""Effective sample sizes of rows that hold equally long chains, end to end.

Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Bayesian Analysis 16, 667-718.
"""

from collections.abc import Callable

import numpy as np
from numba import int64, uint64

from .compiler import kernel
from .instructions import count_bits

# Geyer's sum mostly stops after a few lags. Past this many, an FFT is cheaper.
_DIRECT_LAGS = 516
_LAGS_A_PASS = 12
#: Zeros around each chain let the lags' loop run in whole vectors. It reads up to 26 of them.
_GAP = 32
_UNFINISHED = -1.0

_Three = tuple[float, float, float]


class Lags:
    """Room for the lagged products of `m` series, and for the variance of their chains' means."""

    def __init__(self, m: int, n: int, chains: int) -> None:
        self.length, self.chains = n // chains, chains
        self.products = np.empty((m, min(_DIRECT_LAGS, self.length + _LAGS_A_PASS)))
        self.between = np.empty(m)

    def scratch(self) -> np.ndarray:
        return np.zeros((self.chains, self.length + _GAP))

    def sizes(self, series: Callable[[int], np.ndarray]) -> np.ndarray:
        """The ESS of each. One that needs more lags is asked for again, by its number."""
        ess = _sizes(self.products, self.length, self.chains, self.between)
        for j in (ess == _UNFINISHED).nonzero()[0].tolist():
            ess[j] = _by_fft(series(j), self.chains)
        return ess


def effective_size(rows: np.ndarray, chains: int, unit: np.ndarray | None = None) -> np.ndarray:
    """The ESS of each row's mean. `unit` is the rows' rough scale."""
    m, n = rows.shape
    lags, scale = Lags(m, n, chains), np.ones(m) if unit is None else 1 / unit
    _lag_rows(rows, scale, lags.scratch(), lags.products, lags.between)
    return lags.sizes(lambda j: (rows[j] - rows[j, 0]) * scale[j])


def size_of_lowest(order: np.ndarray, chains: int, counts: np.ndarray) -> np.ndarray:
    """The ESS of the event that a draw is among the lowest so many: `counts` has k for each row."""
    n, flat = order.shape[1], counts.ravel()
    lags, words = Lags(len(flat), n, chains), np.empty((2, (n + _DIRECT_LAGS) // 64 + 2), np.uint64)
    scratch = words[0], words[1, : n // 64 + 1], np.empty(chains)
    _lagged_pairs(order, flat, *scratch, lags.products, lags.between)
    ess = lags.sizes(lambda j: np.bincount(order[j // counts.shape[1], : flat[j]], minlength=n))
    return ess.reshape(counts.shape)


def _by_fft(row: np.ndarray, chains: int) -> float:
    each = row.reshape(chains, -1)
    means, length = each.mean(axis=1), each.shape[1]
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(each - means[:, None], padded)
    products = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(axis=0), padded)
    return _sizes(products[None], length, chains, means.var(ddof=1)[None])[0]


def _sizes(products: np.ndarray, length: int, chains: int, between: np.ndarray) -> np.ndarray:
    ess = np.empty(len(products))
    _geyer(products, length, chains, between, ess)
    return ess


@kernel(inner=True)
def _correlation(product: float, squares: float, n: int, chains: int, between: float) -> float:
    """From the sums of lagged products and of squares, and the variance of the chains' means."""
    return 1 - (squares / (n - chains) - product / n) / (squares / n + between)


@kernel(inner=True)
def _goes_on(products: np.ndarray, lags: int, n: int, chains: int, between: float) -> bool:
    """Whether Geyer's sum can need more than so many lags, by the last two."""
    # A pair of correlations has the sign of the correlation of its mean product.
    mean = (products[lags - 2] + products[lags - 1]) / 2
    positive = lags == 2 or _correlation(mean, products[0], n, chains, between) > -1e-9
    return lags + 2 < n // chains and positive


@kernel()
def _geyer(
    products: np.ndarray, length: int, chains: int, between: np.ndarray, ess: np.ndarray
) -> None:
    """ESS by Geyer's initial monotone sequence."""
    n = length * chains
    for j in range(len(products)):
        squares, total, ceiling = products[j, 0], 0.0, np.inf
        ess[j] = n if squares + between[j] == 0 else np.nan
        if not squares + between[j] > 0:
            continue
        ess[j] = _UNFINISHED
        for lag in range(0, products.shape[1], 2):
            even = _correlation(products[j, lag], squares, n, chains, between[j]) if lag else 1.0
            pair = even + _correlation(products[j, lag + 1], squares, n, chains, between[j])
            if lag + 4 >= length or not pair > 0:
                time = 2 * total - 1 + (even if even > 0 or pair >= 0 else 0.0)
                least = 1 / np.log10(n)
                ess[j] = n / (least if time < least else time)
                break
            ceiling = pair if pair < ceiling else ceiling
            total += ceiling


@kernel(sums=True, inner=True)
def _added(sums: _Three, earlier: _Three, later: float) -> _Three:
    return (
        sums[0] + earlier[0] * later,
        sums[1] + earlier[1] * later,
        sums[2] + earlier[2] * later,
    )


@kernel(sums=True, inner=True)
def lagged_products(row: np.ndarray, factor: float, x: np.ndarray, products: np.ndarray) -> float:
    """Fill in as many as Geyer's sum needs, and return the variance of the chains' means.

    `x` takes the centred chains. Three neighbours times four later draws give twelve lags for
    seven loads.
    """
    n, chains = len(row), len(x)
    length, origin, average, spread = uint64(n // chains), row[0], 0.0, 0.0
    one, two = uint64(1), uint64(2)
    for c in range(uint64(chains)):
        total = 0.0
        for i in range(length):
            total += (row[c * length + i] - origin) * factor
        mean = total / length
        for i in range(length):
            x[c, i + two] = (row[c * length + i] - origin) * factor - mean
        spread += (mean - average) ** 2 * c / (c + 1)
        average += (mean - average) / (c + 1)
    between = spread / (chains - 1)
    for lag in range(0, _DIRECT_LAGS, _LAGS_A_PASS):
        first = second = third = fourth = (0.0, 0.0, 0.0)
        for c in range(chains):
            for i in range(uint64((n // chains - lag + 15) & -16)):
                earlier, later = (x[c, i + two], x[c, i + one], x[c, i]), i + two + uint64(lag)
                first = _added(first, earlier, x[c, later])
                second = _added(second, earlier, x[c, later + uint64(3)])
                third = _added(third, earlier, x[c, later + uint64(6)])
                fourth = _added(fourth, earlier, x[c, later + uint64(9)])
        found = first + second + third + fourth
        for k in range(_LAGS_A_PASS):
            products[lag + k] = found[k]
            if k & 1 and not _goes_on(products, lag + k + 1, n, chains, between):
                return between
    return between


@kernel()
def _lag_rows(
    rows: np.ndarray, scale: np.ndarray, x: np.ndarray, products: np.ndarray, between: np.ndarray
) -> None:
    for j in range(len(rows)):
        between[j] = lagged_products(rows[j], scale[j], x, products[j])


@kernel(inner=True)
def _bit(words: np.ndarray, place: int) -> int:
    return int64(words[uint64(place >> 6)] >> uint64(place & 63)) & 1


@kernel()
def _lagged_pairs(
    order: np.ndarray,
    counts: np.ndarray,
    marked: np.ndarray,
    leading: np.ndarray,
    means: np.ndarray,
    products: np.ndarray,
    between: np.ndarray,
) -> None:
    """The same for an event, with a bit for each draw at which it happens, or fails to."""
    n, chains, one = order.shape[1], len(means), uint64(1)
    length = n // chains
    for j in range(len(counts)):
        row, count = order[j * len(order) // len(counts)], counts[j]
        start, count = (0, count) if 2 * count < n else (count, n - count)
        for word in range(len(marked)):
            marked[word] = 0
        for k in range(uint64(start), uint64(start + count)):
            marked[row[k] >> uint64(6)] |= one << (row[k] & uint64(63))
        squares = spread = at_ends = 0.0
        word = whole = so_far = 0
        for c in range(chains):
            stop = (c + 1) * length
            while word < stop >> 6:
                word, whole = word + 1, whole + int64(count_bits(marked[word]))
            up_to = whole + int64(count_bits(marked[word] & (one << uint64(stop & 63)) - one))
            means[c], so_far = (up_to - so_far) / length, up_to
            squares, spread = squares + means[c] ** 2, spread + (means[c] - count / n) ** 2
        between[j] = spread / (chains - 1)
        for word in range(len(leading)):
            leading[word] = marked[word]
        for lag in range(_DIRECT_LAGS):
            pairs, far, shift = uint64(0), uint64(lag >> 6), uint64(lag & 63)
            for i in range(uint64(len(leading))):
                later = marked[i + far] >> shift | marked[i + far + one] << one << (
                    ~shift & uint64(63)
                )
                pairs += count_bits(leading[i] & later)
            products[j, lag] = int64(pairs) - (length + lag) * squares + at_ends
            if lag & 1 and not _goes_on(products[j], lag + 1, n, chains, between[j]):
                break
            # The draws at a chain's end have no more partners, and centring takes out less.
            for c in range(chains if lag < length else 0):
                last = (c + 1) * length - lag - 1
                at_ends += means[c] * (_bit(marked, c * length + lag) + _bit(marked, last))
                leading[uint64(last >> 6)] &= ~(one << uint64(last & 63))
