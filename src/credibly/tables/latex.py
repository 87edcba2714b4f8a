"""LaTeX, with booktabs and longtable alone. TeX measures the table, and picks type that fits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import nlargest

from ..display.markup import breakable, latex, packages_for
from .cells import ONE_PAGE, Cells, Column, ems

#: Each is tried in turn, with the space beside a cell, until the table fits the line.
_SIZES = (
    (r"\small", 4),
    (r"\footnotesize", 3),
    (r"\scriptsize", 2.5),
    (r"\fontsize{6}{7.5}\selectfont", 2),
    (r"\tiny", 1.5),
)
#: In ems: the table that a line holds in usual type, and in the smallest that we aim for; and the
#: text that a cell and a heading of a wider table hold before they wrap.
_USUAL, _WIDEST, _CELL, _HEADING = 36, 52, 16, 30


def as_latex(cells: Cells) -> str:
    cells = cells.for_a_page()
    parts = _panels(cells)
    caption = f"\\caption{{{latex(cells.caption)}}}" if cells.caption or cells.label else ""
    caption += f"\\label{{{cells.label}}}" if cells.label else ""
    note = _note(cells)
    long = len(parts) * cells.lines > ONE_PAGE
    stacked = any(column.kind == "plus-minus" for column in cells.columns)
    spacing = "\\def\\arraystretch{1.3}" if stacked else ""
    if long:
        lines = [
            "\\begingroup",
            spacing,
            *_fitted([_tabular(own, _widest_rows(own)) for own in parts], " "),
        ]
        for part in parts:
            lines += _longtable(part, caption if part is parts[0] else "")
        lines += [note and f"\\nopagebreak{{\\centering{note}\\par}}", "\\endgroup"]
    else:
        lines = [
            "\\begin{table}[htbp]",
            "\\centering" + spacing,
            caption and caption + "\\smallskip",
        ]
        lines += _fitted([_tabular(part, list(_body(part))) for part in parts], "\n")
        lines += ["\\tablebody", note and f"\\par\\smallskip{note}", "\\end{table}"]
    text = "\n".join(filter(None, lines)) + "\n"
    needed = ["\\usepackage{booktabs, longtable}" if long else "\\usepackage{booktabs}"]
    return f"% Needs {' '.join(needed + packages_for(text))}.\n{text}"


def _fitted(tabulars: list[list[str]], between: str) -> list[str]:
    """Define \\tablebody and \\tablewidth, and leave the largest type in force that fits."""
    body = "\\\\\\noalign{\\medskip}".join(between.join(own) for own in tabulars)
    if len(tabulars) > 1:
        body = f"\\begin{{tabular}}{{@{{}}l@{{}}}}{body}\\end{{tabular}}"
    measure = "\\sbox0{\\tablebody}"
    steps = (
        f"\\ifdim\\wd0>\\linewidth{size}\\tabcolsep={space}pt{measure}\\fi"
        for size, space in _SIZES
    )
    return [
        f"\\def\\tablebody{{{body}}}",
        "% The largest type that fits the line:",
        measure,
        *steps,
        "\\edef\\tablewidth{\\the\\dimexpr\\ifdim\\wd0>10em\\wd0\\else10em\\fi\\relax}",
    ]


def _note(cells: Cells) -> str:
    text = " ".join(latex(breakable(sentence, 30)) for sentence in cells.footnote)
    # It is never larger than the table's own type.
    size = "\\ifdim\\baselineskip>9.5pt\\footnotesize\\fi"
    return text and f"\\parbox{{\\tablewidth}}{{{size}\\raggedright\\frenchspacing {text}}}"


def _panels(cells: Cells) -> list[Cells]:
    """A table that no legible type can fit is cut into parts, which each repeat the names."""
    keys, blocks = cells.columns[: cells.keys], []
    for start, count in [own[1:] for own in cells.spans() if own[1] >= cells.keys]:
        own = cells.columns[start : start + count]
        blocks += [own] if _width(keys + own) <= _WIDEST else [[column] for column in own]
    panels: list[list[Column]] = [[]]
    for block in blocks or [[column] for column in cells.columns[cells.keys :]]:
        if panels[-1] and _width(keys + panels[-1] + block) > _WIDEST:
            panels.append([])
        panels[-1] += block
    parts = []
    shown: set[str] = set()
    for panel in panels:
        new = {column.span for column in panel} - shown
        shown |= new
        extra = [row._replace(cells={m: row.cells.get(m, "") for m in new}) for row in cells.extra]
        parts.append(replace(cells, columns=keys + panel, extra=extra if new else []))
    return parts


def _width(columns: list[Column]) -> float:
    return sum(1 + (min(c.ems, _CELL) if c.kind == "text" else c.ems) for c in columns)


def _wrapped(text: str, most: float) -> str:
    if len(text) <= most or ems(text) <= most:
        return latex(text)
    return f"\\parbox[t]{{{most:g}em}}{{\\raggedright {latex(breakable(text))}\\strut}}"


def _most(cells: Cells) -> float:
    return _CELL if cells.ems > _USUAL else _USUAL


def _column(column: Column, most: float) -> list[str]:
    if column.kind == "text":
        return [_wrapped(text, most) for text in column.typeset()]
    escaped = cache(latex)
    texts = map(escaped, column.typeset(on_page=True))
    phantoms = [padding and f"\\phantom{{{escaped(padding)}}}" for padding in column.padding()]
    flush_right = column.kind == "number"
    return [t + p if flush_right else p + t for t, p in zip(texts, phantoms, strict=True)]


def _line(texts: list[str], depth: int = 0) -> str:
    # The line before would take a leading [ or * as an option of its own.
    start = "\\quad " * depth or ("{}" if texts[0].startswith(("[", "*")) else "")
    return start + " & ".join(texts) + " \\\\"


def _head(cells: Cells) -> list[str]:
    head, most = ["\\toprule"], _most(cells)
    if spans := cells.spans():
        models = [f"\\multicolumn{{{n}}}{{c}}{{{_wrapped(name, most)}}}" for name, _, n in spans]
        rules = [f"\\cmidrule(lr){{{at + 1}-{at + n}}}" for name, at, n in spans if name]
        head += [_line(models), " ".join(rules)]
    return [*head, _line([_wrapped(column.header, most) for column in cells.columns]), "\\midrule"]


def _body(cells: Cells) -> Iterator[str]:
    most, across = _most(cells), f"\\multicolumn{{{len(cells.columns)}}}{{@{{}}l}}"
    for row, texts in enumerate(zip(*(_column(c, most) for c in cells.columns), strict=True)):
        for depth, heading in cells.headings.get(row, ()):
            yield from ["\\addlinespace[2pt]"] if row and not depth else []
            start = "\\quad " * depth or "\\itshape "
            yield f"{across}{{{start}{_wrapped(heading, _HEADING)}}} \\\\*"
        yield _line(list(texts), cells.indents.get(row, 0))
    yield from ["\\midrule"] if cells.extra else []
    for (label, keys), *values in cells.extra_lines():
        yield _line(
            [
                f"\\multicolumn{{{keys}}}{{@{{}}l}}{{{_wrapped(label, most)}}}",
                *(f"\\multicolumn{{{n}}}{{l}}{{{_wrapped(text, _CELL)}}}" for text, n in values),
            ]
        )


def _widest_rows(cells: Cells) -> list[str]:
    """A few rows that are as wide together as all are."""
    rows = set(nlargest(3, cells.headings, key=lambda row: len(str(cells.headings[row]))))
    for column in cells.columns:
        pairs = zip(column.typeset(on_page=True), column.padding(), strict=True)
        widths = [ems(text + padding) for text, padding in pairs]
        if column is cells.columns[0]:
            widths = [width + cells.indents.get(row, 0) for row, width in enumerate(widths)]
        rows.update(nlargest(3, range(cells.size), key=widths.__getitem__))
    return list(_body(cells.only(sorted(rows))))


def _layout(cells: Cells) -> str:
    return "@{}" + "".join("r" if c.kind == "number" else "l" for c in cells.columns) + "@{}"


def _tabular(cells: Cells, body: list[str]) -> list[str]:
    start = f"\\begin{{tabular}}{{{_layout(cells)}}}"
    return [start, *_head(cells), *body, "\\bottomrule", "\\end{tabular}"]


def _longtable(cells: Cells, caption: str) -> list[str]:
    head = _head(cells)
    lines = [f"\\begin{{longtable}}{{{_layout(cells)}}}", caption and caption + " \\\\"]
    lines += [*head, "\\endfirsthead", *head, "\\endhead", "\\bottomrule", "\\endfoot"]
    return [*lines, *_body(cells), "\\end{longtable}"]
