"""The numbers in a table, in prose and in a figure, read back and compared with NumPy's."""

import re

import numpy as np
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_trace, labelled, texts_in

import credibly as cr

NUMBER = r"[−-]?\d+(?:\.\d+)?"
SITES = ["a", "b", "c"]
rng = np.random.default_rng(11)
GROUPS = {
    "posterior": labelled(rng.normal([-0.4, 0.1, 0.9], 0.3, (4, 500, 3)), "b", site=SITES),
    "prior": labelled(rng.normal([0.3, -0.2, 0], 0.8, (4, 500, 3)), "b", site=SITES),
}
TRACE = as_trace(**{name: draws.to_dataset() for name, draws in GROUPS.items()})
COUNTS = xr.DataArray(rng.integers(1, 4, (4, 500)), dims=("chain", "draw"))


def agrees(text, value, slack=0.0):
    """Whether the text is the value, rounded to the digits shown; or a bound that it keeps."""
    shown = re.search(NUMBER, text)[0].replace("−", "-")
    if text.startswith((">", "more")):
        return value > float(shown)
    if text.startswith(("<", "less")):
        return value < float(shown)
    return abs(float(shown) - value) <= 0.5 * 10.0 ** -len(shown.partition(".")[2]) + slack + 1e-9


def by_numpy(values, prob, kind, null, rope):
    ordered, k = np.sort(values), int(prob * len(values) + 1e-9)
    first = np.argmin(ordered[k:] - ordered[: len(values) - k])
    tails = np.quantile(values, [(1 - prob) / 2, (1 + prob) / 2])
    lower, upper = tails if kind == "ETI" else ordered[[first, first + k]]
    inside, apart = rope[0] <= lower and upper <= rope[1], upper < rope[0] or lower > rope[1]
    return {
        "median": np.median(values),
        "lower": lower,
        "upper": upper,
        "side": "above" if (values > null).mean() > 0.5 else "below",
        "pd": max((values > null).mean(), (values < null).mean()),
        "below": 100 * (values < rope[0]).mean(),
        "in": 100 * ((values >= rope[0]) & (values <= rope[1])).mean(),
        "above": 100 * (values > rope[1]).mean(),
        "decision": "accept" if inside else "reject" if apart else "undecided",
    }


@settings(max_examples=40)
@given(
    group=st.sampled_from(list(GROUPS)),
    site=st.sampled_from(SITES),
    chain=st.sampled_from([[0, 1, 2, 3], [1, 3]]),
    transform=st.sampled_from([None, np.exp, np.negative]),
    weighted=st.booleans(),
    prob=st.sampled_from([0.5, 0.89, 0.95]),
    half=st.sampled_from([0.05, 0.3, 0.9]),
)
def test_the_printed_numbers_are_the_draws(group, site, chain, transform, weighted, prob, half):
    values = GROUPS[group].sel(site=site).values[chain].ravel()
    values = values.repeat(COUNTS.values[chain].ravel()) if weighted else values
    values = values if transform is None else transform(values)
    null, kind = float(transform is np.exp), "HDI" if transform is None else "ETI"
    rope = (round(null - half, 2), round(null + half, 2))
    true = by_numpy(values, prob, kind, null, rope)
    # A weighted quantile lies between other draws than that of the written-out sample.
    slack = 0.02 * values.std() * (1 + 4 * (transform is np.exp)) if weighted else 0
    name = f"b[{site}]" if transform is None else f"{transform.__name__}(b[{site}])"
    interval = f"{prob:.0%} {kind}"
    asked = {"group": group, "coords": {"site": [site], "chain": chain}, "transform": transform}
    asked |= {"weights": COUNTS if weighted else None, "ci_prob": prob, "rope": rope}

    def check(median, lower, upper, **shares):
        estimates = {"median": median, "lower": lower, "upper": upper}
        assert all(agrees(text, true[what], slack) for what, text in estimates.items())
        assert all(agrees(text, true[what]) for what, text in shares.items())

    row = cr.table(TRACE, **asked).to_pandas().iloc[0]
    check(
        row["Median"], *re.findall(NUMBER, row[interval]), pd=row["pd"], **{"in": row["% in ROPE"]}
    )
    assert (row["Parameter"], row["Decision"]) == (name, true["decision"])

    share = rf"((?:more than |less than )?{NUMBER})"
    *estimates, pd, inside, below, above = re.search(
        rf"The {group} median of {re.escape(name)} is ({NUMBER})\. .* "
        rf"\[({NUMBER}), ({NUMBER})\] with {prob:.0%} probability \({interval}\)\. "
        rf"The {group} probability that it is {true['side']} "
        rf"{null:g} is {share}\. Of the {group}, {share}% lies inside .*\], {share}% below it and "
        rf"{share}% above it\. .* {true['decision']}",
        cr.report(TRACE, methods=False, **asked),
    ).groups()
    check(*estimates, pd=pd, below=below, above=above, **{"in": inside})

    figure = " ".join(texts_in(cr.plot_posterior(TRACE, backend="matplotlib", **asked)))
    bounded = rf"([<>]?{NUMBER})%"
    below, inside, above = re.search(
        rf"{bounded} below, {bounded} in, {bounded} above", figure
    ).groups()
    estimates = re.search(
        rf"median ({NUMBER}), {interval} \[({NUMBER}), ({NUMBER})\]", figure
    ).groups()
    check(*estimates, below=below, above=above, **{"in": inside})
    assert name in figure
    assert f": {true['decision']}" in figure
