"""The lines of a forest, in their order and under their headings."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..display.arrangement import Key, joined, sectioned
from ..display.names import Naming, marked
from ..inputs.labels import as_names
from ..inputs.select import choose_names
from ..inputs.types import Names
from .estimates import Estimate
from .shapes import Density

Sections: TypeAlias = Mapping[str, Names]
Role: TypeAlias = Literal["interval", "pooled", "prediction", "study", "heading"]
#: The extra space before a heading, a pooled estimate, or a parameter that has several rows.
APART = 0.45


class Study(NamedTuple):
    """An observed estimate. Its limits are NaN without a standard error."""

    estimate: float
    lower: float
    upper: float


@dataclass
class Entry:
    """A line. A heading has no row, and nor has a study that has no parameter of its own."""

    label: str
    role: Role = "interval"
    row: Estimate | None = None
    #: Its variable and its row, as `sections` and `pooled` name them.
    names: tuple[str, str] = ("", "")
    #: Under a heading for its variable: that heading, and its own label there.
    grouped: tuple[str, str] = ("", "")
    study: Study | None = None
    shape: Density | None = None
    depth: int = 0
    space: float = 0.0


#: The lines of one parameter: one for each model, chain or prior.
Block: TypeAlias = list[Entry]


def entries_of(rows: Sequence[Estimate], naming: Naming) -> list[Entry]:
    names = rows[0].records.names(naming)
    return [
        Entry(name.full, "interval", row, (row.text("variable"), row.text("parameter")), name[1:])
        for row, name in zip(rows, names, strict=True)
    ]


def blocks_of(
    models: Mapping[str, list[Entry]], var_names: Names | None, filter_vars: str | None
) -> list[Block]:
    """In the order that a table of these models has."""
    each = [_by_parameter(model, entries) for model, entries in models.items()]
    if len(each) == 1:
        return list(each[0].values())
    variables: list[Hashable] = []
    if var_names is not None and not any(str(name).startswith("~") for name in as_names(var_names)):
        present = list(dict.fromkeys(key[0] for own in each for key in own))
        wanted = [name for name in as_names(var_names) if filter_vars or name in present]
        variables = choose_names(present, wanted, filter_vars)[0]
    blocks = [list(own.values()) for own in each]
    return [
        [entry for own, at in zip(blocks, places, strict=True) if at >= 0 for entry in own[at]]
        for places in joined([list(own) for own in each], variables).T
    ]


def _by_parameter(model: str, entries: list[Entry]) -> dict[Key, Block]:
    blocks: dict[Key, Block] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for entry in entries:
        assert entry.row is not None
        repeats[row := (entry.names[1], entry.row.part)] += 1
        blocks.setdefault((*entry.names, entry.label, repeats[row]), []).append(entry)
        entry.row.part = ", ".join(filter(None, (model, entry.row.part)))
    return blocks


def arranged(
    blocks: Sequence[Block], sections: Sections | None, group_rows: bool, math: bool
) -> list[Entry]:
    """The sections come first, in their own order, and the rest follow with no heading."""
    if not isinstance(sections or {}, Mapping):
        raise TypeError('`sections` is a dict, such as {"Effects": ["age", "dose"]}.')
    named = {heading: list(map(str, as_names(own))) for heading, own in (sections or {}).items()}
    variables, labels = ([block[0].names[i] for block in blocks] for i in (0, 1))
    Naming({name: "" for own in named.values() for name in own}).check(
        [*variables, *labels], "sections"
    )
    lines: list[Entry] = []
    several = any(len(block) > 1 for block in blocks)
    section, group, role = "", "", "interval"
    for at, heading in zip(*sectioned(labels, variables, named), strict=True):
        first, space = blocks[at][0], APART if several else 0.0
        within, member = first.grouped if group_rows else ("", "")
        depth = int(bool(heading))
        if heading != section or within != group or (first.role == "pooled" != role):
            space = APART
        if heading and heading != section:
            lines.append(Entry(marked(heading, math), "heading", space=space))
            space, group = 0.0, ""
        if within and within != group:
            lines.append(Entry(within, "heading", depth=depth, space=space))
            space = 0.0
        label, depth = (member, depth + 1) if within else (first.label, depth)
        lines.append(replace(first, label=label, depth=depth, space=space))
        lines += [replace(entry, label="") for entry in blocks[at][1:]]
        section, group, role = heading, within, first.role
    return lines


def heights_of(lines: Sequence[Entry], pitch: float) -> np.ndarray:
    """From 0 downwards. A line that is drawn takes `pitch`, and a heading 1."""
    steps = np.array([line.space + (1.0 if line.role == "heading" else pitch) for line in lines])
    return steps[0] - steps.cumsum()
