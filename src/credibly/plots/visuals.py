"""The keyword `visuals`: by role, False hides and a dict restyles, as in ArviZ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from ..display.names import marked
from ..messages import unknown
from .dialects.base import Styles
from .scene import Key, Panel

Visuals: TypeAlias = Mapping[str, Mapping[str, Any] | bool]
#: Every figure has these, beside the roles of its marks.
_LETTERING = ("title", "caption", "xlabel", "ylabel", "legend")


def restyled(
    panels: Sequence[Panel], keys: Sequence[Key], visuals: Visuals | None, roles: Iterable[str]
) -> tuple[Sequence[Panel], Sequence[Key], Styles]:
    """The panels and keys without what is hidden, and the styles of the rest."""
    if not visuals:
        return panels, keys, {}
    _check(visuals, [*roles, *(m.role for panel in panels for m in panel.marks), *_LETTERING])
    hidden = {role for role, style in visuals.items() if style is False}
    styles = {role: dict(style) for role, style in visuals.items() if isinstance(style, Mapping)}
    words = dict.fromkeys(hidden, "")
    for role in ("title", "xlabel", "ylabel"):
        if "text" in styles.get(role, {}):
            words[role] = marked(styles[role].pop("text"), math=False)
    panels = [
        replace(
            panel,
            marks=[mark for mark in panel.marks if mark.role not in hidden],
            captions=[] if "caption" in hidden else panel.captions,
            title=panel.title if panel.bare else words.get("title", panel.title),
            x=panel.x if panel.bare else replace(panel.x, label=words.get("xlabel", panel.x.label)),
            y=panel.y if panel.bare else replace(panel.y, label=words.get("ylabel", panel.y.label)),
        )
        for panel in panels
    ]
    keys = [
        (replace(mark, color=styles.get(mark.role, {}).get("color", mark.color)), label)
        for mark, label in keys
        if not hidden & {mark.role, "legend"}
    ]
    return panels, keys, styles


def _check(visuals: Visuals, roles: Sequence[str]) -> None:
    if not isinstance(visuals, Mapping):
        raise TypeError('`visuals` is a dict by role, such as {"title": False}.')
    for role, style in visuals.items():
        if role not in roles:
            raise unknown("role in `visuals`:", role, dict.fromkeys(roles))
        if not isinstance(style, bool | Mapping):
            raise TypeError(
                f'In `visuals`, {role!r} takes False or a dict, such as {{"color": "C1"}}; '
                f"got {style!r}."
            )
