"""Every example and every code block of the manual runs."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import arviz
import pytest
from matplotlib import pyplot

import credibly as cr
from credibly.accessor import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON = "python" if arviz.__version__.startswith("0.") else r"(?:python|py(?=\n# With ArviZ 1))"


def run(command, folder, **options):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "Agg", "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example(script, tmp_path):
    assert "95%" in run([sys.executable, script], tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_a_page(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, PYTHON)), "utf-8")
    run([sys.executable, "page.py"], tmp_path)
    for block in blocks(page, "sh"):
        if block.startswith("credibly "):
            run(["sh", "-ec", block], tmp_path)


@pytest.mark.parametrize("name", [n for n in cr.__all__ if inspect.isfunction(getattr(cr, n))])
def test_a_docstrings_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(cr, name).__doc__, {}, name, None, 0)
    failed, run = doctest.DocTestRunner().run(example)
    pyplot.close("all")
    assert not failed
    assert run > 1


def test_the_reference_lists_every_public_name():
    listed = re.findall(
        r"auto(?:function|class|exception):: (\w+)", (ROOT / "docs/api.rst").read_text()
    )
    assert set(cr.__all__) <= set(listed)
    assert set(METHODS) <= set(cr.__all__)
