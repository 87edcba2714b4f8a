"""Parse an expression into a tree. Nothing here runs the user's text."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from ..messages import unknown
from .operations import COMPARISONS, FUNCTIONS, REDUCTIONS
from .references import Reference, Vocabulary

MOST_CHARACTERS = 10_000
MOST_DEPTH = 30

_NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])", re.ASCII)
_NAME = re.compile(r"`(?:[^`]|``)+`|[^\W\d][\w.]*")
_SYMBOL = re.compile(r"\*\*|[<>=!]=|&&|\|\||(?:and|or|not)(?![\w.\[])|[-+*/^<>=!&|~(),−×÷≤≥≠]")
_SPELLINGS = {"^": "**", "=": "==", "!": "not", "~": "not", "&": "and", "&&": "and", "|": "or"}
_SPELLINGS |= {"||": "or", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
#: From the loosest to the tightest. `not` stands between `and` and the comparisons.
_LEVELS = (("or",), ("and",), tuple(COMPARISONS), ("+", "-"), ("*", "/"))
_CONSTANTS = {"pi": 3.141592653589793}


@dataclass(frozen=True, eq=False)
class Node:
    """`kind` is "number", "reference", "chain" (a + b - c, a > b > c), or a function's name."""

    kind: str
    #: Where it stands in the text.
    span: tuple[int, int]
    parts: tuple["Node", ...] = ()
    operators: tuple[str, ...] = ()
    value: float = 0.0
    reference: Reference = field(default_factory=lambda: Reference("", {}))
    #: The dim that a reduction runs over, if not all.
    over: Hashable | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def references(self) -> list["Node"]:
        return [node for node in self.walk() if node.kind == "reference"]

    @property
    def compares(self) -> bool:
        return self.kind == "chain" and self.operators[0] in COMPARISONS

    @property
    def is_claim(self) -> bool:
        """Whether it is true or false."""
        logic = self.kind == "chain" and self.operators[0] in ("and", "or")
        return logic or self.compares or self.kind in ("not", "any", "all")


def combined(operator: str, left: Node, right: Node) -> Node:
    return Node("chain", (left.span[0], right.span[1]), (left, right), (operator,))


def pointing(message: str, text: str, place: int) -> str:
    """The message, then the text around the place with a caret under it."""
    start = max(place - 60, 0)
    shown = re.sub(r"\s", " ", text[start : place + 30])
    return f"{message}\n    {shown}\n    {' ' * (place - start)}^"


def parse(text: str, vocabulary: Vocabulary) -> Node:
    if not isinstance(text, str):
        raise TypeError(f'An expression is text, such as "a - b"; got {text!r}.')
    if len(text) > MOST_CHARACTERS:
        raise ValueError(
            f"This expression has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "For many rows at once, use a whole variable, as in sum(effect)."
        )
    return _Parser(text, vocabulary).whole()


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.place = self.depth = 0

    def error(self, message: str, place: int | None = None) -> ValueError:
        return ValueError(pointing(message, self.text, self.place if place is None else place))

    def ahead(self, pattern: re.Pattern[str]) -> str:
        while self.text[self.place : self.place + 1].isspace():
            self.place += 1
        found = pattern.match(self.text, self.place)
        return found.group() if found else ""

    def take(self, *symbols: str) -> str:
        written = self.ahead(_SYMBOL)
        if (symbol := _SPELLINGS.get(written, written)) not in symbols:
            return ""
        self.place += len(written)
        return symbol

    def close(self, opened: int) -> None:
        if not self.take(")"):
            if self.place == len(self.text):
                raise self.error("This parenthesis is never closed.", opened)
            raise self.error("Expected an operator or ')' here.")

    def nested(self, read: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise self.error(f"An expression may nest {MOST_DEPTH} deep at most.")
        node = read()
        self.depth -= 1
        return node

    def whole(self) -> Node:
        node = self.chain()
        if self.place < len(self.text):
            raise self.error(
                "Expected an operator here. A name with spaces or symbols goes in backticks."
            )
        if not node.references:
            raise self.error("This expression names no variable.", 0)
        return node

    def chain(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self.signed()
        start = self.place
        if "<" in _LEVELS[level] and self.take("not"):
            claim = self.claim(self.nested(lambda: self.chain(level)))
            return Node("not", (start, self.place), (claim,))
        parts, operators = [self.chain(level + 1)], []
        while operator := self.take(*_LEVELS[level]):
            operators.append(operator)
            parts.append(self.chain(level + 1))
        if not operators:
            return parts[0]
        if operators[0] in ("and", "or"):
            parts = list(map(self.claim, parts))
        return Node("chain", (parts[0].span[0], self.place), tuple(parts), tuple(operators))

    def claim(self, node: Node) -> Node:
        flag = node.kind == "reference" and self.vocabulary.is_flag(node.reference.variable)
        if not (node.is_claim or flag):
            raise self.error("Expected a comparison here, such as a > 0.", node.span[0])
        return node

    def signed(self) -> Node:
        start = self.place
        if sign := self.take("-", "+"):
            node = self.nested(self.signed)
            return Node("negative", (start, self.place), (node,)) if sign == "-" else node
        base = self.atom()
        return combined("**", base, self.nested(self.signed)) if self.take("**") else base

    def atom(self) -> Node:
        number, start = self.ahead(_NUMBER), self.place
        if number:
            self.place += len(number)
            return Node("number", (start, self.place), value=float(number))
        if self.take("("):
            node = self.nested(self.chain)
            self.close(start)
            return node
        name = self.name("Expected a number, a name or '(' here.")
        if self.text[start] != "`" and self.text.startswith("(", self.place):
            return self.call(name, start)
        if name in _CONSTANTS and name not in self.vocabulary.known:
            return Node("number", (start, self.place), value=_CONSTANTS[name])
        try:
            reference, self.place = self.vocabulary.read(name, self.text, self.place)
        except ValueError as error:
            raise type(error)(pointing(str(error), self.text, start)) from None
        return Node("reference", (start, self.place), reference=reference)

    def name(self, otherwise: str) -> str:
        if not (written := self.ahead(_NAME)):
            unclosed = self.text.startswith("`", self.place)
            raise self.error("This backtick is never closed." if unclosed else otherwise)
        self.place += len(written)
        return written[1:-1].replace("``", "`") if written[0] == "`" else written

    def call(self, name: str, start: int) -> Node:
        known: Mapping[str, object] = {**FUNCTIONS, **REDUCTIONS}
        if name not in known:
            error = unknown("function", name, known)
            message = f"{error} A variable's name with parentheses goes in backticks."
            raise type(error)(pointing(message, self.text, start))
        opened, self.place = self.place, self.place + 1
        parts, over = [self.nested(self.chain)], None
        while over is None and self.take(","):
            if keyword := self.ahead(re.compile(r"over\s*=(?!=)")):
                self.place += len(keyword)
                over = self.name("Expected the name of a dim here.")
            else:
                parts.append(self.nested(self.chain))
        self.close(opened)
        if name in FUNCTIONS and (len(parts) > 1 or over):
            raise self.error(f"{name} takes one argument.", start)
        if over and len(parts) > 1:
            raise self.error(f"With `over`, {name} takes one argument.", start)
        parts = list(map(self.claim, parts)) if name in ("any", "all") else parts
        return Node(name, (start, self.place), tuple(parts), over=over)
