"""The lines of a forest, in their order and under their headings."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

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
    """A parameter that only a later model has stands where it does in that model."""
    blocks: dict[Hashable, Block] = {}
    order: list[Hashable] = []
    for model, entries in models.items():
        repeats: Counter[tuple[str, str]] = Counter()
        new: list[Hashable] = []
        placed = set(order)
        for entry in entries:
            assert entry.row is not None
            repeats[entry.names[1], entry.row.part] += 1
            key = entry.names, entry.label, repeats[entry.names[1], entry.row.part]
            if key not in blocks:
                new.append(key)
            elif key in placed:
                place = order.index(key)
                order[place:place], new = new, []
            blocks.setdefault(key, []).append(entry)
            entry.row.part = ", ".join(filter(None, (model, entry.row.part)))
        order += new
    found = [blocks[key] for key in order]
    if len(models) == 1:
        return found
    variables: list[Hashable] = list(dict.fromkeys(block[0].names[0] for block in found))
    if var_names is not None and not any(str(name).startswith("~") for name in as_names(var_names)):
        wanted = [name for name in as_names(var_names) if filter_vars or name in variables]
        variables = [*choose_names(variables, wanted, filter_vars)[0], *variables]
    return sorted(found, key=lambda block: variables.index(block[0].names[0]))


def arranged(
    blocks: Sequence[Block], sections: Sections | None, group_rows: bool, math: bool
) -> list[Entry]:
    """The sections come first, in their own order, and the rest follow with no heading."""
    if not isinstance(sections or {}, Mapping):
        raise TypeError('`sections` is a dict, such as {"Effects": ["age", "dose"]}.')
    listed = [(h, str(name)) for h, own in (sections or {}).items() for name in as_names(own)]
    known = (name for block in blocks for name in block[0].names)
    Naming({name: "" for _, name in listed}).check(known, "sections")
    places = {name: place for place, (_, name) in reversed(list(enumerate(listed)))}

    def place_of(block: Block) -> int:
        variable, row = block[0].names
        return places.get(row, places.get(variable, len(listed)))

    lines: list[Entry] = []
    several = any(len(block) > 1 for block in blocks)
    section, group, role = None, "", "interval"
    for block in sorted(blocks, key=place_of):
        first, space = block[0], APART if several else 0.0
        heading = listed[place_of(block)][0] if place_of(block) < len(listed) else None
        within, member = first.grouped if group_rows else ("", "")
        depth = int(heading is not None)
        if heading != section or within != group or (first.role == "pooled" != role):
            space = APART
        if heading is not None and heading != section:
            lines.append(Entry(marked(heading, math), "heading", space=space))
            space, group = 0.0, ""
        if within and within != group:
            lines.append(Entry(within, "heading", depth=depth, space=space))
            space = 0.0
        label, depth = (member, depth + 1) if within else (first.label, depth)
        lines.append(replace(first, label=label, depth=depth, space=space))
        lines += [replace(entry, label="") for entry in block[1:]]
        section, group, role = heading, within, first.role
    return lines


def heights_of(lines: Sequence[Entry], pitch: float) -> np.ndarray:
    """From 0 downwards. A line that is drawn takes `pitch`, and a heading 1."""
    steps = np.array([line.space + (1.0 if line.role == "heading" else pitch) for line in lines])
    return steps[0] - steps.cumsum()
