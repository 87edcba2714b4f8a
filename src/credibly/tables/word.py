"""Word, through python-docx."""

from pathlib import Path
from typing import Any

from ..display.markup import pieces
from .cells import Cells, Column

_FONT = "Times New Roman"
#: Widths in this font, in ems. Its figures, and the average letter, take half of one.
_EMS = {".": 0.25, ",": 0.25, " ": 0.25, "[": 0.33, "]": 0.33, "−": 0.56, "%": 0.83}
_TEXT_BLOCK, _CELL_MARGINS = 468, 11  # Points.


def _ems(text: str) -> float:
    return sum(_EMS.get(c, 0.7 if c.isupper() else 0.5) for piece, _ in pieces(text) for c in piece)


def _needed(column: Column, indent: bool) -> float:
    padded = map(str.__add__, column.typeset(powers=True), column.padding())
    # A reader without the font gets a wider one, and a number must not break in two.
    return 1.35 * max(_ems(column.header), max(map(_ems, padded), default=0) + indent)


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
    needed = [_needed(c, bool(cells.indented) and i == 0) for i, c in enumerate(cells.columns)]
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

    if cells.caption:
        write(document.add_paragraph(), cells.caption).keep_with_next = True
    table = document.add_table(0, len(needed))
    table.autofit = False
    for grid_column, ems in zip(table.columns, needed, strict=True):
        grid_column.width = Pt(ems * size + _CELL_MARGINS + 1)

    spans = cells.spans()
    head = [table.add_row() for _ in range(1 + bool(spans))]
    models = [head[0].cells[at].merge(head[0].cells[at + n - 1]) for _, at, n in spans]
    rule(models or head[0].cells, "top", 8)
    for box, (name, _, _) in zip(models, spans, strict=True):
        write(box.paragraphs[0], name).alignment = Align.CENTER
        rule([box] * bool(name), "bottom", 4)
    boxes = head[-1].cells
    rule(boxes, "bottom", 4)
    for row in head:
        row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))

    def fill(boxes: Any, texts: Any, paddings: Any, indented: bool = False) -> None:
        for box, column, text, padding in zip(boxes, cells.columns, texts, paddings, strict=True):
            shape, room = write(box.paragraphs[0], text), Pt(size * _ems(padding))
            if column.kind == "number":
                shape.alignment, shape.right_indent = Align.RIGHT, room
            elif padding or (indented and column is cells.columns[0]):
                shape.left_indent = room or Pt(size)

    fill(boxes, [column.header for column in cells.columns], [""] * len(needed))
    texts = zip(*(column.typeset(powers=True) for column in cells.columns), strict=True)
    paddings = zip(*(column.padding() for column in cells.columns), strict=True)
    for number, (own_texts, own_paddings) in enumerate(zip(texts, paddings, strict=True)):
        if number in cells.headings:
            heading = table.add_row().cells[0].paragraphs[0]
            write(heading, cells.headings[number], italic=True).keep_with_next = True
        boxes = table.add_row().cells
        fill(boxes, own_texts, own_paddings, number in cells.indented)
    rule(boxes if cells.size else [], "bottom", 8)
    if cells.footnote:
        note = document.add_paragraph()
        write(note, " ".join(cells.footnote)).space_before = Pt(4)
        for run in note.runs:
            run.font.size = Pt(size - 1)
    document.save(str(path))
