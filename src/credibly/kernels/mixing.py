"""Effective sample sizes of rows that hold equally long chains, end to end.

Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Bayesian Analysis 16, 667-718.
"""

import numpy as np
from numba import int64, uint64

from .compiler import kernel
from .instructions import count_bits

# Geyer's sum mostly stops after a few lags. Past this many, an FFT is cheaper.
_DIRECT_LAGS = 516
_LAGS_A_PASS = 12
#: So many zeros around each chain let every loop over it run in whole vectors.
_GAP = 32
_UNFINISHED = -1.0

_Four = tuple[float, float, float, float]


def effective_size(rows: np.ndarray, chains: int, unit: np.ndarray | None = None) -> np.ndarray:
    """The ESS of each row's mean. `unit` is the rows' rough scale."""
    m, n = rows.shape
    scale = np.ones(m) if unit is None else 1 / unit
    products, between = np.empty((m, _DIRECT_LAGS)), np.empty(m)
    centred = np.zeros((chains, n // chains + _GAP))
    _lagged_products(rows, scale, centred, products, between)
    ess = _sizes(products, n // chains, chains, between)
    for j in np.flatnonzero(ess == _UNFINISHED):
        ess[j] = _by_fft((rows[j] - rows[j, 0]) * scale[j], chains)
    return ess


def size_of_lowest(order: np.ndarray, chains: int, counts: np.ndarray) -> np.ndarray:
    """The ESS of the event that a draw is among the lowest so many: `counts` has k for each row."""
    (m, n), flat = order.shape, counts.astype(np.int64).ravel()
    products, between = np.empty((len(flat), _DIRECT_LAGS)), np.empty(len(flat))
    words = np.empty((2, (n + _DIRECT_LAGS) // 64 + 2), np.uint64)
    _lagged_pairs(
        order, flat, words[0], words[1, : n // 64 + 1], np.empty(chains), products, between
    )
    ess = _sizes(products, n // chains, chains, between)
    for j in np.flatnonzero(ess == _UNFINISHED):
        ess[j] = _by_fft(np.bincount(order[j * m // len(flat), : flat[j]], minlength=n), chains)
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
def _added(sums: _Four, earlier: _Four, later: float) -> _Four:
    return (
        sums[0] + earlier[0] * later,
        sums[1] + earlier[1] * later,
        sums[2] + earlier[2] * later,
        sums[3] + earlier[3] * later,
    )


@kernel(sums=True)
def _lagged_products(
    rows: np.ndarray,
    scale: np.ndarray,
    centred: np.ndarray,
    products: np.ndarray,
    between: np.ndarray,
) -> None:
    """Four neighbouring draws times three later ones give twelve lags for seven loads."""
    n, chains = rows.shape[1], len(centred)
    length = uint64(n // chains)
    one, two, three, four = uint64(1), uint64(2), uint64(3), uint64(4)
    for j in range(len(rows)):
        origin, factor, average, spread = rows[j, 0], scale[j], 0.0, 0.0
        for c in range(uint64(chains)):
            total = 0.0
            for i in range(length):
                total += (rows[j, c * length + i] - origin) * factor
            mean = total / length
            for i in range(length):
                centred[c, i + three] = (rows[j, c * length + i] - origin) * factor - mean
            spread += (mean - average) ** 2 * c / (c + 1)
            average += (mean - average) / (c + 1)
        between[j] = spread / (chains - 1)
        for lag in range(0, _DIRECT_LAGS, _LAGS_A_PASS):
            near = middle = far = (0.0, 0.0, 0.0, 0.0)
            for c in range(chains):
                for i in range(uint64(n // chains - lag + 15 & -16)):
                    earlier = (
                        centred[c, i + three],
                        centred[c, i + two],
                        centred[c, i + one],
                        centred[c, i],
                    )
                    later = i + three + uint64(lag)
                    near = _added(near, earlier, centred[c, later])
                    middle = _added(middle, earlier, centred[c, later + four])
                    far = _added(far, earlier, centred[c, later + four + four])
            found, goes_on = near + middle + far, True
            for k in range(_LAGS_A_PASS):
                products[j, lag + k] = found[k]
                goes_on &= not k & 1 or _goes_on(products[j], lag + k + 1, n, chains, between[j])
            if not goes_on:
                break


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
