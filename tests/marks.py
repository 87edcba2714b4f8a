"""What a figure holds, read from the backend "none"."""

import numpy as np

NONE = {"backend": "none"}


def drawn(figure, role, panel=None, **labels):
    """The artists of a role on one panel, by default the first: a variable's, or a forest's."""
    if role in figure.viz.data_vars:
        artists = figure.viz[role]
        return (artists.isel(panel=0) if panel is None else artists.sel(panel=panel)).item()
    panel = panel or next(iter(figure.data))
    if role not in figure.viz.children or panel not in figure.viz[role].data_vars:
        return []
    artists = figure.viz[role][panel].sel(labels)
    artists = artists.isel({dim: 0 for dim in artists.dims if dim != "artist"}).values.ravel()
    blank = [a is None or (isinstance(a, dict) and not np.size(a.get("x", 0))) for a in artists]
    return list(artists[np.logical_not(blank)])


def words(figure, role="caption", panel=None, **labels):
    texts = (text for a in drawn(figure, role, panel, **labels) for text in np.ravel(a["string"]))
    return [line for text in texts for line in str(text).split("\n")]


def strokes(artists):
    """Rows of x from, x to and y, from the top down."""
    x, y = (np.concatenate([np.append(a[axis], np.nan) for a in artists]) for axis in "xy")
    rows = np.column_stack([x[::3], x[1::3], y[::3]])
    return rows[np.argsort(-rows[:, 2], kind="stable")]
