"""Each command turns its options into a call of the public functions."""

import inspect
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import credibly as cr

from ..display.saving import replacing
from ..files.loading import existing_files
from ..inputs.containers import names_in, unpack
from ..inputs.runs import Reading
from ..measures.custom import with_measures
from ..messages import listed, spelt
from ..tables.formats import SUFFIXES
from ..tables.plain import tidy_csv
from .parser import REPORT_FORMATS


def summary(options: Namespace) -> None:
    format = _format(options, SUFFIXES)
    data, keywords = _analysis(options)
    columns = options.columns and [name.strip() for name in options.columns.split(",")]
    switched = {"diagnostics": False} if options.no_diagnostics else {}
    keywords |= (
        _given(options, "extra") | switched | ({"mc_error": True} if options.mc_error else {})
    )
    if options.hypothesis:
        data, keywords = _hypotheses(options, data, keywords), {}
    if format == "tidy":
        if not options.hypothesis:
            keywords["extra"] = with_measures(options.extra, columns or ())
            data = cr.summary(data, **keywords)
        _write(options, tidy_csv(cr.tidy(data)))
        return
    keywords |= _given(options, "caption", "label", "note", "digits", "group_rows")
    table = cr.table(data, columns=columns, **keywords, **_labels(options))
    if _to_file(options):
        table.save(options.output, format=format)
    else:
        _write(options, table.render(format))


def report(options: Namespace) -> None:
    format = _format(options, {s: name for s, name in SUFFIXES.items() if name in REPORT_FORMATS})
    data, keywords = _analysis(options)
    keywords |= _given(options, "extra")
    if options.hypothesis:
        data, keywords = _hypotheses(options, data, keywords), {}
    keywords |= _given(options, "audience", "style", "checklist", "model", "prior", "observations")
    _write(options, cr.report(data, format=format, **keywords, **_labels(options)))


def _hypotheses(options: Namespace, data: Any, keywords: dict[str, Any]) -> Any:
    _refuse_unused("--hypothesis", cr.hypothesis, keywords)
    return cr.hypothesis(data, options.hypothesis, **keywords)


def _refuse_unused(option: str, call: Callable[..., Any], keywords: dict[str, Any]) -> None:
    if unused := [name for name in keywords if name not in inspect.signature(call).parameters]:
        raise ValueError(f"{option} has no use for {spelt(unused[0])}. Leave it out.")


def plot(options: Namespace) -> None:
    if not _to_file(options) and sys.stdout.isatty():
        raise ValueError("A terminal cannot show a figure. Name a file, as in -o figure.pdf.")
    suffix = Path(options.output).suffix.lower() if _to_file(options) else ".svg"
    suffix = f".{options.format}" if options.format else suffix
    draw = getattr(cr, f"plot_{options.type.replace('-', '_')}")
    data, keywords = _analysis(options)
    keywords |= _labels(options) | ({"figsize": tuple(options.size)} if options.size else {})
    _refuse_unused(f"--type {options.type}", draw, keywords)
    figure = draw(data, backend=_backend(suffix), **keywords)
    if _to_file(options) and not options.format:
        cr.save_figure(figure, options.output, options.dpi)
        return
    with tempfile.TemporaryDirectory(prefix="credibly-") as folder:
        cr.save_figure(figure, saved := Path(folder, f"figure{suffix}"), options.dpi)
        picture = saved.read_bytes()
    if _to_file(options):
        with replacing(options.output) as scratch:
            scratch.write_bytes(picture)
    else:
        sys.stdout.buffer.write(picture)


def dashboard(options: Namespace) -> None:
    _without_windows()
    if options.rope_for and not options.files:
        raise ValueError("--rope-for needs a trace. For the binomial trial, use --rope.")
    if (reading := _reading(options)) and not options.files:
        raise ValueError(f"{spelt(next(iter(reading)))} needs a file of draws. Give one.")
    data = cr.load(options.files, **reading) if options.rope_for else None
    cr.dashboard(
        options.files or None,
        **reading,
        **_question(options, data),
        serve=True,
        port=options.port,
        open_browser=not options.no_browser,
    )


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    """Options that were left out keep the function's own default."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _reading(options: Namespace) -> dict[str, Any]:
    # --prior is the report's own option, and outcomes are no text.
    names = [name for name in Reading.__annotations__ if name not in ("prior", "observed_data")]
    return _given(options, *names)


def _labels(options: Namespace) -> dict[str, Any]:
    return {"labels": dict(options.rename or ()), "math": options.math}


def _question(options: Namespace, data: Any) -> dict[str, Any]:
    keywords = _given(options, "group", "ci_kind") | _per_variable(options, "rope", data)
    if options.var:
        keywords["var_names"] = options.var
    if options.prob:
        keywords["ci_prob"] = options.prob if options.prob[1:] else options.prob[0]
    return keywords


def _per_variable(options: Namespace, name: str, data: Any) -> dict[str, Any]:
    for_all, named = getattr(options, name), getattr(options, f"{name}_for")
    if named is None:
        return _given(options, name)
    if for_all is None:
        return {name: named}
    variables = names_in(unpack(data, options.group)[0])
    return {name: dict.fromkeys(variables, for_all) | named}


def _analysis(options: Namespace) -> tuple[Any, dict[str, Any]]:
    if _to_file(options):
        _check_output(options)
    data = cr.load(options.files, **_reading(options))
    data = _with_derived(data, options) if options.derive else data
    keywords = _question(options, data) | _given(options, "filter_vars", "circular")
    if options.derive and not getattr(options, "hypothesis", None):
        keywords["var_names"] = [*(options.var or ()), *options.derive]
    for name in ("null", "threshold"):
        keywords |= _per_variable(options, name, data)
    for dim, label in options.coord or ():
        keywords.setdefault("coords", {}).setdefault(dim, []).append(label)
    switches = (
        ("skipna", "skipna", True),
        ("exp", "transform", np.exp),
    )
    keywords |= {name: value for option, name, value in switches if getattr(options, option)}
    if options.by_chain:
        # A table with a parameter called "draw" has its draws along "sample".
        read = unpack(data, options.group)[0][0]
        keywords["dim"] = "draw" if "draw" in getattr(read, "dims", ()) else "sample"
        if "chain" not in getattr(read, "dims", ()):
            raise ValueError(
                "--by-chain needs chains of equal length. Select one with --coord chain."
            )
    return data, keywords


def _with_derived(trace: Any, options: Namespace) -> Any:
    """The trace with the new variables: in the group that is read, and in a prior that allows."""
    read, trace = options.group or "posterior", trace.copy()
    for group in dict.fromkeys([read, "prior"]) if trace.children else [None]:
        for name, expression in options.derive.items():
            try:
                draws = cr.derive(trace, {name: expression}, group=group)[name]
            except ValueError:
                if group in (read, None):
                    raise
                continue
            node = trace if group is None else trace[group]
            if name in node:
                raise ValueError(
                    f"There is a variable {name!r} already. Give --derive another name."
                )
            node[name] = draws.reset_coords(drop=True)
    return trace


def _to_file(options: Namespace) -> bool:
    return options.output not in (None, "-")


def _format(options: Namespace, suffixes: dict[str, str]) -> str:
    """Settled before any work, which may be long."""
    if options.format or not _to_file(options):
        return options.format or "text"
    suffix = Path(options.output).suffix.lower()
    if suffix not in suffixes:
        raise ValueError(
            f"The name {options.output} does not say which format to write. End it in one of "
            f"{listed(suffixes, len(suffixes))}, or give --format."
        )
    return suffixes[suffix]


def _check_output(options: Namespace) -> None:
    output = Path(options.output).expanduser()
    if output.exists() and any(map(output.samefile, existing_files(options.files))):
        raise ValueError(f"{output} is an input, and would be overwritten. Give -o another name.")


def _write(options: Namespace, text: str) -> None:
    text = text if text.endswith("\n") else text + "\n"
    if _to_file(options):
        with replacing(options.output) as scratch:
            scratch.write_text(text, encoding="utf-8")
    else:
        sys.stdout.write(text)


def _backend(suffix: str) -> str:
    if suffix != ".html":
        _without_windows()
        return "matplotlib"
    for backend in ("plotly", "bokeh"):
        if find_spec(backend):
            return backend
    raise ImportError("A figure as HTML needs Plotly: pip install 'credibly[plotly]'")


def _without_windows() -> None:
    import matplotlib

    matplotlib.use("agg")
