"""The dashboard in a real browser: served, and in JupyterLab."""

import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
import xarray as xr
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 90_000
LONG = "Northumberland_Tyne_and_Wear_Teaching_Hospitals_Foundation_Trust"


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@contextmanager
def served(browser, *arguments, **environment):
    """A tab, the server's address and its process, and what the tab asked of other addresses."""
    with (
        subprocess.Popen(
            [sys.executable, "-m", *arguments],
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
        ) as server,
        browser.new_page() as tab,
    ):
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stderr)
            url, elsewhere = next(filter(None, found))[0], []
            # JupyterLab prints its address before it listens.
            while not (listening := psutil.Process(server.pid).net_connections()):
                assert server.poll() is None
                time.sleep(0.1)
            assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
            tab.set_default_timeout(PATIENCE)
            tab.route(
                re.compile(f"^(?!{re.escape(url)})"),
                lambda route: elsewhere.append(route.request.url) or route.abort(),
            )
            yield tab, url, server, elsewhere
        finally:
            for kernel in psutil.Process(server.pid).children() if server.poll() is None else ():
                kernel.kill()
            server.kill()


@contextmanager
def browsing(browser, *arguments):
    """A tab on `credibly dashboard`, which must stay on this computer and stop on Ctrl-C."""
    command = "credibly", "dashboard", "--no-browser", *arguments
    with served(browser, *command) as (tab, url, server, problems):
        tab.on("pageerror", lambda error: problems.append(error))
        tab.goto(url)
        yield tab, server
        assert problems == []
        server.send_signal(signal.SIGINT)
        assert server.wait(PATIENCE / 1000) == 0
        assert "Traceback" not in server.stderr.read()


def type_in(tab, label, value):
    """Key by key, as a notebook's shortcuts would see it."""
    box = tab.get_by_label(f"{label} as a number")
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(value)
    expect(tab.get_by_text("Press Enter to apply.")).to_be_visible()
    box.press("Enter")


def test_the_trial_and_a_server_that_stops(browser):
    with browsing(browser) as (tab, server):
        verdict, code = tab.locator(".decision"), tab.locator("pre")
        trials, notice = tab.get_by_role("slider", name="Trials, n"), tab.get_by_role("alert")
        for n, expected in [(4, "undecided"), (100, "reject"), (20, "undecided")]:
            trials.fill(str(n))
            expect(code).to_contain_text(f", {n}, prior")
            expect(verdict).to_have_text(expected)
        trials.press("ArrowRight")
        expect(code).to_contain_text("beta_binomial(18.75, 25,")
        type_in(tab, "Trials, n", "1000")
        expect(code).to_contain_text("beta_binomial(750, 1000,")
        type_in(tab, "ROPE centre", "75")
        expect(verdict).to_have_text("accept")
        expect(tab.get_by_text("Read as 0.75.")).to_be_visible()
        expect(tab.get_by_label("ROPE centre as a number")).to_have_value("75")
        expect(tab.get_by_role("slider", name="ROPE centre")).to_have_value("0.75")
        assert tab.get_by_role("img").evaluate("image => image.decode().then(() => image.width)")

        psutil.Process(server.pid).suspend()
        tab.get_by_role("button", name="ETI").click()
        expect(notice).to_contain_text("Python has not answered")
        expect(verdict).to_be_hidden()
        psutil.Process(server.pid).resume()
        expect(verdict).to_be_visible()
        expect(code).to_contain_text("ci_kind='eti'")
        expect(notice).to_be_hidden()

        server.send_signal(signal.SIGINT)
        server.wait(PATIENCE / 1000)
        trials.fill("4")
        expect(notice).to_contain_text("The connection to Python is lost")
        expect(verdict).to_be_hidden()


def test_a_trace_its_address_and_a_narrow_window(browser, posterior, tmp_path):
    posterior = posterior.assign_coords(site=["Boston", LONG, "A&E <Ōsaka>"])
    xr.DataTree.from_dict({"posterior": posterior}).to_netcdf(tmp_path / "trace.nc")
    with browsing(browser, str(tmp_path / "trace.nc"), "--rope", "-0.1", "0.1") as (tab, _):
        verdict, code = tab.locator(".decision"), tab.locator("pre")
        expect(verdict).to_have_text("undecided")
        tab.get_by_label("Variable").select_option("effect")
        expect(verdict).to_have_text("accept")
        tab.get_by_label("site").select_option("A&E <Ōsaka>")
        expect(verdict).to_have_text("reject")
        tab.get_by_role("slider", name="ROPE upper end").fill("0.6")
        expect(verdict).to_have_text("undecided")
        type_in(tab, "ROPE upper end", "∞")
        expect(code).to_contain_text("rope=(-0.1, float('inf'))")
        expect(verdict).to_have_text("accept")

        expect(tab).to_have_url(re.compile("%E2%88%9E"))
        before = code.text_content()
        tab.reload()
        expect(code).to_have_text(before)
        expect(tab.get_by_label("site")).to_have_value("A&E <Ōsaka>")
        expect(tab.get_by_label("ROPE upper end as a number")).to_have_value("∞")

        tab.get_by_label("site").select_option(LONG)
        expect(code).to_contain_text(LONG)
        for width in (1200, 640, 500, 390):
            tab.set_viewport_size({"width": width, "height": 900})
            tab.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
            controls, image = (
                tab.locator(".side").bounding_box(),
                tab.get_by_role("img").bounding_box(),
            )
            assert image["width"] > min(0.8 * width, 600)
            assert (image["y"] > controls["y"] + controls["height"]) == (width < 700)
            spilling = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).length"
            assert tab.locator(".view, .view *").evaluate_all(spilling) == 0


def test_typing_in_jupyterlab(browser, tmp_path):
    pytest.importorskip("jupyterlab")
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [cell | {"source": "import credibly as cr\ncr.dashboard()"}],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    (tmp_path / "trial.ipynb").write_text(json.dumps(notebook))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex()
    command = [
        *("jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--ServerApp.root_dir={tmp_path}",
        # Or JupyterLab would look for news, updates and extensions on the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    own = {name: str(tmp_path / name) for name in folders}
    with served(browser, *command, JUPYTER_TOKEN=token, **own) as (tab, url, *_):
        tab.goto(f"{url}lab/tree/trial.ipynb?token={token}")
        expect(tab.get_by_text(re.compile(r"\| Idle"))).to_be_visible()
        tab.locator(".jp-Cell .cm-content").click()
        tab.keyboard.press("Control+Enter")
        verdict = tab.locator(".decision")
        expect(verdict).to_have_text("undecided")
        type_in(tab, "Trials, n", "100")
        expect(verdict).to_have_text("reject")
        type_in(tab, "ROPE centre", "0.75")
        expect(verdict).to_have_text("accept")
        expect(verdict).to_be_visible()
        expect(tab.locator(".jp-CodeCell")).to_have_count(1)
        assert "centre" not in tab.url
