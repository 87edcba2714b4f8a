"""Write marked text in each format, so that every character comes out as itself."""

import html
import re
import sys
from functools import cache

from .names import MATH, math_as_unicode, runs

#: Where a line may break inside a word.
BREAK = "\u200b"
_MARKS = "_:,|*="
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "∞": r"$\infty$",
    "∪": r"$\cup$",
    "–": "--",
    "²": r"\textsuperscript{2}",
    "\u2011": r"\mbox{-}",
    "\u202f": r"\,",
    # No usual font encoding has these letters.
    "Ħ": r"{\leavevmode\rlap{\raisebox{.55ex}{--}}H}",
    "ħ": r"{\leavevmode\rlap{\raisebox{.65ex}{-}}h}",
    "Ŧ": r"{\leavevmode\rlap{\kern.1em--}T}",
    "ŧ": r"{\leavevmode\rlap{-}t}",
    "Ŀ": r"L\llap{\textperiodcentered}",
    "ŀ": r"l\textperiodcentered{}",
    BREAK: r"\allowbreak{}",
}
#: Commands that the default font encoding lacks.
_IN_AMSSYMB = re.compile(
    r"\\(mathbb|mathfrak|varnothing|therefore|[lg]eqq|lesssim|gtrsim|checkmark)\b"
)
_IN_T1 = re.compile(
    r"\\(k|DH|dh|TH|th|DJ|dj|NG|ng|guill?emot(left|right)|guilsingl(left|right)|quote?(dbl|singl)base)\b"
)
_T1 = r"\fontencoding{T1}\selectfont"
_ASCII = str.maketrans({"─": "-", "−": "-", "∞": "inf", "∪": "U", "≥": ">=", "≤": "<=", "Δ": "d"})
# Besides single characters, the first of two that would make a ligature.
_LATEX_SPECIAL = re.compile(r"""[&%$#_{}\\~^<>|"`]|[^ -~]|([-',])(?=\1)""")
_MARKDOWN_SPECIAL = re.compile(
    r"[\\`*<|$~^@{]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, an underscore is no emphasis.
    r"|&(?=#?\w+;)"  # An entity.
    r"|(?<=\])[(\[:]"  # A link.
    r"|^[#>+=-]|(?<=^\d)[.)](?= )"  # A heading, a quotation or a list.
)


@cache
def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if character.isascii():
        return f"{{{character}}}"
    if "À" <= character <= "ž" and character.isalpha() and character not in "ÐÞðþĄąĐđĘęĮįŊŋŲų":
        return character  # LaTeX reads these as they are, in any font encoding.
    from pylatexenc.latexencode import unicode_to_latex

    known = unicode_to_latex(character, unknown_char_warning=False)
    if _IN_T1.search(known):
        return f"{{{_T1}{known}}}"
    return known if known == character else f"{{{known}}}"


def packages_for(source: str) -> list[str]:
    """What the preamble needs for the letters in this LaTeX."""
    fonts = [r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"] if _T1 in source else []
    return fonts + ([r"\usepackage{amssymb}"] if _IN_AMSSYMB.search(source) else [])


def printable(text: str) -> str:
    """Where standard output lacks a character, ours become ASCII and the user's are escaped."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    return text


class Printable(str):
    """Text that `print` can write to any console. Files and f-strings get it as it is."""

    def __str__(self) -> str:
        return printable(self[:])

    def __format__(self, spec: str) -> str:
        return format(self[:], spec)


def breakable(text: str, longer_than: int = 0, letters: int = 12) -> str:
    """TeX breaks no name such as a_long_name[label] unless it is told where.

    A word may break after a mark, or after so many `letters` without one.
    """
    places = re.compile(rf"[^\s{_MARKS}]{{{letters}}}(?=\S{{4}})|[{_MARKS}](?=\S)")

    def broken(word: re.Match[str]) -> str:
        return places.sub(rf"\g<0>{BREAK}", word[0])

    words = re.compile(rf"\S{{{longer_than + 1},}}")
    return "".join(f"{MATH}{p}{MATH}" if math else words.sub(broken, p) for p, math in runs(text))


def latex(text: str) -> str:
    if MATH in text:
        return "".join(f"${part}$" if math else latex(part) for part, math in runs(text))
    return _LATEX_SPECIAL.sub(lambda match: _latex_character(match[0]), text)


def markdown(text: str) -> str:
    """Only what could be read as markup is escaped, so that the source stays readable."""
    if MATH in text:
        maths = {part: part.replace("|", r"\vert ") for part, math in runs(text) if math}
        return "".join(f"${maths[part]}$" if math else markdown(part) for part, math in runs(text))
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)


def pieces(text: str) -> list[tuple[str, str]]:
    """Plain pieces, each with "", "_" or "^" for where it stands."""
    return [
        p for part, math in runs(text) for p in (math_as_unicode(part) if math else [(part, "")])
    ]


def as_html(text: str, dollar: str = "<span>$</span>") -> str:
    """In a span of its own, a dollar opens no maths for the MathJax of a notebook."""
    tags = {"": "{}", "_": "<sub>{}</sub>", "^": "<sup>{}</sup>"}
    return "".join(
        tags[place].format(html.escape(piece, quote=False).replace("$", dollar))
        for piece, place in pieces(text)
    )


def typst(text: str) -> str:
    """An expression made of strings, in which nothing is markup."""
    calls = {"": '"{}"', "_": 'sub("{}")', "^": 'super("{}")'}
    parts = [
        calls[place].format(piece.replace("\\", "\\\\").replace('"', '\\"'))
        for piece, place in pieces(text)
    ]
    return " + ".join(parts) or '""'


_POWER = re.compile(r"(?<=\d)e(−?\d+)")


def with_powers(numbers: str) -> str:
    """Typeset numbers for a page: 1.2e−7 becomes 1.2 × 10 to the −7."""
    if "e" not in numbers:
        return numbers
    return _POWER.sub(lambda m: f"{MATH}{{\\times}}10^{{{m[1].replace('−', '-')}}}{MATH}", numbers)


def with_errors_raised(numbers: str) -> str:
    """Typeset "12.3 +1.1 −0.9" for a page, with one distance over the other."""
    power = _POWER.search(numbers)
    centre, *distances = _POWER.sub("", numbers).split()
    if not distances:
        return with_powers(numbers)
    above, below = (own.replace("−", "-").replace("∞", r"\infty") for own in distances)
    scale = f"{{\\times}}10^{{{power[1].replace('−', '-')}}}" if power else ""
    return f"{centre}{MATH}{{}}^{{{above}}}_{{{below}}}{scale}{MATH}"
