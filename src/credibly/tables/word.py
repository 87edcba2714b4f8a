"""Word, through python-docx."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from ..display.markup import pieces
from .cells import Cells, ems

_FONT = "Times New Roman"
_TEXT_BLOCK, _CELL_MARGINS = 468, 11  # Points.
#: A reader without the font gets a wider one, and a number must not break in two.
_SPARE = 1.35
#: Longer text wraps.
_MOST_EMS = 20


def _needed(cells: Cells) -> list[float]:
    """The width of each column, in ems."""
    needed = [min(c.ems, _MOST_EMS) if c.kind == "text" else c.ems for c in cells.columns]
    needed[0] += max(cells.indents.values(), default=0)
    for line in cells.extra_lines():
        end = 0
        for text, count in line:
            end += count
            needed[end - 1] += max(min(ems(text), _MOST_EMS) - sum(needed[end - count : end]), 0)
    return [_SPARE * width for width in needed]


def write_word(cells: Cells, path: Path) -> None:
    try:
        import docx
    except ImportError as error:
        raise ImportError("Saving for Word needs python-docx: pip install python-docx") from error
    from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Pt

    cells = cells.for_a_page()
    needed = _needed(cells)
    size = min(10, max(7, int((_TEXT_BLOCK - _CELL_MARGINS * len(needed)) / sum(needed))))
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    section, style = document.sections[0], document.styles["Normal"]
    section.left_margin = section.right_margin = Pt(72)
    style.font.name, style.font.size = _FONT, Pt(size)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1.5)
    style.paragraph_format.line_spacing = 1

    def write(paragraph: Any, text: str, italic: bool | None = None) -> Any:
        for piece, place in pieces(text):
            run = paragraph.add_run(piece)
            if place or italic:
                run.italic = italic
                setattr(run.font, "subscript" if place == "_" else "superscript", bool(place))
        return paragraph.paragraph_format

    def rule(boxes: Any, side: str, eighths: int) -> None:
        for box in boxes:
            properties = box._tc.get_or_add_tcPr()
            if not properties.xpath("w:tcBorders"):
                properties.append(parse_xml(f"<w:tcBorders {nsdecls('w')}/>"))
            line = f'<w:{side} {nsdecls("w")} w:val="single" w:sz="{eighths}"/>'
            properties.xpath("w:tcBorders")[0].append(parse_xml(line))

    def spanning(row: Any, counts: list[int]) -> list[Any]:
        boxes, ends = row.cells, accumulate(counts)
        return [boxes[end - n].merge(boxes[end - 1]) for n, end in zip(counts, ends, strict=True)]

    if cells.caption:
        write(document.add_paragraph(), cells.caption).keep_with_next = True
    table = document.add_table(0, len(needed))
    table.autofit = False
    for grid_column, width in zip(table.columns, needed, strict=True):
        grid_column.width = Pt(width * size + _CELL_MARGINS + 1)

    spans = cells.spans()
    head = [table.add_row() for _ in range(1 + bool(spans))]
    models = spanning(head[0], [count for _, _, count in spans])
    rule(models or head[0].cells, "top", 8)
    for box, (name, _, _) in zip(models, spans, strict=True):
        write(box.paragraphs[0], name).alignment = Align.CENTER
        rule([box] if name else [], "bottom", 4)
    boxes = head[-1].cells
    rule(boxes, "bottom", 4)
    for row in head:
        row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))

    def fill(boxes: Any, texts: Any, paddings: Any, depth: int = 0) -> None:
        for box, column, text, padding in zip(boxes, cells.columns, texts, paddings, strict=True):
            shape, room = write(box.paragraphs[0], text), Pt(size * ems(padding))
            if column.kind == "number":
                shape.alignment, shape.right_indent = Align.RIGHT, room
            elif padding or (depth and column is cells.columns[0]):
                shape.left_indent = room or Pt(size * depth)

    fill(boxes, [column.header for column in cells.columns], [""] * len(needed))
    texts = zip(*(column.typeset(on_page=True) for column in cells.columns), strict=True)
    paddings = zip(*(column.padding() for column in cells.columns), strict=True)
    for number, (own_texts, own_paddings) in enumerate(zip(texts, paddings, strict=True)):
        for depth, heading in cells.headings.get(number, ()):
            (box,) = spanning(table.add_row(), [len(needed)])
            shape = write(box.paragraphs[0], heading, italic=not depth or None)
            shape.keep_with_next, shape.left_indent = True, Pt(size * depth)
        boxes = table.add_row().cells
        fill(boxes, own_texts, own_paddings, cells.indents.get(number, 0))
    rule(boxes if cells.size and cells.extra else [], "bottom", 4)
    for line in cells.extra_lines():
        boxes = spanning(table.add_row(), [count for _, count in line])
        for box, (text, _) in zip(boxes, line, strict=True):
            write(box.paragraphs[0], text)
    rule(boxes if cells.lines else [], "bottom", 8)
    if cells.footnote:
        note = document.add_paragraph()
        write(note, " ".join(cells.footnote)).space_before = Pt(4)
        spare = _TEXT_BLOCK - sum(column.width.pt for column in table.columns)
        note.paragraph_format.right_indent = Pt(min(max(spare, 0), _TEXT_BLOCK - 10 * size))
        for run in note.runs:
            run.font.size = Pt(size - 1)
    document.save(str(path))
