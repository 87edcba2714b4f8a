"""Read one CSV file of CmdStan or RStan: its settings, columns, warm-up and draws."""

import math
import re
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..inputs.frames.samplers import refuse_diagnostic_file
from .delimited import Delimited

_SETTING = re.compile(r'"?#\s*(\w+) ?= ?([^\s,;"]*)')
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
    library: str
    settings: dict[str, str]  # Under CmdStan's names.
    method: str  # CmdStan's, except that sampling without parameters is "fixed_param".
    columns: list[str]
    warmup: np.ndarray  # (columns, rows)
    draws: np.ndarray


def settings_of(file: Delimited) -> dict[str, str]:
    settings: dict[str, str] = {}
    for setting in filter(None, map(_SETTING.match, file.comments)):
        settings.setdefault(*setting.groups())
    return settings


def is_from_stan(file: Delimited) -> bool:
    settings = settings_of(file)
    return "stan_version_major" in settings or ("method" in settings and "lp__" in file.names)


def read_chain(file: Delimited) -> StanChain:
    path, settings, library = file.path, settings_of(file), "cmdstan"
    if "sampler_t" in settings or "method" not in settings:
        settings, library = settings | _rstan_settings(file, settings), "rstan"
    method = _method(path, settings, file.names)
    if odd := [name for name in file.names if not _COLUMN.fullmatch(name)]:
        raise ValueError(
            f"{path} does not have Stan's column names: it has {odd[0][:40]!r}. Use the file as "
            "Stan wrote it."
        )
    refuse_diagnostic_file(file.names, str(path))
    values = _values(file)
    # A sampler ends its file with timings, so there a last row may lack some of its digits.
    last_line = file.text[file.text.rfind(b"\n") + 1 :]
    unfinished = not file.is_ended and b"#" not in last_line and last_line.strip(b' \t,;"')
    if unfinished and values.size and method in ("sample", "fixed_param"):
        raise file.ends_inside(deque(file.rows(), 1)[0][0])
    warmup, start = _leading_rows(path, settings, method, values.shape[1])
    return StanChain(
        path, library, settings, method, file.names, values[:, :warmup], values[:, start:]
    )


def _values(file: Delimited) -> np.ndarray:
    """The rows as (columns, rows). Stan leaves no cell empty, so only a padding row has gaps."""
    table = file.read(dict.fromkeys(file.names, pa.float64()), missing=[""])
    if any(column.null_count for column in table.columns):
        whole = table.drop_null()
        if table.num_rows - whole.num_rows != min(column.null_count for column in table.columns):
            number = next(number for number, fields in file.rows() if "" in fields)
            raise ValueError(f"{file.path} is damaged: line {number} has an empty cell. {_RERUN}")
        table = whole
    if not table.num_rows:
        return np.empty((table.num_columns, 0))
    return table.combine_chunks().to_batches()[0].to_tensor(row_major=False).to_numpy().T


def _rstan_settings(file: Delimited, settings: dict[str, str]) -> dict[str, str]:
    if "output_samples" in settings:
        return {"method": "variational"}
    if "sampler_t" not in settings:
        return {"method": "optimize"} if any("Point Est" in line for line in file.comments) else {}
    found = {"method": "sample", "engine": settings["sampler_t"].partition("(")[0].lower()}
    if settings.get("iter", "").isdecimal() and settings.get("warmup", "").isdecimal():
        found["num_warmup"] = settings["warmup"]
        found["num_samples"] = str(int(settings["iter"]) - int(settings["warmup"]))
    # Whatever the setting says, warm-up was not saved if adaptation ends before the first row.
    unsaved = b"Adaptation terminated" in file.text[file.start : file.start + 32]
    found["save_warmup"] = "0" if unsaved else settings.get("save_warmup", "1")
    return found | {"max_depth": settings.get("max_treedepth", "")}


def _method(path: Path, settings: dict[str, str], columns: list[str]) -> str:
    if "method" not in settings:
        raise ValueError(
            f"{path} does not say which of Stan's methods wrote it. Use the file as Stan wrote it."
        )
    method = settings["method"]
    if method not in _COUNTED_BY:
        raise ValueError(
            f"{path} is the output of Stan's method {method!r}, which gives no draws that can be "
            f"read. Run Stan with one of: {', '.join(_COUNTED_BY)}."
        )
    # CmdStan switches to fixed_param by itself, and then still records "algorithm = hmc".
    return "fixed_param" if method == "sample" and "stepsize__" not in columns else method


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
            "Use the file as Stan wrote it."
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
