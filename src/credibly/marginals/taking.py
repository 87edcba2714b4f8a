"""A few rows of a distribution, so that a question about 2 of 2,000 arms costs what 2 do."""

import numpy as np

from .laws import Law


def rows_of(law: Law, rows: np.ndarray) -> Law | None:
    """None for a distribution that does not show its parameters, as SciPy's frozen ones do."""
    frozen = law._distribution
    if law.listed is not None or not all(hasattr(frozen, n) for n in ("dist", "args", "kwds")):
        return None

    def taken(values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values, law.shape).ravel()[rows]

    keywords = {name: taken(values) for name, values in frozen.kwds.items()}
    return Law(frozen.dist(*map(taken, frozen.args), **keywords))


def quantiles_of_rows(law: Law, rows: np.ndarray, levels: np.ndarray, most: int) -> np.ndarray:
    """Shape (rows, levels), from no more than about `most` values at a time."""
    if len(rows) < law.size and (fewer := rows_of(law, rows)) is not None:
        law, rows = fewer, np.arange(len(rows))
    parts = min(-(-len(levels) * law.size // most), len(levels))
    values = np.hstack([law.ppf(part)[rows] for part in np.array_split(levels, parts)])
    if law.discrete or law.may_jump:
        return values
    # Rounded onto a bound, as half of gamma(0.001) is, they would make a point mass.
    low, high = law.ppf(np.array([0.0, 1.0]))[rows].T[..., None]
    return values.clip(np.nextafter(low, high), np.nextafter(high, low))
