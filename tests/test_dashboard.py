"""The dashboard's pages, and the served app in a real browser."""

import html
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
import xarray as xr
from matplotlib import pyplot
from playwright.sync_api import expect, sync_playwright
from scipy import stats
from support import AWKWARD, labelled, row

import credibly as cr
from credibly.engine import streaming

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def shown(page, pattern):
    return [html.unescape(text) for text in re.findall(pattern, page.output.object, re.DOTALL)]


def decision(page):
    return ", ".join(shown(page, r'class="decision">(.*?)<'))


def assert_the_call_reproduces(page, **names):
    """Run the Python on the page, and compare its result with the numbers on the page."""
    exec(shown(page, "<pre>(.*)</pre>")[0], names)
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
    assert page.upper.value == 0.3
    page.upper.value = np.inf
    assert assert_the_call_reproduces(page, data=trace)["rope_upper"] == np.inf


def test_a_file_is_read_once_for_each_parameter(path, monkeypatch):
    page = cr.dashboard(path, var_names=["b"], serve=False)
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
    page = cr.dashboard(labelled(np.array(draws, float)), serve=False)
    assert decision(page) == expected
    assert says in page.output.object


def test_bad_input_fails_before_serving(trace):
    for data, options, message in [
        (trace, {"rope": {"efect": (0, 1)}}, "Did you mean 'effect'"),
        (trace, {"ci_prob": 95}, "Did you mean 0.95"),
        (trace, {"ci_prob": [0.5, 0.9]}, "one level"),
        (None, {"rope": (-0.1, 0.1)}, "pair of rates"),
        (None, {"var_names": "mu"}, "no trace"),
    ]:
        with pytest.raises(ValueError, match=message):
            cr.dashboard(data, **options, serve=False)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="another"):
        cr.dashboard(port=taken.getsockname()[1], open_browser=False)


@contextmanager
def browsing(*arguments):
    """A tab on `credibly dashboard`, which must stay on this computer and stop on Ctrl-C."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    command = [sys.executable, "-m", "credibly", "dashboard", "--no-browser", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search("http\\S+", line)))
            listening = psutil.Process(server.pid).net_connections()
            assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
            with sync_playwright() as playwright:
                tab = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
                problems = []
                tab.on("pageerror", lambda error: problems.append(error))
                tab.route(
                    lambda address: not address.startswith(url),
                    lambda route: problems.append(route.request.url) or route.abort(),
                )
                expect.set_options(timeout=30_000)
                tab.goto(url)
                yield tab
                assert problems == []
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()


def type_in(tab, label, value):
    box = tab.get_by_label(f"{label} as a number")
    box.fill(value)
    box.press("Enter")


def test_the_trial_in_a_browser():
    with browsing() as tab:
        verdict, code = tab.locator(".decision"), tab.locator("pre")
        trials = tab.get_by_role("slider", name="Trials, n")
        for n, expected in [(4, "undecided"), (100, "reject"), (20, "undecided")]:
            trials.fill(str(n))
            expect(code).to_contain_text(f", {n}, prior")
            expect(verdict).to_have_text(expected)
        trials.press("ArrowRight")
        expect(code).to_contain_text("beta_binomial(18.75, 25,")
        type_in(tab, "Trials, n", "5000")
        expect(code).to_contain_text("beta_binomial(225, 300,")
        type_in(tab, "ROPE centre", "0.75")
        expect(verdict).to_have_text("accept")
        assert tab.get_by_role("img").evaluate("image => image.decode().then(() => image.width)")


def test_a_trace_in_a_browser(path):
    with browsing(str(path), "--rope", "-0.1", "0.1") as tab:
        verdict, code = tab.locator(".decision"), tab.locator("pre")
        expect(verdict).to_have_text("undecided")
        tab.get_by_label("Variable").select_option("effect")
        expect(verdict).to_have_text("accept")
        tab.get_by_label("site").select_option("Ōsaka")
        expect(verdict).to_have_text("reject")
        tab.get_by_role("slider", name="ROPE upper end").fill("0.6")
        expect(verdict).to_have_text("undecided")
        type_in(tab, "ROPE upper end", "inf")
        expect(code).to_contain_text("rope=(-0.1, float('inf'))")
        expect(verdict).to_have_text("accept")
