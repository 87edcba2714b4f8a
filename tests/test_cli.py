"""The `credibly` command."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from matplotlib import pyplot

import credibly as cr
from credibly.cli import main

COMMAND = [sys.executable, "-m", "credibly"]
ROPE = (-0.1, 0.1)


@pytest.fixture(autouse=True)
def folder(posterior, tmp_path, monkeypatch):
    xr.DataTree.from_dict({"posterior": posterior}).to_netcdf(tmp_path / "trace.nc")
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.fixture
def run(capsys):
    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {}),
        (
            "--rope -1e-3 .5 --prob 0.9 --ci-kind ETI",
            {"rope": (-1e-3, 0.5), "ci_prob": 0.9, "ci_kind": "eti"},
        ),
        (
            "--rope -inf -.1 --null -2 --threshold -1E1",
            {"rope": (-np.inf, -0.1), "null": -2, "threshold": -10},
        ),
        (
            "--rope-for 'effect[A&E Leeds]' -1 1 --rope-for mu −0.1 0.1 --null-for tau 1",
            {"rope": {"effect[A&E Leeds]": (-1, 1), "mu": ROPE}, "null": {"tau": 1}},
        ),
        (
            "--var mu --var tau --rope -0.1 0.1 --rope-for tau 0 9",
            {"var_names": ["mu", "tau"], "rope": {"mu": ROPE, "tau": (0, 9)}},
        ),
        (
            "--var b --coord site Ōsaka --coord date 2024-10-08 --by-chain",
            {"var_names": "b", "coords": {"site": "Ōsaka", "date": "2024-10-08"}, "dim": "draw"},
        ),
        (
            "--var ~b --prob 0.5 --prob 0.9 --exp --no-diagnostics",
            {"var_names": "~b", "ci_prob": [0.5, 0.9], "transform": np.exp, "diagnostics": False},
        ),
    ],
)
def test_options_are_the_keywords_of_summary(run, posterior, options, keywords):
    expected = cr.table(cr.summary(posterior, **keywords)).render("text")
    assert run(f"summary {options} trace.nc") == (0, expected, "")


def test_the_format_comes_from_the_option_or_the_suffix(run, posterior):
    look = {"caption": "A & B", "columns": ["median", "interval"], "labels": {"mu": "Mean"}}
    table = cr.table(posterior, digits=1, **look)
    line = (
        "summary trace.nc --caption 'A & B' --columns median,interval --rename mu Mean --digits 1"
    )
    assert run(f"{line} --format typst") == (0, table.to_typst(), "")
    assert run(f"{line} -o table.TEX") == (0, "", "")
    assert Path("table.TEX").read_text("utf-8") == table.to_latex()
    assert run(f"{line} -o table.out --format markdown") == (0, "", "")
    assert Path("table.out").read_text("utf-8") == table.to_markdown()


def test_a_report(run):
    keywords = {"var_names": "mu", "rope": ROPE, "model": "a 100% linear model"}
    line = "report trace.nc --var mu --rope -0.1 0.1 --model 'a 100% linear model'"
    assert run(line) == (0, cr.report(cr.load("trace.nc"), **keywords), "")
    assert run(f"{line} --audience frequentist -o results.tex") == (0, "", "")
    assert Path("results.tex").read_text("utf-8") == cr.report(
        cr.load("trace.nc"), **keywords, format="latex", audience="frequentist"
    )


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("-o figure.pdf", b"%PDF"),
        ("--type forest -o figure --format png --dpi 50", b"\x89PNG"),
        ("--type rope-curve --size 5 4 -o figure.SVG", b"<?xml"),
        ("-o figure.html", b"<"),
    ],
)
def test_a_figure(run, options, start):
    assert run(f"plot trace.nc --var mu --rope -0.1 0.1 {options}") == (0, "", "")
    (saved,) = Path().glob("figure*")
    assert saved.read_bytes().startswith(start)


def test_a_figure_in_a_pipe(run):
    status, out, _ = run("plot trace.nc --var mu --rope -0.1 0.1")
    assert status == 0
    assert "<svg" in out
    assert "undecided" in out


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("summary none.nc -o kept.tex", 1, "There is no file none.nc"),
        ("summary trace.nc --var efect -o kept.tex", 1, "Did you mean 'effect'?"),
        ("summary trace.nc --prob 95 -o kept.tex", 1, "--prob must lie between 0 and 1"),
        ("summary trace.nc --rope 1 -1 -o kept.tex", 1, "reversed"),
        ("summary trace.nc --rope-for mue 0 1 -o kept.tex", 1, "name in --rope: 'mue'"),
        ("summary trace.nc --columns meen -o kept.tex", 1, "'mean'"),
        ("summary trace.nc -o kept.xyz", 1, "or give --format"),
        ("summary trace.nc -o nowhere/kept.tex", 1, "does not exist"),
        ("summary 'trace.*' -o trace.nc --format csv", 1, "would be overwritten"),
        ("report trace.nc --group prior -o kept.tex", 1, "no group 'prior'"),
        ("report trace.nc -o kept.csv", 1, "or give --format"),
        ("plot trace.nc --var mu -o kept.tex", 1, "'.pdf'"),
        ("plot trace.nc --type rope-curve --threshold 1", 1, "no use for --threshold"),
        ("dashboard --rope-for mu 0 1", 1, "needs a trace"),
        ("summary trace.nc --rope 0", 2, "expected 2 arguments"),
        ("summary trace.nc --rope 0 1 --rope 0 2", 2, "use --rope-for"),
        ("summary trace.nc --rope-for 0 1 mu", 2, "a name and then numbers"),
        ("summary trace.nc --rope 0,1 0,2", 2, "invalid number value: '0,1'"),
        ("", 2, "required: COMMAND"),
    ],
)
def test_an_error_is_one_line_and_loses_nothing(run, line, status, says):
    Path("kept.tex").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    found, out, err = run(line)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert err.startswith("credibly: error: ")
    assert says in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_and_the_unforeseen(run, monkeypatch):
    def fail(paths):
        raise failure

    monkeypatch.setattr(cr, "load", fail)
    failure = KeyboardInterrupt()
    assert run("summary trace.nc") == (130, "", "credibly: interrupted\n")
    failure = RuntimeError("odd")
    assert run("summary trace.nc")[2].endswith("RuntimeError('odd'). --traceback shows where.\n")
    with pytest.raises(RuntimeError):
        run("summary trace.nc --traceback")


def test_utf8_and_one_line_warnings_whatever_the_locale(posterior):
    posterior["mu"][0, 0] = np.nan
    posterior.to_netcdf("holes.nc")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "summary", "holes.nc"], capture_output=True, env=environment)
    assert done.returncode == 0
    assert "effect[Ōsaka]" in done.stdout.decode()
    (warning,) = [line for line in done.stderr.decode().splitlines() if "compiling" not in line]
    assert warning.startswith("credibly: warning: NaN among the draws of 'mu'")
    assert "Pass --skipna" in warning


def test_a_closed_pipe_is_quiet():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "summary", "trace.nc"], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "credibly", "summary", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--rope LOW HIGH" in done.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "xarray", "numba", "matplotlib", "panel"}
