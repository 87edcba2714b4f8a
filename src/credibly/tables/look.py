"""The keywords that shape a table, checked and turned into its layout."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ..display.names import Naming, marked
from ..inputs.labels import as_names
from ..inputs.options import Options
from ..messages import choice, spelt, unknown
from .cells import ExtraRow
from .extra_rows import ExtraRows, extra_rows_of
from .formatting import Digits, canonical, check_plus_minus, chosen
from .layout import Fit, Layout

Sections: TypeAlias = Mapping[str, str | Sequence[str]]


class Look(TypedDict, total=False):
    columns: Sequence[str] | None
    labels: Mapping[str, str] | None
    labeller: Any
    math: bool
    caption: str
    label: str
    digits: Digits
    group_rows: bool
    footnote: bool | str
    headers: Mapping[str, str] | None
    note: str
    sections: Sections | None
    extra_rows: ExtraRows | None
    style: Literal["interval", "plus-minus"]


def named_order(fits: Mapping[str, Fit], options: Options) -> list[Hashable]:
    """The variables that `var_names` asks for, in its order."""
    names = [] if options.get("var_names") is None else as_names(options["var_names"])
    if any(str(name).startswith("~") for name in names):
        return []
    if not (style := options.get("filter_vars")):
        return list(map(str, names))
    known = dict.fromkeys(name for fit in fits.values() for name in fit.records.account.variables)
    patterns = (name if style.lower() == "regex" else re.escape(name) for name in names)
    return [name for pattern in patterns for name in known if re.search(pattern, name)]


def laid_out(
    fits: Mapping[str, Fit],
    look: Look,
    variables: Sequence[Hashable],
    statistics: Sequence[ExtraRow] = (),
    definitions: Sequence[str] = (),
    cautions: Sequence[str] = (),
) -> Layout:
    """`statistics` go before the user's extra rows, and the sentences in the footnote."""
    math, label, digits = look.get("math", False), look.get("label") or "", look.get("digits")
    if label and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:._-]*", label):
        raise ValueError(
            f'{spelt("label")} takes letters, digits and ":._-", as in "tab:1"; got {label!r}.'
        )
    every = [fit.records for fit in fits.values()]
    known = [name for records in every for name in records.known_names]
    Naming(look.get("labels")).check(known)
    if isinstance(digits, Mapping):
        Naming(dict.fromkeys(digits, "")).check(known, "digits")
    sections = {marked(heading, math): own for heading, own in sections_of(look).items()}
    Naming({name: "" for own in sections.values() for name in own}).check(known, "sections")
    columns = look.get("columns")
    names = chosen(every, None if columns is None else as_names(columns))
    style = choice("`style`", look.get("style", "interval"), ("interval", "plus-minus"))
    for records in every if style == "plus-minus" else ():
        check_plus_minus(records, names)
    headers = {
        canonical(every[0], name): marked(own, math)
        for name, own in (look.get("headers") or {}).items()
    }
    for name in headers.keys() - {*names, *every[0].keys}:
        raise unknown("column in `headers`:", name, [*every[0].keys, *names])
    footnote = look.get("footnote", True)
    notes = [marked(n, math) for n in (look.get("note"), footnote) if n and isinstance(n, str)]
    layout = Layout(
        fits={
            marked(name, math): fit._replace(headers={**fit.headers, **headers})
            for name, fit in fits.items()
        },
        names=names,
        digits=digits,
        plus_minus=style == "plus-minus",
        group_rows=look.get("group_rows", False),
        variables=variables,
        sections=sections,
        extra_rows=[*statistics, *extra_rows_of(look.get("extra_rows"), list(fits), math)],
        caption=marked(look.get("caption") or "", math),
        label=label,
        footnote=bool(footnote),
        note=" ".join(own if own.endswith((".", "!", "?")) else f"{own}." for own in notes),
        definitions=definitions,
        cautions=cautions,
    )
    layout.cells(min(1, layout.size))  # Bad arguments should fail here, not when it is printed.
    return layout


def sections_of(look: Look) -> dict[str, list[str]]:
    given = look.get("sections")
    if not isinstance(given, Mapping | None):
        raise TypeError('`sections` is a dict, such as {"Effects": ["age", "dose"]}.')
    return {heading: list(map(str, as_names(own))) for heading, own in (given or {}).items()}
