"""A prior's density, to draw behind the posterior's and on its scale."""

from collections.abc import Sequence

import numpy as np

from ..inputs.containers import names_in, prior_of, unpack, why_no_prior
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data
from ..messages import listed, warn
from ..stats.density import density_of
from .estimates import Estimate, curves_of
from .scene import MUTED, Line, strokes
from .shapes import Density, spikes_of

_POINTS = 300


def prior_shapes(
    prior: Data | bool, selection: Selection, rows: Sequence[Estimate], options: Options
) -> list[Density | None]:
    """The prior of each row, matched by label. One without dims serves all rows of a variable."""
    if prior is False:
        return [None] * len(rows)
    if prior is True and selection.trace is None:
        raise ValueError("`prior=True` needs a whole trace. Or give the prior itself as `prior`.")
    prior = prior_of(selection.trace if prior is True else prior)
    parts, single = unpack(prior, None)
    if single and len(selection.sources) == 1:
        prior = {str(selection.sources[0].name): prior}
        parts = unpack(prior, None)[0]
    found: dict[str, Density] = {}
    for source in selection:
        if source.name in names_in(parts):
            own: Options = {"var_names": [source.name], "transform": source.treatment.transform}
            if source.quantity.period:
                own["circular"] = {str(source.name): source.quantity.period}
            own["skipna"] = True
            twin = select(prior, **own)
            coords = options.get("coords") or {}
            if shared := {k: v for k, v in coords.items() if k in twin.sources[0].dims}:
                twin = select(prior, **own | Options(coords=shared))
            shapes = curves_of(density_of(twin, 0.95, "eti", quiet=True))
            found |= {str(shape["parameter"]): shape for shape in shapes}
    matched = [found.get(row.text("parameter"), found.get(row.text("variable"))) for row in rows]
    lacking = [row.text("parameter") for row, own in zip(rows, matched, strict=True) if own is None]
    if len(lacking) == len(rows):
        raise ValueError(
            f"The prior has no {listed(lacking)}{why_no_prior(lacking)}. Give a dict of priors by "
            "variable, with the posterior's labels."
        )
    if lacking:
        names = listed(dict.fromkeys(lacking))
        warn(f"The prior has no {names}{why_no_prior(lacking)}, so none is drawn there.")
    return matched


def prior_line(shape: Density, limits: tuple[float, float], unit: float, period: float) -> Line:
    """In heights of `unit`. Counts are steps, and a point mass stands as high as its share."""
    step, known = float(shape["bar_step"]), shape["mass"] > 0
    x, y = np.empty((2, 0))
    if step > 0:
        x = (shape["value"][known, None] + [-step / 2, step / 2]).ravel()
        y = shape["mass"][known].repeat(2) / step / unit
    elif period and not np.isnan(shape["x"][0]):
        x = np.linspace(*limits, _POINTS)
        turned = shape["x"][0] + (x - shape["x"][0]) % period
        y = np.interp(turned, shape["x"], shape["density"], right=0.0) / unit
    elif not np.isnan(shape["x"][0]):
        x = np.linspace(max(limits[0], shape["x"][0]), min(limits[1], shape["x"][-1]), _POINTS)
        y = np.interp(x, shape["x"], shape["density"], np.nan, np.nan) / unit
    if spikes := spikes_of(shape):
        at, mass = np.transpose(spikes)
        x, y = np.r_[x, np.nan, strokes(at, at)], np.r_[y, np.nan, strokes(0, mass)]
    shown = (x >= limits[0]) & (x <= limits[1])
    return Line(
        "prior", np.where(shown, x, np.nan), np.where(shown, y, np.nan), MUTED, 0.12, "dashed"
    )
