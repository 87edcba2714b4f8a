"""The dashboard's pages. test_dashboard_browser.py has them in a real browser."""

import html
import io
import re
import socket
from contextlib import redirect_stdout
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from arviz_plots import PlotCollection
from matplotlib import pyplot
from scipy import stats
from support import AWKWARD, labelled, row

import credibly as cr
from credibly.app import view
from credibly.engine import streaming


def shown(page, pattern):
    return [html.unescape(text) for text in re.findall(pattern, page.output.object, re.DOTALL)]


def decision(page):
    return ", ".join(shown(page, r'class="decision">(.*?)<'))


def cautions(page):
    return shown(page, 'class="caution">(.*?)</p>')


def assert_the_call_reproduces(page, **names):
    """Run the Python on the page, and compare its result with the numbers on the page."""
    with mock.patch.object(PlotCollection, "show") as show, redirect_stdout(io.StringIO()) as out:
        exec(shown(page, "<pre>(.*)</pre>")[0], names)
    show.assert_called_once()
    assert out.getvalue() == f"{cr.table(names['result'])}\n"
    pyplot.close("all")
    result = row(names["result"])
    interval, *shares = shown(page, "</small><b>(.*?)</b>")
    assert decision(page) == result["decision"]
    limits = [float(end) for end in interval.replace("−", "-").strip("[]").split(",")]
    width = result["ci_upper"] - result["ci_lower"]
    assert limits == pytest.approx([result["ci_lower"], result["ci_upper"]], abs=width / 20)
    assert [float(share.strip("<>%")) / 100 for share in shares] == pytest.approx(
        [result[name] for name in ("p_below_rope", "p_rope", "p_above_rope")], abs=0.0011
    )
    return names["result"]


@pytest.fixture
def path(posterior, tmp_path):
    xr.DataTree.from_dict({"posterior": posterior}).to_netcdf(tmp_path / "it's.nc")
    return tmp_path / "it's.nc"


def test_the_trial():
    page = cr.dashboard(serve=False)
    for trials, expected in [(4, "undecided"), (20, "undecided"), (100, "reject")]:
        page.trials.value = trials
        assert decision(page) == expected
    page.trials.value, page.strength.value, page.centre.value = 30, 11, 0.7
    result = assert_the_call_reproduces(page)
    expected = np.diff(stats.beta(22.5 + 5.5, 7.5 + 5.5).cdf([0.6, 0.8]))
    np.testing.assert_allclose(result["p_rope"], expected)
    assert not pyplot.get_fignums()


def test_a_trace_in_memory(trace):
    page = cr.dashboard(trace, {"effect": (-0.1, 0.1), "effect[Ōsaka]": (0, 2)}, serve=False)
    page.variable.value = "effect"
    assert decision(page) == "accept"
    page.pickers["site"].value = "A&E Leeds"
    assert decision(page) == "undecided"
    page.level.value, page.kind.value = 0.5, "eti"
    page.upper.value = 0.02
    assert decision(page) == "reject"
    assert assert_the_call_reproduces(page, data=trace)["parameter"] == "effect[A&E Leeds]"
    page.lower.value = 0.3
    assert (page.upper.value, decision(page)) == (0.02, "")
    assert "is reversed: (0.3, 0.02)" in cautions(page)[0]
    page.upper.value = np.inf
    assert assert_the_call_reproduces(page, data=trace)["rope_upper"] == np.inf


def test_a_file_is_read_once_for_each_parameter(path, monkeypatch):
    page = cr.dashboard(path, (0, 1), var_names=["b"], serve=False)
    page.pickers["date"].value = "2024-10-08"
    assert assert_the_call_reproduces(page)["parameter"] == "b[Boston, 2024-10-08]"
    monkeypatch.delattr(streaming, "_assembled")
    page.lower.value, page.upper.value = -9, 9
    assert decision(page) == "accept"


def test_labels_stay_text(rng):
    x = labelled(rng.normal(size=(4, 100, len(AWKWARD))), "<i>x", site=AWKWARD)
    page = cr.dashboard(x, serve=False)
    page.pickers["site"].value = "<b>"
    assert "<i>" not in page.output.object
    assert shown(page, "<small>(.*?)</small>")[0] == "95% HDI of <i>x[<b>]"


@pytest.mark.parametrize(
    ("draws", "expected", "says"),
    [
        ([np.nan, *range(399)], "unavailable", "NaN among the draws"),
        ([3.0] * 400, "reject", "3, 3"),
        (range(8), "undecided", "Too few draws"),
        ([np.inf] * 100 + [1.0] * 300, "reject", "∞"),
    ],
)
def test_hard_draws(draws, expected, says):
    page = cr.dashboard(labelled(np.array(draws, float)), (-0.1, 0.1), serve=False)
    assert decision(page) == expected
    assert says in page.output.object


def test_bad_input_fails_before_serving(trace):
    for data, options, message in [
        (trace, {"rope": {"efect": (0, 1)}}, "Did you mean 'effect'"),
        (trace, {"ci_prob": 95}, "Did you mean 0.95"),
        (trace, {"ci_prob": [0.5, 0.9]}, "one level"),
        (None, {"rope": (-0.1, 0.1)}, "pair of rates"),
        (None, {"var_names": "mu"}, "no trace"),
        (trace, {"burn_in": 10}, "a file or a table"),
    ]:
        with pytest.raises(ValueError, match=message):
            cr.dashboard(data, **options, serve=False)
    with pytest.raises(TypeError, match="Did you mean 'weights'"):
        cr.dashboard(trace, wieghts="w", serve=False)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="another"):
        cr.dashboard(port=taken.getsockname()[1], open_browser=False)


def test_no_verdict_until_both_ends_are_set(rng):
    page = cr.dashboard({"odds_ratio": rng.lognormal(0, 0.01, 400)}, serve=False)
    for slider, end in ((page.lower, "0.8"), (page.upper, "1.25")):
        assert shown(page, 'role="status">(.*?)</p>') == [
            "There is no verdict without a ROPE. Set both of its ends."
        ]
        assert "rope" not in shown(page, "<pre>(.*)</pre>")[0]
        slider.text = end
    assert decision(page) == "accept"
    page.lower.text = ""
    assert decision(page) == ""


def test_the_words_are_those_of_the_report(trace):
    trace = trace.copy()
    flags = xr.zeros_like(trace["posterior"]["mu"], bool).where(
        trace["posterior"]["draw"] > 0, True
    )
    trace["sample_stats"] = xr.Dataset({"diverging": flags})
    trace["posterior"]["stuck"] = trace["posterior"]["mu"] + trace["posterior"]["chain"]
    page = cr.dashboard(trace, (-5, np.inf), var_names="stuck", serve=False)
    (verdict,) = shown(page, "</b> (.*?)</p>")
    assert verdict == "The 95% HDI lies above −5, so stuck is non-inferior at a margin of 5."
    warning, note = cautions(page)
    assert warning.startswith("Sampler warning: 4 ")
    assert note.startswith("Note: not converged (R-hat is above 1.01")


def test_the_kind_follows_the_variable_until_it_is_chosen(rng):
    draws = {"a": rng.normal(size=400), "b": rng.normal(size=400)}
    page = cr.dashboard(draws, (0.5, 2), transform={"b": np.exp}, serve=False)
    assert page.kind.value == "hdi"
    page.variable.value = "b"
    assert shown(page, "<small>(.*?)</small>")[0] == "95% ETI of exp(b)"
    assert_the_call_reproduces(page, data=draws)
    for kind in ("hdr", "upper", "lower", "spi"):
        page.kind.value = kind
        assert (decision(page), cautions(page)) == ("undecided", [])
    page.variable.value = "a"
    assert page.kind.value == "spi"


def test_a_dim_without_labels_in_a_file(rng, tmp_path):
    draws = xr.Dataset({"x": (("chain", "draw", "k"), rng.normal([0, 50], 1, (2, 600, 2)))})
    xr.DataTree.from_dict({"posterior": draws}).to_netcdf(tmp_path / "bare.nc")
    page = cr.dashboard(tmp_path / "bare.nc", (-9, 9), serve=False)
    page.pickers["k"].value = "1"
    assert decision(page) == "reject"
    assert assert_the_call_reproduces(page)["parameter"] == "x[1]"


def test_any_error_takes_the_place_of_the_result(trace, monkeypatch):
    page = cr.dashboard(trace, (-9, 9), serve=False)
    monkeypatch.setattr(view, "summary", lambda *_, **__: [][1])
    page.level.value = 0.9
    assert page.output.object == (
        '<div class="view"><p class="caution">IndexError: list index out of range</p></div>'
    )


@pytest.mark.parametrize(
    ("control", "typed", "value"),
    [
        ("level", "95", 0.95),
        ("level", "89 %", 0.89),
        ("level", "0.3", 0.3),
        ("share", "75", 0.75),
        ("share", "1", 1),
        ("share", "0,2", 0.2),
        ("trials", "1000", 1000),
        ("level", "100", None),
        ("level", "1", None),
        ("level", "", None),
        ("share", "-0.1", None),
        ("share", "nan", None),
        ("trials", "1,000", None),
        ("trials", "2.5", None),
        ("trials", "∞", None),
        ("strength", "0", None),
    ],
)
def test_what_is_typed_is_understood_or_refused(control, typed, value):
    page = cr.dashboard(serve=False)
    slider = getattr(page, control)
    slider.text = typed
    assert (slider.value, slider.text) == (value, typed)
    if value is None:
        assert (decision(page), cautions(page)[0].startswith(slider.label)) == ("", True)
    else:
        assert_the_call_reproduces(page)


def test_open_ends(trace):
    page = cr.dashboard(trace, (-0.1, 0.1), serve=False)
    page.lower.text = "inf"
    assert cautions(page) == ["ROPE lower end cannot be “inf”. Type -inf for an open lower end."]
    assert (decision(page), page.upper.value) == ("", 0.1)
    page.lower.text, page.upper.text = "−9", "∞"
    assert assert_the_call_reproduces(page, data=trace)["rope_upper"] == np.inf


def test_ropes_and_labels_are_kept(trace):
    ropes = {"effect[Boston]": (-1, 1), "effect[Ōsaka]": (0, 2), "b": (-3, 3)}
    page = cr.dashboard(trace, ropes, var_names=["effect", "b"], serve=False)
    page.upper.value = 1.5
    for site, ends in [("A&E Leeds", [None] * 2), ("Boston", [-1, 1.5]), ("Ōsaka", [0, 2])]:
        page.pickers["site"].value = site
        assert [page.lower.value, page.upper.value] == ends
    page.variable.value = "b"
    page.lower.value = -4
    page.pickers["site"].value = "A&E Leeds"
    assert page.lower.value == -4
    page.variable.value = "effect"
    assert (page.pickers["site"].value, page.upper.value) == ("Ōsaka", 2)


@pytest.mark.parametrize("rope", [None, (-1000, 1000), (-1e308, 1e308), (2019.99, 2020.01)])
def test_the_sliders_span_the_posterior(rng, rope):
    page = cr.dashboard(rng.normal(2020, 0.01, 400), rope, serve=False)
    assert 2019.9 < page.lower.start < 2019.97 < 2020.03 < page.lower.end < 2020.1
    assert page.lower.step <= 0.001
    assert (cautions(page), "<img" in page.output.object) == ([], True)


def test_tables_with_weights_and_a_burn_in(rng, tmp_path):
    frame = pd.DataFrame({"mu": rng.normal(size=2000), "theta[1]": rng.normal(size=2000)})
    frame["w"] = np.exp(frame["mu"] / 2)
    frame.to_csv(tmp_path / "draws.csv", index=False)
    kept = frame[100:]
    mean = np.average(kept["mu"], weights=kept["w"])
    for data in (tmp_path / "draws.csv", frame):
        page = cr.dashboard(data, (0, 1), weights="w", burn_in=100, serve=False)
        assert assert_the_call_reproduces(page, frame=frame)["mean"] == pytest.approx(mean)
        assert page.variable.options == ["mu", "theta"]
    weights = kept["w"].to_numpy()
    page = cr.dashboard(kept, (0, 1), weights=weights, serve=False)
    assert assert_the_call_reproduces(page, data=kept, weights=weights)["mean"] == pytest.approx(
        mean
    )


def test_an_event_shows_its_probability():
    page = cr.dashboard(cr.derive({"a": np.arange(1000.0)}, {"high": "a >= 750"}), serve=False)
    assert shown(page, "probability of high</small><b>(.*?)</b>") == ["0.250"]


def test_one_chain_of_a_ratio(trace):
    page = cr.dashboard(trace, (0.5, 2), var_names="mu", dim="draw", transform=np.exp, serve=False)
    page.pickers["chain"].value = "2"
    assert assert_the_call_reproduces(page, data=trace)["chain"] == 2
    assert page.lower.start >= 0
