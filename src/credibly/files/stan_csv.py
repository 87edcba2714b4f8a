"""Read one CSV file of CmdStan: its settings, columns, warm-up and draws."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..engine.workers import Progress

_SETTING = re.compile(r'"?#\s*(\w+) = ([^\s,"]*)')
_COLUMN = re.compile(r"[\w.:]+")
#: The methods that write draws, each with the setting that says how many, if one does.
_COUNTED_BY = {
    "sample": "num_samples",
    "variational": "output_samples",
    "laplace": "draws",
    "pathfinder": None,
    "generate_quantities": None,
}
_RERUN = "Wait for the run to finish, copy the file again, or sample again."


@dataclass
class StanChain:
    path: Path
    settings: dict[str, str]
    method: str  # CmdStan's, except that sampling without parameters is "fixed_param".
    columns: list[str]
    warmup: np.ndarray  # (rows, columns)
    draws: np.ndarray


def read_chain(path: Path, progress: Progress) -> StanChain:
    settings: dict[str, str] = {}
    # Comments hold file names in the encoding of whichever machine ran Stan.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = _filled_lines(file, progress)
        header = ""
        for _, line in lines:
            if not _is_comment(line):
                header = line
                break
            if setting := _SETTING.match(line):
                settings.setdefault(*setting.groups())
        columns = [name.strip(' \n"') for name in header.split(",")]
        method = _method(path, settings, header)
        if odd := [name for name in columns if not _COLUMN.fullmatch(name)]:
            raise ValueError(
                f"{path} does not have Stan's column names, parted by commas: it has "
                f"{odd[0][:40]!r}. Use the file as CmdStan wrote it."
            )
        rows = np.array(list(_rows(path, lines, len(columns), method))).reshape(-1, len(columns))
    warmup, start = _leading_rows(path, settings, method, len(rows))
    return StanChain(path, settings, method, columns, rows[:warmup], rows[start:])


def _filled_lines(file: Iterable[str], progress: Progress) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file, 1):
        progress.computed += len(line)
        progress.show()
        if line.strip(', \t\n"'):
            yield number, line


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#'))


def _method(path: Path, settings: dict[str, str], header: str) -> str:
    if not header:
        raise ValueError(f"{path} is truncated or empty: it has no column names. {_RERUN}")
    if "method" not in settings:
        raise ValueError(
            f"{path} is not CmdStan's output: it does not begin with the sampler's settings. "
            "For a plain table of draws, pass a DataFrame: cr.summary(pandas.read_csv(path))."
        )
    method = settings["method"]
    if method not in _COUNTED_BY:
        raise ValueError(
            f"{path} is the output of Stan's method {method!r}, which gives no draws that can be "
            f"read. Run CmdStan with one of: {', '.join(_COUNTED_BY)}."
        )
    # CmdStan switches to fixed_param by itself, and then still records "algorithm = hmc".
    return "fixed_param" if method == "sample" and "stepsize__" not in header else method


def _rows(
    path: Path, lines: Iterator[tuple[int, str]], width: int, method: str
) -> Iterator[np.ndarray]:
    for number, line in lines:
        if _is_comment(line):
            continue
        cells = line.rstrip().replace('"', "").split(",")
        # A sampler ends its file with timings, so there a last row may lack some of its digits.
        if not line.endswith("\n") and (len(cells) < width or method in ("sample", "fixed_param")):
            raise ValueError(f"{path} is truncated: it ends inside line {number}. {_RERUN}")
        if len(cells) != width:
            raise ValueError(
                f"{path} is truncated or damaged: line {number} has {len(cells)} values for "
                f"{width} columns. {_RERUN}"
            )
        try:
            yield np.array(cells, float)
        except ValueError as error:
            raise ValueError(
                f"{path} is damaged in line {number}: {error}. Use the file as CmdStan wrote it."
            ) from None


def _leading_rows(path: Path, settings: dict[str, str], method: str, found: int) -> tuple[int, int]:
    """How many rows are warm-up, and where the draws start. Checks that none is lost."""
    count = _COUNTED_BY[settings["method"]]
    saved = method == "sample" and settings.get("save_warmup") in ("1", "true")
    try:
        thin = int(settings.get("thin", 1))
        warmup = math.ceil(int(settings["num_warmup"]) / thin) if saved else 0
        # The first row of variational output is the approximation's mean.
        start = 1 if method == "variational" else warmup
        expected = start + math.ceil(int(settings[count]) / thin) if count else found
    except (KeyError, ValueError, ZeroDivisionError) as error:
        raise ValueError(
            f"{path} has a missing or damaged setting in its opening comments ({error}). "
            "Use the file as CmdStan wrote it."
        ) from None
    if found < expected:
        raise ValueError(f"{path} is truncated: it has {found} of {expected} rows. {_RERUN}")
    if found > expected:
        raise ValueError(
            f"{path} has {found} rows, and its settings call for {expected}. "
            "If chains were joined, give each chain's own file instead."
        )
    if found == start:
        raise ValueError(f"{path} holds no draws. Sample again with more than none.")
    return warmup, start
