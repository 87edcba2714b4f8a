"""Write marked text in each format, so that every character comes out as itself."""

import html
import re
from functools import cache

from .names import MATH, math_as_unicode, runs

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
}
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
    return known if known == character else f"{{{known}}}"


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
