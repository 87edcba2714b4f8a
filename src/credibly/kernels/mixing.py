"""Effective sample size and R-hat of rows that hold equally long chains, end to end.

Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Bayesian Analysis 16, 667-718.
"""

import numpy as np
from numba import uint64

from .compiler import kernel

# Geyer's sum mostly stops after a few lags. Past this many, an FFT is cheaper.
_DIRECT_LAGS = 512
_LAGS_A_PASS = 4
_UNFINISHED = -1.0


def effective_size(
    rows: np.ndarray, chains: int, cut: np.ndarray | None = None, unit: np.ndarray | None = None
) -> np.ndarray:
    """The ESS of each row, or of the event `draw <= cut`. `unit` is the rows' rough scale."""
    m, n = rows.shape
    length = n // chains
    cut = np.full(m, np.nan) if cut is None else np.ascontiguousarray(cut)
    scale = np.ones(m) if unit is None else 1 / unit
    ess = np.empty(m)
    centred = _aligned_zeros(n + _LAGS_A_PASS * chains)
    products = np.empty(length + _LAGS_A_PASS)
    _effective_sizes(rows, chains, cut, scale, centred, products, ess)
    for j in np.flatnonzero(ess == _UNFINISHED):
        between = _centre(rows[j], chains, cut[j], scale[j], centred)
        padded = 1 << (2 * length - 1).bit_length()
        spectrum = np.fft.rfft(centred[:n].reshape(length, chains).T, padded)
        products = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(axis=0), padded)
        ess[j] = _geyer(products, length, chains, between)
    return ess


def _aligned_zeros(size: int) -> np.ndarray:
    """Vector loads that straddle two cache lines run at half speed."""
    spare = np.zeros(size + 8)
    start = -spare.__array_interface__["data"][0] % 64 // 8
    return spare[start : start + size]


@kernel(sums=True)
def _centre(row: np.ndarray, chains: int, cut: float, scale: float, centred: np.ndarray) -> float:
    """Interleave the centred chains, so that a lag is one dot product.

    Returns the variance of the chain means.
    """
    length = len(row) // chains
    plain, origin = np.isnan(cut), row[0]
    average = spread = 0.0
    for c in range(chains):
        chain = row[c * length : (c + 1) * length]
        total = 0.0
        for i in range(length):
            total += (chain[i] - origin) * scale if plain else 1.0 * (chain[i] <= cut)
        mean = total / length
        for i in range(length):
            value = (chain[i] - origin) * scale if plain else 1.0 * (chain[i] <= cut)
            centred[uint64(i * chains + c)] = value - mean
        step = mean - average
        average += step / (c + 1)
        spread += step * (mean - average)
    return spread / (chains - 1)


@kernel(inner=True)
def _correlation(products: np.ndarray, lag: int, length: int, chains: int, between: float) -> float:
    if lag == 0:
        return 1.0
    n = length * chains
    within = products[0] / (n - chains)
    return 1 - (within - products[lag] / n) / (products[0] / n + between)


@kernel()
def _geyer(products: np.ndarray, length: int, chains: int, between: float) -> float:
    """ESS by Geyer's initial monotone sequence, from the sums of lagged products."""
    n = length * chains
    if not products[0] + between > 0:
        return n if products[0] + between == 0 else np.nan
    lag, total, ceiling = 0, 0.0, np.inf
    while True:
        even = _correlation(products, lag, length, chains, between)
        pair = even + _correlation(products, lag + 1, length, chains, between)
        if lag + 4 >= length or not pair > 0:
            break
        ceiling = min(ceiling, pair)
        total += ceiling
        lag += 2
    time = 2 * total - 1 + (even if even > 0 or pair >= 0 else 0.0)
    return n / max(time, 1 / np.log10(n))


@kernel(sums=True)
def _effective_sizes(
    rows: np.ndarray,
    chains: int,
    cut: np.ndarray,
    scale: np.ndarray,
    centred: np.ndarray,
    products: np.ndarray,
    ess: np.ndarray,
) -> None:
    n = rows.shape[1]
    length = n // chains
    for j in range(len(rows)):
        between = _centre(rows[j], chains, cut[j], scale[j], centred)
        ess[j] = _UNFINISHED
        for lag in range(0, _DIRECT_LAGS, _LAGS_A_PASS):
            shift, step = uint64(lag * chains), uint64(chains)
            first = second = third = fourth = 0.0
            for i in range(uint64(n) - shift):
                first += centred[i] * centred[i + shift]
                second += centred[i] * centred[i + shift + step]
                third += centred[i] * centred[i + shift + step + step]
                fourth += centred[i] * centred[i + shift + step + step + step]
            products[lag], products[lag + 1] = first, second
            products[lag + 2], products[lag + 3] = third, fourth
            positive = lag + 6 < length
            for even in (lag, lag + 2):
                pair = _correlation(products, even, length, chains, between)
                positive &= pair + _correlation(products, even + 1, length, chains, between) > 0
            if not positive:
                ess[j] = _geyer(products, length, chains, between)
                break


def r_hat(scores: np.ndarray, chains: int) -> np.ndarray:
    """The potential scale reduction of each row."""
    result = np.empty(len(scores))
    _r_hats(scores, chains, result)
    return result


@kernel(sums=True)
def _r_hats(scores: np.ndarray, chains: int, result: np.ndarray) -> None:
    length = scores.shape[1] // chains
    for j in range(len(scores)):
        within = means = squared_means = 0.0
        for c in range(chains):
            chain = scores[j, c * length : (c + 1) * length]
            total = squares = 0.0
            for i in range(length):
                step = chain[i] - chain[0]
                total += step
                squares += step * step
            within += (squares - total * total / length) / (length - 1) / chains
            mean = chain[0] - scores[j, 0] + total / length
            means += mean
            squared_means += mean * mean
        between = (squared_means - means * means / chains) / (chains - 1)
        result[j] = np.sqrt(between / within + (length - 1) / length)
