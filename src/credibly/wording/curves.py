"""`density` and `rope_curve`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import xarray as xr

from ..display.records import SHOWN
from ..display.row import Row
from ..display.spec import Spec
from ..display.words import given, joined
from ..results.account import Account
from .base import Wording, cautions, unavailable


def _points(data: xr.Dataset, account: Account) -> xr.Dataset:
    """The single values, and then the points of the curve, as the rows of one table."""
    if not {"x", "density", "value", "mass"} <= set(data) or not {"bar", "point"} <= set(data.dims):
        return data
    bars = data[["value", "mass"]].drop_vars("bar").rename(bar="point")
    curve = data[["x", "density"]].drop_vars("point").rename(x="value")
    both = xr.concat(
        [bars.assign(density=bars["mass"] * np.nan), curve.assign(mass=curve["density"] * np.nan)],
        "point",
    )
    # The range of a curve sets the digits of its values.
    span = data["x"].max("point") - data["x"].min("point")
    return both.assign_coords({SHOWN: both["value"].notnull(), "sd": span / 50})


def _shapes(rows: Sequence[Row]) -> list[str]:
    found = []
    for _, group in groupby(
        rows, lambda row: (row.text("parameter"), row.part.rpartition("point")[0])
    ):
        own = list(group)
        chain = own[0].part.rpartition("point")[0].rstrip(", ")
        name, of = own[0].parameter + (f" ({chain})" if chain else ""), own[0].records.of
        sentences = []
        if curve := [row for row in own if row.has("density")]:
            peak = max(curve, key=lambda row: row["density"])
            sentences.append(
                f"The {of} density of {name} is traced from {curve[0].shown('value')} to "
                f"{curve[-1].shown('value')}, and the curve is highest at {peak.shown('value')}."
            )
        if bars := [row for row in own if row.has("mass")]:
            top = max(bars, key=lambda row: row["mass"])
            sentences.append(
                f"The tallest bar of the {of} of {name} stands at {top.shown('value')}, and has "
                "the "
                f"probability {top.chance('mass')}."
            )
        found.append(" ".join(sentences))
    return found


def _changes(data: xr.Dataset, account: Account) -> xr.Dataset:
    """The curve is for a figure. A table shows it only at widths that the user chose."""
    if account.details.get("half_widths") == "given" or "accept_from" not in data:
        return data
    return data.drop_dims("point", errors="ignore")


def _rope_curve(row: Row) -> Iterator[str]:
    if not row.has("accept_from"):
        yield unavailable(row, "decision on")
        return
    null = given(row["null"])
    if row.has("p_rope"):
        yield (
            f"Of the {row.records.of} of {row.parameter}, {row.chance('p_rope', True)} lies within "
            f"{null} ± {given(row['half_width'])}."
        )
    rejects, accepts = row["reject_below"] > 0, row["accept_from"] < np.inf
    verdicts = [
        f"rejects where w is below {row.shown('reject_below', 'ratio')}"
        if rejects
        else "never rejects",
        f"accepts from w = {row.shown('accept_from', 'ratio')}" if accepts else "never accepts",
    ]
    yield (
        f"For a ROPE of {null} ± w, the {row.records.interval_name()} of {row.name} "
        f"{joined(verdicts)}."
    )
    yield from cautions(row)


WORDINGS = {
    "density": Wording(
        {
            "value": Spec("Value"),
            "mass": Spec(
                "Mass", "exact_probability", "{of} probability of this value, or of its bar"
            ),
            "density": Spec("Density", "ratio", "{of} density at this value"),
        },
        closing=_shapes,
        alone=True,
        view=_points,
    ),
    "rope_curve": Wording(
        {
            "half_width": Spec("Half-width", "given", "of a ROPE about {null}"),
            "reject_below": Spec(
                "Reject below",
                "ratio",
                "the {interval} lies outside any narrower ROPE about {null}",
            ),
            "accept_from": Spec("Accept from", "ratio", "the half-width from which it lies inside"),
        },
        paragraph=_rope_curve,
        needs=("reject_below", "accept_from"),
        view=_changes,
    ),
}
