"""Data that several test files make."""

import arviz as az
import numpy as np
import xarray as xr
from matplotlib import pyplot
from matplotlib.text import Text
from scipy import signal

import credibly as cr

SITES = ["Boston", "A&E Leeds", "Ōsaka"]
AWKWARD = ["A&E", "a_b", "50%", "x|y", "<b>", "[0]", "=1+1", "#1", "Ōsaka", "$x$", "*a*", "a\\b"]


def chains(rng, rho=0.0, shape=(4, 1000)):
    """Stationary AR(1) chains with standard normal marginals."""
    noise = rng.normal(size=shape)
    noise[:, 0] /= np.sqrt(1 - rho**2)
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise, axis=1)


def labelled(values, name="x", **coords):
    values = np.asarray(values)
    values = values.reshape(4, -1) if values.ndim == 1 else values
    extra = list(coords) or [f"d{i}" for i in range(values.ndim - 2)]
    return xr.DataArray(values, coords, ("chain", "draw", *extra), name)


def as_trace(**groups):
    if az.__version__.startswith("0."):
        return az.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)


def two_modes(rng, apart=4.0, n=4000):
    return rng.normal(size=n) + rng.choice([-apart, apart], n)


def cells(data, **keywords):
    """The first row of a table, by header."""
    return cr.table(data, **keywords).to_pandas().iloc[0].to_dict()


def printed(data, **keywords):
    """A table and its footnote, on one line."""
    return one_line(cr.table(data, **keywords))


def texts_in(plot):
    """All the text of a matplotlib figure, which is then closed."""
    figure = plot.viz["figure"].item()
    texts = [text.get_text() for text in figure.findobj(Text) if text.get_text()]
    pyplot.close(figure)
    return texts


def row(summary):
    """The only row of a summary, as plain values."""
    return {name: summary[name].values.item() for name in summary.data_vars}


def changed_or_bare(result):
    """The refusal of a changed result. In older xarray, arithmetic drops the attributes."""
    return "changed after it was computed" if result.attrs else "no chain, draw or sample dim"


def words(data, **keywords):
    return cr.report(data, methods=False, **keywords).strip()


def one_line(table):
    return " ".join(str(table).split())


def reopened(result, folder):
    result.to_netcdf(folder / "result.nc")
    return (xr.load_dataarray if isinstance(result, xr.DataArray) else xr.load_dataset)(
        folder / "result.nc"
    )
