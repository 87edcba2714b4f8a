"""Turn the records of one result into formatted columns, and say what they mean."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..display import numbers
from ..display.names import literal
from ..display.numbers import RowDigits, brief, typeset
from ..display.records import Records
from ..messages import unknown
from ..prose.claims import OUTCOMES, RECIPES, comparison_claims, interval_meaning, p_value_meaning
from ..stats.notes import R_HAT_LIMIT
from .cells import Column
from .columns import ALIASES, SPECS, USUAL

#: More different ROPEs or nulls than this go in a column, not in the footnote.
_MOST_IN_WORDS = 3
_PAIRS = {"ci": "interval", "rope": "rope"} | {
    p: f"{p}_interval" for p in ("eti", "hdi", "plug_in")
}
_PREFIX = {name: prefix for prefix, name in _PAIRS.items()}


def available(records: Records) -> list[str]:
    facts = [name for name in ("null", "threshold", "pareto_k", "result") if name in records]
    return list(dict.fromkeys(map(_canonical, records.columns + facts)))


def _canonical(name: str) -> str:
    prefix, _, end = name.rpartition("_")
    return (
        _PAIRS[prefix]
        if prefix in _PAIRS and end in ("lower", "upper")
        else ALIASES.get(name, name)
    )


def chosen(every: Sequence[Records], columns: Sequence[str] | str | None) -> list[str]:
    """The columns to show. Notes are always among them, since a reader must know."""
    have = list(dict.fromkeys(name for records in every for name in available(records)))
    first = every[0]
    if columns is not None:
        names = [_canonical(name) for name in ([columns] if isinstance(columns, str) else columns)]
        names = list(dict.fromkeys(name for name in names if name not in first.keys))
        for name in names:
            if name not in have:
                raise unknown("column", name, have)
    else:
        usual = USUAL.get("models" if len(every) > 1 and first.kind == "summary" else first.kind)
        own = [name for name in have if name not in ("null", "threshold", "notes")]
        names = [name for name in usual.split() if name in have] if usual else own
        for given, before in (("null", "pd"), ("threshold", "p_greater"), ("rope", "p_rope")):
            before = before if before in names else "decision" if given == "rope" else ""
            if before in names and given in have and not all(_in_words(r, given) for r in every):
                names.insert(names.index(before), given)
    noted = any(records.values("notes", absent="").astype(str).any() for records in every)
    return [name for name in names if name != "notes"] + ["notes"] * noted


def _in_words(records: Records, name: str) -> str:
    """Such as "0" or "0 for mu and 1 for ratio"; empty if that would take too many words."""
    values = records.limits(0, "rope") if name == "rope" else records.values(name)[:, None]
    given = ~np.isnan(values[:, 0])
    distinct, which = np.unique(values[given], axis=0, return_inverse=True)
    texts = [", ".join(typeset(brief(value, 4)) for value in row) for row in distinct[:9].tolist()]
    texts = [f"[{text}]" if name == "rope" else text for text in texts]
    if len(distinct) <= 1:
        return texts[0] if texts else "none"
    if len(distinct) > _MOST_IN_WORDS or "variable" not in records:
        return ""
    variables = records.values("variable")[given]
    owners = [list(dict.fromkeys(variables[which.ravel() == i])) for i in range(len(distinct))]
    if sum(map(len, owners)) > min(len(set(variables)), 8):
        return ""
    return "; ".join(f"{t} for {literal(', '.join(o))}" for t, o in zip(texts, owners, strict=True))


def _words(records: Records, at: int) -> dict[str, str]:
    """What the blanks in headers and meanings stand for."""
    words = {"of": records.of, "population": brief(records.attrs.get("population", np.nan))}
    for name in ("null", "threshold"):
        name_here = name if name in records else "null"
        text = _in_words(records, name_here) if name_here in records else ""
        words[name] = text if text and " for " not in text else f"the {name}"
        words[f"{name} in full"] = f"the {name} ({text})" if " for " in text else words[name]
    several = "ci_prob" in records.keys or not records.levels
    words["level"] = "" if several else numbers.level(records.levels[at])
    words["interval"] = "interval" if several else records.interval_name(at)
    weighted = records.attrs.get("weighted")
    words["ess"] = "effective size of the weights" if weighted else "bulk effective sample size"
    words["outcomes"] = OUTCOMES.get(records.attrs.get("outcomes", ""), "")
    words["p_value"] = p_value_meaning(records)
    return words


def columns_of(
    records: Records, names: Sequence[str], rows: np.ndarray, digits: int | Mapping[str, int] | None
) -> list[Column]:
    row_digits = records.digits(rows, _decimals(records, rows, digits))
    have, columns = available(records), []
    words = [_words(records, at) for at in range(len(records.levels) or 1)]
    for name in (name for name in names if name in have):
        spec = SPECS.get(name) or SPECS["variance"]._replace(header=literal(name))
        stored = f"{_PREFIX[name]}_lower" if name in _PREFIX else name
        several = records.by_level(stored)
        for at in range(len(records.levels) if several else 1):
            header = spec.header.format_map(words[at]) if name in SPECS else spec.header
            if several and spec.style != "interval":
                header += f" ({numbers.level(records.levels[at])})"
            cells = _cells(records, name, spec.style, at, rows, row_digits)
            kind: Any = {"text": "text", "yes": "text", "interval": "interval"}.get(spec.style)
            columns.append(
                Column(name, header.replace("the ", "").strip(), cells, kind or "number")
            )
    return columns


def _decimals(records: Records, rows: np.ndarray, digits: Any) -> list[int | None] | None:
    if digits is None:
        return None
    for value in digits.values() if isinstance(digits, Mapping) else [digits]:
        if not isinstance(value, int | np.integer) or not 0 <= value <= 17:
            raise ValueError(f"`digits` counts decimals, from 0 to 17; got {value!r}.")
    if not isinstance(digits, Mapping):
        return [digits] * len(rows)
    labels, variables = (
        records.values(n, absent="")[rows].tolist() for n in ("parameter", "variable")
    )
    return [digits.get(a, digits.get(b)) for a, b in zip(labels, variables, strict=True)]


def _cells(
    records: Records, name: str, style: str, at: int, rows: np.ndarray, digits: list[RowDigits]
) -> list[str]:
    if name == "rope":
        ends = records.limits(0, "rope")[rows].tolist()
        return [f"[{brief(low, 4)}, {brief(high, 4)}]" if low == low else "" for low, high in ends]
    if style == "interval":
        limits = records.limits(at, _PREFIX[name])[rows].tolist()
        return [own.interval(ends) for own, ends in zip(digits, limits, strict=True)]
    values = records.values(name, at)[rows].tolist()
    if style == "estimate":
        return [own.number(value) for own, value in zip(digits, values, strict=True)]
    if name == "mass":
        return [", ".join(numbers.probability(p) for p in row if p == p) for row in values]
    if style in ("probability", "percent"):
        draws = records.values("n_draws", absent=np.inf)[rows].tolist()
        draws = [np.inf] * len(rows) if name == "p_value" else draws
        percent = style == "percent"
        return [numbers.probability(p, n, percent) for p, n in zip(values, draws, strict=True)]
    if style == "bayes_factor":
        signs = [
            {"lower": ">", "upper": "<"}.get(b, "")
            for b in records.values("bound", absent="")[rows]
        ]
        return [
            s + numbers.significant(v, 2 if s else 3) for s, v in zip(signs, values, strict=True)
        ]
    return list(map(_PLAIN_STYLES[style], values))


def _r_hat(value: float) -> str:
    """A third decimal where two would hide that the limit is passed."""
    return numbers.fixed(value, 3 if R_HAT_LIMIT < value < R_HAT_LIMIT + 0.005 else 2)


_PLAIN_STYLES: dict[str, Any] = {
    "text": lambda value: value if isinstance(value, str) else "",
    "yes": lambda value: "" if value != value else "yes" if value else "no",
    "given": brief,
    "error": numbers.significant,
    "ratio": lambda value: numbers.significant(value, 3),
    "count": lambda value: numbers.fixed(value, 0),
    "two": lambda value: numbers.fixed(value, 2),
    "share": lambda value: numbers.fixed(value, 3),
    "r_hat": _r_hat,
}


def footnote_of(records: Records, names: Sequence[str]) -> list[str]:
    words = _words(records, 0)
    in_full = words | {name: words[f"{name} in full"] for name in ("null", "threshold")}
    sentences: list[str] = []
    for name in (name for name in names if name in available(records) and name in SPECS):
        spec = SPECS[name]
        if name in ("p_rope", "decision", "rope") and not any("ROPE:" in s for s in sentences):
            ends = _in_words(records, "rope") if "rope_lower" in records else ""
            sentences.append(f"ROPE: region of practical equivalence{', ' * bool(ends)}{ends}.")
        if name == "interval" and records.kind != "comparison":
            sentences.append(interval_meaning(records))
        elif name == "probability" and records.kind == "screening":
            sentences.append("Probability: of the condition, given the results so far.")
        elif spec.meaning:
            header = re.sub(r"\bthe ", "", spec.header.format_map(words)).strip()
            sentences.append(f"{header}: {spec.meaning.format_map(in_full)}.")
    if records.kind == "comparison":
        sentences += comparison_claims(records)
    if records.attrs.get("outcomes") == "training":
        sentences.append("The model was fitted to these outcomes, which flatters it.")
    return sentences


def key_texts(records: Records, dim: str) -> list[str]:
    texts = records.key_texts(dim)
    if dim in ("recipe", "approach"):
        bayesian = records.values("bayesian", absent=False)
        return [t if b else RECIPES.get(t, t) for t, b in zip(texts, bayesian, strict=True)]
    return texts
