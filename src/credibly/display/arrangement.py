"""The order of the rows of a table or a forest, and the sections that they stand in."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

#: What tells a row from the others: its variable comes first.
Key = tuple[Hashable, ...]


def joined(keys: Sequence[Sequence[Key]], variables: Sequence[Hashable]) -> np.ndarray:
    """For each model, its row in each row of the table, or -1.

    Rows are matched by their keys, and a repeated key by its turn. Variables stay together, in the
    order of `variables` and else in that of the models.
    """
    rows: dict[Key, list[int]] = {}
    order: list[Hashable] = []
    for model, own in enumerate(keys):
        seen: Counter[Key] = Counter()
        for row, key in enumerate(own):
            seen[key] += 1
            rows.setdefault((*key, seen[key]), [-1] * len(keys))[model] = row
        order = merged(order, list(dict.fromkeys(key[0] for key in own)))
    rank = {name: at for at, name in enumerate(dict.fromkeys([*variables, *order]))}
    ordered = sorted(rows, key=lambda key: rank[key[0]])
    return np.array([rows[key] for key in ordered], int).reshape(-1, len(keys)).T


def merged(order: list[Hashable], other: list[Hashable]) -> list[Hashable]:
    """New names go before the known one that they precede in `other`; but the first stays first."""
    known, waiting = set(order), []
    before: dict[Hashable, list[Hashable]] = defaultdict(list)
    for name in other:
        if name not in known:
            waiting.append(name)
        elif name != order[0]:
            before[name], waiting = waiting, []
    return [name for own in order for name in (*before[own], own)] + waiting


def sectioned(
    labels: Sequence[str], variables: Sequence[str], sections: Mapping[str, Sequence[str]]
) -> tuple[list[int], list[str]]:
    """The order of the rows, and then the section of each. Those in none go last."""
    places: dict[str, tuple[int, str]] = {}
    for heading, names in sections.items():
        for name in names:
            if places.setdefault(name, (len(places), heading))[1] != heading:
                raise ValueError(f"`sections` has {name!r} twice. Give each row one section.")
    nowhere = len(places), ""
    pairs = zip(labels, variables, strict=True)
    found = [places.get(label) or places.get(variable, nowhere) for label, variable in pairs]
    order = sorted(range(len(found)), key=found.__getitem__)
    return order, [found[row][1] for row in order]
