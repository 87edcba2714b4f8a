"""LaTeX, Typst and HTML, each ruled as journals rule their tables."""

import html
from functools import cache

from ..display.markup import as_html, latex, typst
from .cells import Cells, Column

#: A table with more rows than this may break across pages.
ONE_PAGE = 40


def _size(cells: Cells) -> int:
    """0 to 3: how many steps smaller the type must be for the table to fit a text block."""
    return sum(cells.width() > limit for limit in (66, 78, 90))


def _latex_column(column: Column) -> list[str]:
    escaped = cache(latex)
    texts = map(escaped, column.typeset(powers=True))
    phantoms = [padding and f"\\phantom{{{escaped(padding)}}}" for padding in column.padding()]
    flush_right = column.kind == "number"
    return [t + p if flush_right else p + t for t, p in zip(texts, phantoms, strict=True)]


def as_latex(cells: Cells) -> str:
    cells = cells.for_a_page()
    count = len(cells.columns)
    head = ["\\toprule"]
    if spans := cells.spans():
        head += [
            " & ".join(f"\\multicolumn{{{n}}}{{c}}{{{latex(name)}}}" for name, _, n in spans)
            + " \\\\",
            " ".join(f"\\cmidrule(lr){{{at + 1}-{at + n}}}" for name, at, n in spans if name),
        ]
    head += [" & ".join(latex(column.header) for column in cells.columns) + " \\\\", "\\midrule"]
    body = []
    for row, texts in enumerate(zip(*map(_latex_column, cells.columns), strict=True)):
        if row in cells.headings:
            heading = latex(cells.headings[row])
            body.append(f"\\multicolumn{{{count}}}{{@{{}}l}}{{\\itshape {heading}}} \\\\*")
        # The line before would take a leading [ or * as an option of its own.
        start = "\\quad " if row in cells.indented else "{}" * texts[0].startswith(("[", "*"))
        body.append(start + " & ".join(texts) + " \\\\")
    layout = "@{}" + "".join("r" if c.kind == "number" else "l" for c in cells.columns) + "@{}"
    size = ("", "\\small", "\\footnotesize", "\\scriptsize")[_size(cells)]
    size += "\\setlength{\\tabcolsep}{4pt}" * bool(size)
    caption = f"\\caption{{{latex(cells.caption)}}}" if cells.caption or cells.label else ""
    caption += f"\\label{{{cells.label}}}" if cells.label else ""
    note = " ".join(map(latex, cells.footnote))
    smaller = "\\scriptsize" if _size(cells) > 1 else "\\footnotesize"
    note = note and f"\\parbox{{\\linewidth}}{{{smaller}\\frenchspacing {note}}}"
    if cells.size > ONE_PAGE:
        lines = ["% Needs \\usepackage{booktabs, longtable}.", "\\begingroup" + size]
        lines += [f"\\begin{{longtable}}{{{layout}}}", caption and caption + " \\\\"]
        lines += [*head, "\\endfirsthead", *head, "\\endhead", "\\bottomrule", "\\endfoot", *body]
        lines += ["\\end{longtable}", note and f"\\noindent{note}\\par", "\\endgroup"]
    else:
        lines = ["% Needs \\usepackage{booktabs}.", "\\begin{table}[htbp]", "\\centering"]
        lines += [caption and caption + "\\smallskip", size]
        # In a box of the line's width, a table that is too wide juts out evenly.
        lines += [f"\\makebox[\\linewidth]{{\\begin{{tabular}}{{{layout}}}", *head, *body]
        lines += [
            "\\bottomrule",
            "\\end{tabular}}",
            note and f"\\par\\smallskip{note}",
            "\\end{table}",
        ]
    return "\n".join(filter(None, lines)) + "\n"


def _typst_column(column: Column) -> list[str]:
    plain = map(typst, column.typeset(powers=True))
    pattern = '{} + hide("{}")' if column.kind == "number" else 'hide("{1}") + {0}'
    texts = (pattern.format(t, p) if p else t for t, p in zip(plain, column.padding(), strict=True))
    return list(texts) if column.kind == "text" else [f"box({text})" for text in texts]


def as_typst(cells: Cells) -> str:
    cells = cells.for_a_page()
    count = len(cells.columns)
    head = ["table.hline(stroke: 0.8pt)"]
    for name, _, n in cells.spans():
        rule = ", stroke: (bottom: 0.4pt)" * bool(name)
        head.append(f"table.cell(colspan: {n}, align: center{rule}, {typst(name)})")
    head += [*(typst(column.header) for column in cells.columns), "table.hline(stroke: 0.5pt)"]
    aligns = "".join(("right, " if c.kind == "number" else "left, ") for c in cells.columns)
    lines = ["#{", "show figure: set block(breakable: true)"] if cells.size > ONE_PAGE else ["#{"]
    lines += ["show figure: set figure.caption(position: top)", "[#figure(kind: table,"]
    lines += [f"  caption: {typst(cells.caption)},"] if cells.caption else []
    lines += [
        "  {",
        f'  set text(size: {(1, 1, 0.9, 0.8)[_size(cells)]}em, number-width: "tabular")',
        f"  table(columns: {count}, stroke: none, align: ({aligns}),",
        "    inset: (x: 0.45em, y: 0.35em),",
        f"    table.header({', '.join(head)}),",
    ]
    for row, texts in enumerate(zip(*map(_typst_column, cells.columns), strict=True)):
        if row in cells.headings:
            lines.append(f"    table.cell(colspan: {count}, emph({typst(cells.headings[row])})),")
        lines.append("    " + "h(1em) + " * (row in cells.indented) + ", ".join(texts) + ",")
    lines.append("    table.hline(stroke: 0.8pt))")
    if cells.footnote:
        lines.append(f"  align(left, text(size: 0.85em, {typst(' '.join(cells.footnote))}))")
    lines += ["  })" + (f" <{cells.label}>" if cells.label else "") + "]", "}"]
    return "\n".join(lines) + "\n"


_STYLE = """<style>
.credibly { border-collapse: collapse; font-variant-numeric: tabular-nums lining-nums; }
.credibly caption { caption-side: top; text-align: left; padding-bottom: 0.4em; color: inherit; }
.credibly tr { background: none; }
.credibly th, .credibly td { padding: 0.2em 0.6em; text-align: left; white-space: nowrap; }
.credibly thead, .credibly tfoot { border-top: 1.5px solid; }
.credibly thead, .credibly .model { border-bottom: 1px solid; }
.credibly .number { text-align: right; }
.credibly .model { text-align: center; }
.credibly .heading { font-style: italic; font-weight: normal; }
.credibly .indented { padding-left: 1.6em; }
.credibly [data-pad]::after, .credibly [data-lead]::before { visibility: hidden; }
.credibly [data-pad]::after { content: attr(data-pad); }
.credibly [data-lead]::before { content: attr(data-lead); }
.credibly sup, .credibly sub { line-height: 0; }
.credibly tfoot div { width: 0; min-width: max(100%, 24em); }
.credibly tfoot td { white-space: normal; font-size: 0.85em; }
</style>"""


def _html_column(column: Column) -> list[str]:
    kind, pad = (' class="number"', "pad") if column.kind == "number" else ("", "lead")
    return [
        f"<td{kind}" + (padding and f' data-{pad}="{padding}"') + f">{as_html(text)}</td>"
        for text, padding in zip(column.typeset(powers=True), column.padding(), strict=True)
    ]


def as_html_table(cells: Cells) -> str:
    cells = cells.for_a_page()
    across = f'colspan="{len(cells.columns)}"'
    label = cells.label and f' id="{html.escape(cells.label)}"'
    lines = [_STYLE, f'<table class="credibly"{label}>']
    lines += [f"<caption>{as_html(cells.caption)}</caption>"] if cells.caption else []
    lines.append("<thead>")
    if spans := cells.spans():
        kinds = [' class="model"' * bool(name) for name, _, _ in spans]
        models = [
            f'<th colspan="{n}"{k}>{as_html(name)}</th>'
            for (name, _, n), k in zip(spans, kinds, strict=True)
        ]
        lines.append(f"<tr>{''.join(models)}</tr>")
    headers = [f'<th scope="col" class="{c.kind}">{as_html(c.header)}</th>' for c in cells.columns]
    lines += [f"<tr>{''.join(headers)}</tr>", "</thead>", "<tbody>"]
    for row, texts in enumerate(zip(*map(_html_column, cells.columns), strict=True)):
        if cells.gap and row == cells.gap[0]:
            lines.append(f"<tr><td {across}>… {cells.gap[1]:,} more rows …</td></tr>")
        if row in cells.headings:
            lines.append(
                f'<tr><th {across} class="heading">{as_html(cells.headings[row])}</th></tr>'
            )
        line = "".join(texts)
        if row in cells.indented:
            line = line.replace("<td", '<td class="indented"', 1)
        lines.append(f"<tr>{line}</tr>")
    note = as_html(" ".join(cells.footnote))
    lines += [
        "</tbody>",
        f"<tfoot><tr><td {across}><div>{note}</div></td></tr></tfoot>",
        "</table>",
    ]
    return "\n".join(lines) + "\n"


def as_html_page(cells: Cells) -> str:
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>Table</title>\n{as_html_table(cells)}'
