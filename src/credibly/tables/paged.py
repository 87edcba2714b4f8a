"""Typst and HTML, each ruled as journals rule their tables."""

import html

from ..display.markup import as_html, typst
from .cells import ONE_PAGE, Cells, Column


def _typst_size(cells: Cells) -> float:
    """In ems: the type in which the table fits a text block."""
    return round(min(max(40 / cells.ems, 0.6), 1), 2)


def _typst_column(column: Column) -> list[str]:
    plain = map(typst, column.typeset(on_page=True))
    pattern = '{} + hide("{}")' if column.kind == "number" else 'hide("{1}") + {0}'
    texts = (pattern.format(t, p) if p else t for t, p in zip(plain, column.padding(), strict=True))
    return list(texts) if column.kind == "text" else [f"box({text})" for text in texts]


def as_typst(cells: Cells) -> str:
    cells = cells.for_a_page()
    count = len(cells.columns)
    head = ["table.hline(stroke: 0.8pt)"]
    for name, _, n in cells.spans():
        rule = ", stroke: (bottom: 0.4pt)" if name else ""
        head.append(f"table.cell(colspan: {n}, align: center{rule}, {typst(name)})")
    head += [*(typst(column.header) for column in cells.columns), "table.hline(stroke: 0.5pt)"]
    aligns = "".join(("right, " if c.kind == "number" else "left, ") for c in cells.columns)
    lines = ["#{", "show figure: set block(breakable: true)"] if cells.lines > ONE_PAGE else ["#{"]
    lines += ["show figure: set figure.caption(position: top)", "[#figure(kind: table,"]
    lines += [f"  caption: {typst(cells.caption)},"] if cells.caption else []
    lines += [
        "  {",
        f'  set text(size: {_typst_size(cells):g}em, number-width: "tabular")',
        f"  table(columns: {count}, stroke: none, align: ({aligns}),",
        "    inset: (x: 0.45em, y: 0.35em),",
        f"    table.header({', '.join(head)}),",
    ]
    for row, texts in enumerate(zip(*map(_typst_column, cells.columns), strict=True)):
        for depth, heading in cells.headings.get(row, ()):
            text = f"h({depth}em) + {typst(heading)}" if depth else f"emph({typst(heading)})"
            lines.append(f"    table.cell(colspan: {count}, {text}),")
        indent = f"h({cells.indents[row]}em) + " if row in cells.indents else ""
        lines.append(f"    {indent}{', '.join(texts)},")
    lines += ["    table.hline(stroke: 0.5pt),"] if cells.extra else []
    for line in cells.extra_lines():
        boxes = (f"table.cell(colspan: {n}, align: left, {typst(text)})," for text, n in line)
        lines.append(f"    {' '.join(boxes)}")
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
.credibly .indented { padding-left: 1.6em; font-weight: normal; }
.credibly .indented.twice { padding-left: 2.6em; }
.credibly .extra { border-top: 1px solid; }
.credibly [data-pad]::after, .credibly [data-lead]::before { visibility: hidden; }
.credibly [data-pad]::after { content: attr(data-pad); }
.credibly [data-lead]::before { content: attr(data-lead); }
.credibly sup, .credibly sub { line-height: 0; }
.credibly tfoot div { width: 0; min-width: max(100%, 24em); }
.credibly tfoot td { white-space: normal; font-size: 0.85em; }
</style>"""


_INDENTS = ("", "indented", "indented twice")


def _html_column(column: Column) -> list[str]:
    kind, pad = (' class="number"', "pad") if column.kind == "number" else ("", "lead")
    return [
        f"<td{kind}" + (padding and f' data-{pad}="{padding}"') + f">{as_html(text)}</td>"
        for text, padding in zip(column.typeset(on_page=True), column.padding(), strict=True)
    ]


def as_html_table(cells: Cells) -> str:
    cells = cells.for_a_page()
    across = f'colspan="{len(cells.columns)}"'
    label = cells.label and f' id="{html.escape(cells.label)}"'
    lines = [_STYLE, f'<table class="credibly"{label}>']
    lines += [f"<caption>{as_html(cells.caption)}</caption>"] if cells.caption else []
    lines.append("<thead>")
    if spans := cells.spans():
        kinds = [' class="model"' if name else "" for name, _, _ in spans]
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
        for depth, heading in cells.headings.get(row, ()):
            kind = _INDENTS[depth] or "heading"
            lines.append(f'<tr><th {across} class="{kind}">{as_html(heading)}</th></tr>')
        line = "".join(texts)
        if row in cells.indents:
            line = line.replace("<td", f'<td class="{_INDENTS[cells.indents[row]]}"', 1)
        lines.append(f"<tr>{line}</tr>")
    lines += ["</tbody>", '<tbody class="extra">'] if cells.extra else []
    for extra in cells.extra_lines():
        boxes = (f'<td colspan="{n}">{as_html(text)}</td>' for text, n in extra)
        lines.append(f"<tr>{''.join(boxes)}</tr>")
    note = as_html(" ".join(cells.footnote))
    lines += [
        "</tbody>",
        f"<tfoot><tr><td {across}><div>{note}</div></td></tr></tfoot>",
        "</table>",
    ]
    return "\n".join(lines) + "\n"


def as_html_page(cells: Cells) -> str:
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>Table</title>\n{as_html_table(cells)}'
