"""The names of rows. Text stays text: maths stands only between marks that we set."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import xarray as xr

from ..messages import unknown
from ..results.rows import row_selections

#: LaTeX maths stands between two of these. `literal` takes them out of all other text.
MATH = "\x02"
_DOLLAR = "\x03"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_BETWEEN_DOLLARS = re.compile(r"(?<!\\)\$([^$]+)\$")


def literal(text: object) -> str:
    """One line of text, without control characters."""
    return _CONTROL.sub(" ", str(text))


def marked(text: object, math: bool) -> str:
    """Words that the user wrote for this output. With `math`, `$...$` is LaTeX maths."""
    parts = [literal(part) for part in str(text).split(_DOLLAR)]
    if math:
        parts = [_BETWEEN_DOLLARS.sub(rf"{MATH}\1{MATH}", p).replace(r"\$", "$") for p in parts]
    return "$".join(parts)


def runs(text: str) -> list[tuple[str, bool]]:
    """The parts of a marked text, each with whether it is maths."""
    return [(part, bool(i % 2)) for i, part in enumerate(text.split(MATH)) if part]


@lru_cache(maxsize=1024)
def math_as_unicode(latex: str) -> list[tuple[str, str]]:
    """Maths for formats without LaTeX: pieces, each with "", "_" or "^" for where it stands."""
    from pylatexenc.latex2text import LatexNodes2Text

    convert = LatexNodes2Text().latex_to_text
    parts = re.split(r"(?<!\\)([_^])(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|.)", latex)
    pieces = [(parts[0], "")]
    for place, script, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [(script, place), (rest, "")]
    return [(convert(piece).replace("-", "−"), place) for piece, place in pieces if piece]


def plain(text: str) -> str:
    """A marked text for a terminal or a spreadsheet."""
    if MATH not in text:
        return text
    return "".join(
        "".join(place + piece for piece, place in math_as_unicode(part)) if math else part
        for part, math in runs(text)
    )


class _FromData(str):
    """A label that a labeller can look up as it is, but whose dollars can never open maths."""

    def __format__(self, spec: str) -> str:
        return format(self.replace("$", _DOLLAR), spec)


def row_names(
    rows: xr.Dataset,
    labels: Mapping[str, str] | None = None,
    labeller: Any = None,
    math: bool = False,
) -> list[str]:
    """A marked name for each `parameter` of a summary.

    `labels` renames variables or single rows; `labeller` is one of ArviZ's.
    """
    own = rows["parameter"].values.ravel().tolist()
    if not labels and labeller is None:
        return [literal(name) for name in own]
    labels, names = labels or {}, []
    for name, (variable, cell, positions) in zip(own, row_selections(rows), strict=True):
        shown = labels.get(variable, _FromData(variable))
        if name in labels:
            text = labels[name]
        elif labeller is None:
            text = f"{shown}{_FromData(name[len(variable) :])}"
        else:
            values = {
                d: int(v) if re.fullmatch(r"0|-?[1-9]\d*", v) else _FromData(v)
                for d, v in cell.items()
            }
            text = format(labeller.make_label_flat(shown, values, positions))
        names.append(marked(text, math))
    return names


def check_labels(
    labels: Mapping[str, Any] | None, *summaries: xr.Dataset, keyword: str = "labels"
) -> None:
    """A misspelt key of `labels` would otherwise leave a row unrenamed in silence."""
    if labels:
        known = {
            n: 0 for s in summaries for c in ("variable", "parameter") for n in s[c].values.flat
        }
        for name in labels:
            if name not in known:
                raise unknown(f"name in `{keyword}`:", name, known)
