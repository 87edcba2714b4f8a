"""The commands and their options."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..marginals.kinds import KINDS
from ..tables.formats import TEXT_FORMATS

_NEGATIVE = re.compile(r"-(inf(inity)?|\d+\.|[\d.]+e[-+]?\d+)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"\s*([^=<>!`\[]+?)\s*=(?!=)(.*)", re.DOTALL)
REPORT_FORMATS = ("text", "markdown", "latex")
_FILES = "a netCDF file, a Zarr store, Stan's .csv files, or tables of draws"
_EXAMPLES = """examples:
  credibly summary trace.nc --rope -0.1 0.1
  credibly summary output_*.csv --rope-for beta -0.1 0.1 -o table1.tex
  credibly summary run1.log run2.log --burn-in 0.1
  credibly plot trace.nc --var effect --type forest -o figure1.pdf
  credibly report trace.nc --var mu --rope -0.1 0.1
  credibly dashboard trace.nc
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # An abbreviation in a Makefile would break when an option is added.
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"credibly: error: {message}. See `{self.prog} --help`.\n")


def number(text: str) -> float:
    return float(text.replace("−", "-"))


class _Named(argparse.Action):
    """Collects NAME NUMBER, or NAME LOW HIGH, in a dict."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        name, *texts = values
        try:
            numbers = tuple(map(number, texts))
        except ValueError:
            raise argparse.ArgumentError(
                self, f"expected a name and then numbers, got {' '.join(values)!r}"
            ) from None
        named = getattr(namespace, self.dest) or {}
        if name in named:
            raise argparse.ArgumentError(self, f"{name!r} is given twice")
        setattr(namespace, self.dest, named | {name: numbers if texts[1:] else numbers[0]})


class _Derived(argparse.Action):
    """Collects NAME=EXPRESSION, NAME EXPRESSION, or an expression that is its own name."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        named = _ASSIGNMENT.fullmatch(values[0])
        if len(values) > (1 if named else 2):
            raise argparse.ArgumentError(
                self, "takes one quoted expression, and comes after the files"
            )
        name, expression = named.groups() if named else (values[0].replace("/", "÷"), values[-1])
        if name in (known := getattr(namespace, self.dest) or {}):
            raise argparse.ArgumentError(self, f"{name!r} is given twice")
        setattr(namespace, self.dest, known | {name: expression})


class _Once(argparse.Action):
    """A second value would silently replace the first."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, f"given twice; use {option}-for for each variable")
        setattr(namespace, self.dest, tuple(values) if isinstance(values, list) else values)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    # argparse takes -1e-3 and -inf for options, but nothing that starts with a space.
    return _build_parser().parse_args([f" {a}" if _NEGATIVE.fullmatch(a) else a for a in arguments])


def _label(text: str) -> str:
    return text[1:] if _NEGATIVE.fullmatch(text[1:]) and text[0] == " " else text


def _build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="credibly",
        description="Credible intervals and ROPE decisions from a trace on disk.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"credibly {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, add_options in (
        ("summary", "a table with one row a parameter", _summary),
        ("plot", "a figure", _plot),
        ("report", "sentences for a results section", _report),
        ("dashboard", "move the ROPE in a browser, and watch the decision", _dashboard),
    ):
        command = commands.add_parser(name, help=purpose, description=f"{name}: {purpose}.")
        add_options(command)
        command.add_argument("--traceback", action="store_true", help="show where an error arose")
    return parser


def _per_variable(group: Any, name: str, values: tuple[str, ...], meaning: str) -> None:
    """--NAME for all variables, and --NAME-for for one."""
    several = {"nargs": len(values), "metavar": values} if values[1:] else {"metavar": values[0]}
    group.add_argument(f"--{name}", action=_Once, type=number, help=meaning, **several)
    group.add_argument(
        f"--{name}-for",
        action=_Named,
        nargs=len(values) + 1,
        metavar=("NAME", *values),
        help="the same for one variable or row, such as 'effect[Boston]'; repeatable",
    )


def _count_or_share(text: str) -> float:
    return (
        number(text[:-1]) / 100 if text.endswith("%") and number(text[:-1]) < 100 else number(text)
    )


_count_or_share.__name__ = "count or share"  # argparse shows it in its error.


def _column_or_none(text: str) -> str | bool:
    return False if text.lower() == "none" else text


def _reading(command: argparse.ArgumentParser) -> None:
    """The keywords of `load`."""
    reading = command.add_argument_group("reading")
    reading.add_argument(
        "--burn-in",
        type=_count_or_share,
        metavar="N",
        help="drop the first steps of each chain: a count, or a share such as 0.1 or 10%%",
    )
    reading.add_argument("--weights", metavar="NAME", help="the column of weights or repeat counts")
    reading.add_argument("--log-weights", metavar="NAME", help="the column of log weights")
    for name, meaning in (("chain", "names the chains"), ("draw", "counts the draws")):
        reading.add_argument(
            f"--{name}",
            type=_column_or_none,
            metavar="NAME",
            help=f"the column that {meaning}, or none",
        )
    reading.add_argument(
        "--dims",
        action="append",
        metavar="NAME",
        help="a column that labels the parameters of a long table; repeatable",
    )
    for group in ("log-likelihood", "log-prior", "posterior-predictive", "predictions"):
        reading.add_argument(
            f"--{group}",
            action="append",
            metavar="NAME",
            help="move this variable to that group; repeatable",
        )


def _question(command: argparse.ArgumentParser) -> tuple[Any, Any]:
    _reading(command)
    which = command.add_argument_group("parameters")
    which.add_argument(
        "--var",
        action="append",
        metavar="NAME",
        help="keep this variable, or leave out '~NAME'; repeatable",
    )
    which.add_argument("--group", help="the group to read (default: posterior)")
    what = command.add_argument_group("question")
    what.add_argument(
        "--prob",
        action="append",
        type=number,
        metavar="P",
        help="the interval's level (default: 0.95)",
    )
    what.add_argument(
        "--ci-kind", type=str.lower, choices=tuple(KINDS), help="(default: hdi, or eti with --exp)"
    )
    _per_variable(what, "rope", ("LOW", "HIGH"), "the region of practical equivalence")
    return which, what


def _analysis(command: argparse.ArgumentParser, formats: tuple[str, ...]) -> Any:
    command.add_argument("files", nargs="+", metavar="FILE", help=_FILES)
    which, what = _question(command)
    which.add_argument(
        "--filter-vars", choices=("like", "regex"), help="read --var as a part or a pattern"
    )
    which.add_argument(
        "--coord",
        action="append",
        nargs=2,
        type=_label,
        metavar=("DIM", "LABEL"),
        help="keep this label; repeatable",
    )
    which.add_argument(
        "--derive",
        action=_Derived,
        nargs="+",
        metavar="NAME=EXPRESSION",
        help="a new variable, such as 'gap=effect[Boston] - effect[Leeds]'; repeatable",
    )
    _per_variable(what, "null", ("X",), "what the direction is measured from (default: 0)")
    _per_variable(what, "threshold", ("X",), "add the probability of exceeding X")
    what.add_argument("--by-chain", action="store_true", help="a result for each chain")
    what.add_argument("--skipna", action="store_true", help="use the draws that are not NaN")
    what.add_argument(
        "--circular", action="append", metavar="NAME", help="an angle in radians; repeatable"
    )
    what.add_argument(
        "--exp", action="store_true", help="exponentiate the draws, as for odds ratios"
    )
    output = command.add_argument_group("output")
    output.add_argument("-o", "--output", metavar="FILE", help="write here, not to stdout")
    output.add_argument(
        "--format", type=str.lower, choices=formats, help="(default: by the suffix of -o)"
    )
    output.add_argument(
        "--rename",
        action="append",
        nargs=2,
        metavar=("NAME", "TEXT"),
        help="show a variable or row under another name; repeatable",
    )
    output.add_argument(
        "--math", action="store_true", help="read $...$ in --rename and --caption as LaTeX maths"
    )
    return output


def _contents(output: Any) -> None:
    output.add_argument(
        "--hypothesis",
        action="append",
        metavar="CLAIM",
        help="in place of the summary, the probability of a claim such as 'a > b'; repeatable",
    )
    output.add_argument(
        "--extra",
        action="append",
        metavar="MEASURE",
        help="add a measure, such as mode; repeatable",
    )


def _summary(command: argparse.ArgumentParser) -> None:
    output = _analysis(command, (*TEXT_FORMATS, "tidy"))
    output.add_argument("--group-rows", action="store_true", help="a heading for each variable")
    output.add_argument("--caption", metavar="TEXT")
    output.add_argument("--note", metavar="TEXT", help="your own note under the table")
    output.add_argument("--label", metavar="KEY", help="for references, such as tab:effects")
    output.add_argument("--columns", metavar="A,B,C", help="the columns to show, in order")
    output.add_argument("--digits", type=int, metavar="N", help="a fixed number of decimals")
    _contents(output)
    output.add_argument("--no-diagnostics", action="store_true", help="leave out ESS and R-hat")
    output.add_argument("--mc-error", action="store_true", help="add Monte Carlo errors")


def _plot(command: argparse.ArgumentParser) -> None:
    output = _analysis(command, ("svg", "pdf", "png", "eps", "tiff", "jpg", "html"))
    output.add_argument(
        "--type",
        choices=("posterior", "forest", "rope-curve"),
        default="posterior",
        help="(default: posterior)",
    )
    output.add_argument(
        "--size", nargs=2, type=number, metavar=("WIDTH", "HEIGHT"), help="in inches"
    )
    output.add_argument("--dpi", type=number, help="for pixel formats (default: 300)")


def _report(command: argparse.ArgumentParser) -> None:
    output = _analysis(command, REPORT_FORMATS)
    _contents(output)
    output.add_argument("--style", type=str.lower, choices=("paragraphs", "full", "inline"))
    output.add_argument("--checklist", action="store_true", help="list what the report lacks")
    output.add_argument("--audience", type=str.lower, choices=("bayesian", "frequentist"))
    output.add_argument("--model", metavar="TEXT", help="your words for the model")
    output.add_argument("--prior", metavar="TEXT", help="your words for the prior")
    output.add_argument("--observations", metavar="TEXT", help="your words for the data")


def _dashboard(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "files", nargs="*", metavar="FILE", help=f"{_FILES}; without any, a binomial trial"
    )
    _question(command)
    command.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: a free one)")
    command.add_argument("--no-browser", action="store_true", help="only print the address")
