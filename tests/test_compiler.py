"""Kernels are compiled once, say so once, and need no writable folder."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import credibly as cr
from credibly.kernels.compiler import kernel


def test_one_line_and_then_the_cache(tmp_path):
    command = [sys.executable, "-c", "import credibly; credibly.probability(list(range(200)), 0)"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
        for _ in range(2)
    )
    assert (first.count("compiling"), second.count("compiling")) == (1, 0)


def test_a_change_in_a_shared_file_is_compiled_anew(tmp_path):
    copy = tmp_path / "credibly"
    shutil.copytree(Path(cr.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    code = "import credibly as cr, numpy as np; cr.probability(np.arange(500.0), 0)"

    def compiles():
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True
        )
        return b"compiling" in done.stderr

    assert [compiles(), compiles()] == [True, False]
    with open(copy / "kernels" / "instructions.py", "a") as file:
        file.write("# Upgraded.\n")
    assert compiles()


def test_a_function_with_nowhere_to_be_cached():
    scope = {}
    exec("def double(x): return 2 * x", scope)
    assert kernel()(scope["double"])(3) == 6
    # PyTensor compiles such functions too, and our listener hears of them.
    assert numba.njit(scope["double"])(4) == 8


@pytest.mark.parametrize("collecting", [True, False])
def test_the_collector_is_left_as_it_was_even_if_compiling_fails(collecting):
    scope = {"__name__": "credibly.kernels.made_up"}
    exec("def double(x): return 2 * x", scope)
    double = kernel()(scope["double"])
    gc.enable() if collecting else gc.disable()
    try:
        assert (double(3), gc.isenabled()) == (6, collecting)
        with pytest.raises(numba.TypingError):
            double(None)
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
