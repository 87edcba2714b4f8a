"""Panels for frames that someone else has laid out, with no room above them for captions."""

import math
from collections import Counter
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection

from ..messages import listed
from .lettering import widest, wrapped
from .scene import ALERT, INK, Caption, Panel, Texts
from .ticks import ticks_of

#: The share of a frame's height that is kept free for a line of text, and for all lines.
_FOR_A_LINE, _FOR_ALL_LINES = 0.11, 0.55
_LINE_LENGTH = 22.0


def targets_in(
    host: PlotCollection, panels: Sequence[Panel], selections: Sequence[Mapping[Hashable, Any]]
) -> list[Any]:
    targets = []
    for panel, selection in zip(panels, selections, strict=True):
        assert panel.facet is not None
        try:
            target = host.get_target(panel.facet.variable, selection)
        except KeyError:
            raise ValueError(
                f"`plot_collection` has no panel for {panel.name}. Select what it has with "
                "`var_names` and `coords`."
            ) from None
        if isinstance(target, xr.DataArray):
            raise ValueError(
                f"`plot_collection` has several panels for {panel.name}, along "
                f"{listed(target.dims)}. Choose one by setting its `coords`; or, for a panel a "
                'chain, give dim="draw".'
            )
        targets.append(target)
    return targets


def as_guests(
    panels: Sequence[Panel], targets: Sequence[object], key_text: str, drawn: Container[str]
) -> list[Panel]:
    """The captions move into the frame. `drawn` holds the roles that the figure has already.

    Panels that share a frame keep only the captions that cast doubt, which the last one shows.
    """
    sharing = Counter(map(id, targets))
    last = {id(target): i for i, target in enumerate(targets)}
    guests = []
    for i, (panel, target) in enumerate(zip(panels, targets, strict=True)):
        captions = panel.captions
        if sharing[id(target)] > 1:
            mates = [p for p, own in zip(panels, targets, strict=True) if own is target]
            title = ", ".join(dict.fromkeys(p.facet.heading for p in mates if p.facet and p.title))
            if i < last[id(target)]:
                guests.append(replace(panel, title="", captions=[]))
                continue
            panel, captions = _spanning(panel, mates, title), _doubts(mates)
        if "title" in drawn:
            panel = replace(panel, title="")
        captions = [*captions, Caption(key_text)] if key_text else captions
        guests.append(_captioned(panel, captions, "caption" in drawn))
    return guests


def replayable(panel: Panel) -> Panel:
    """`combine_plots` cannot set ticks on matplotlib, so names and dates go into the frame."""
    if panel.x.kind not in ("categories", "dates"):
        return panel
    ticks = ticks_of(panel.x, panel.width, True)
    room = panel.width * np.diff(panel.x.share(ticks.positions)).min(initial=1.0)
    crowding = (widest(ticks.labels) + 0.5) / room
    lines = 2 if crowding > 1 and panel.x.kind == "categories" else 1
    y = replace(panel.y, limits=(panel.y.at(-_FOR_A_LINE * lines), panel.y.limits[1]))
    labels = list(zip(ticks.positions, ticks.labels, strict=True))[:: math.ceil(crowding / lines)]
    marks = [
        Texts("xticks", at, panel.y.at(-_FOR_A_LINE * (0.5 + i % lines)), [label], "center")
        for i, (at, label) in enumerate(labels)
        if label
    ]
    return replace(panel, x=replace(panel.x, kind="hidden"), y=y, marks=[*panel.marks, *marks])


def _spanning(panel: Panel, mates: Sequence[Panel], title: str) -> Panel:
    x, y = ([end for own in mates for end in getattr(own, axis).limits] for axis in "xy")
    across, up = replace(panel.x, limits=(min(x), max(x))), (min(y), max(y))
    return replace(panel, title=title, x=across, y=replace(panel.y, limits=up))


def _doubts(panels: Sequence[Panel]) -> list[Caption]:
    """A doubt that is not about all the panels names its own."""
    owners: dict[str, list[str]] = {}
    for panel in panels:
        for caption in panel.captions:
            if caption.color == ALERT:
                owners.setdefault(caption.text, []).append(panel.title)
    return [
        Caption(text if len(own) == len(panels) else f"{text}: {', '.join(own)}", ALERT)
        for text, own in owners.items()
    ]


def _captioned(panel: Panel, captions: Sequence[Caption], at_the_right: bool) -> Panel:
    lines = [line for caption in captions for line in wrapped(caption.text, _LINE_LENGTH)]
    if not lines:
        return replace(panel, captions=[])
    free = min(_FOR_A_LINE * len(lines), _FOR_ALL_LINES)
    y = replace(panel.y, limits=(panel.y.limits[0], panel.y.at(1 / (1 - free))))
    color = ALERT if any(caption.color == ALERT for caption in captions) else INK
    # Only the backend knows how far apart lines stand in its frame, so they are one text.
    x, text = panel.x.at(0.98 if at_the_right else 0.02), ["\n".join(lines)]
    mark = Texts("caption", x, y.at(0.99), text, "right" if at_the_right else "left", color)
    return replace(panel, y=y, captions=[], marks=[*panel.marks, replace(mark, hangs=True)])
