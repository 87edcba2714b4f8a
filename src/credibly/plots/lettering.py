"""How wide text is, in ems, so that panels can make room for it before anything is drawn."""

import re
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import LoadFlags

from ..display.names import MATH, plain

#: Sizes of type, and the distance between lines.
SMALL, TITLE, LEADING = 0.9, 1.05, 1.3
_WORD = re.compile(rf"(?:{MATH}[^{MATH}]*{MATH}|\[[^\]\[{MATH}]{{1,30}}\]|[^ ])+")
_LETTER = re.compile(rf"{MATH}[^{MATH}]*{MATH}|.")


@cache
def _advance(letter: str, bold: bool) -> float:
    # Of the fonts that the backends use, DejaVu Sans is the widest.
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    font = font_manager.get_font(f"{get_data_path()}/fonts/ttf/{name}.ttf")
    if not font.get_char_index(ord(letter)):
        return 1.2
    font.set_size(100, 72)
    return font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def width_of(text: str, size: float = SMALL, bold: bool = False) -> float:
    # Hinting widens small type, and maths sets space around its signs.
    slack = 1.2 if MATH in text else 1.04
    return slack * size * sum(_advance(letter, bold) for letter in plain(text))


def widest(texts: Iterable[str], bold: bool = False) -> float:
    return max((width_of(text, bold=bold) for text in texts), default=0.0)


def wrapped(text: str, width: float, size: float = SMALL, bold: bool = False) -> list[str]:
    """Lines no wider than `width`. Maths is never broken, nor a short bracket if it fits."""
    if width_of(text, size, bold) <= width:
        return [text] if text else []
    lines: list[str] = []
    # A line breaks after a comma if it can.
    clauses = " ".join(w + "\n" * w.endswith(",") for w in _WORD.findall(text)).split("\n ")
    fits = max(width_of(clause, size, bold) for clause in clauses) <= width
    words = [clause.strip() for clause in clauses] if fits else _WORD.findall(text)
    too_wide = {word for word in words if MATH not in word and width_of(word, size, bold) > width}
    for word in (part for own in words for part in (own.split() if own in too_wide else [own])):
        if lines and width_of(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in _LETTER.findall(word):
            if lines[-1] and width_of(lines[-1] + letter, size, bold) > width:
                lines.append("")
            lines[-1] += letter
    return lines
