"""Read a text file of columns, with pyarrow. Stan's files and plain tables both come this way."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import csv as arrow_csv

#: Text past this size, once unpacked, is refused.
MOST_BYTES = 8 * 2**30

_LINE = re.compile(rb"[^\r\n]+")
_PADDING = ' \t,;"'
#: MrBayes begins with a line such as [ID: 1234], and a spreadsheet's file may with sep=;.
_COMMENT = re.compile(r'\s*"?#|\[ID: |sep=.$')
_QUOTED_OR_BRACKETED = re.compile(r'"[^"]*"|\[[^\]]*\]')
_WITH_COMMA, _WITH_POINT = (
    re.compile(rb'(?:^|[\s;"])-?\d+' + mark + rb'\d+(?:[eE][-+]?\d+)?(?=[\s;"]|$)')
    for mark in (b",", rb"\.")
)
_THOUSANDS = re.compile(rb'[\s"]?-?[1-9]\d{0,2},\d{3}')
MISSING = ("", "NA", "N/A", "#N/A", "NaN", "nan", "-nan", "NULL", "null", "None", "<NA>")


def contents(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        text = path.read_bytes() if path.stat().st_size <= MOST_BYTES else None
    else:
        parts, size = [], 0
        try:
            with pa.input_stream(path, compression="gzip") as stream:
                while size <= MOST_BYTES and (part := stream.read(2**24)):
                    parts.append(part)
                    size += len(part)
        except OSError as error:
            raise ValueError(f"{path} cannot be unpacked: {error}. Copy it again.") from None
        text = b"".join(parts) if size <= MOST_BYTES else None
    if text is None:
        raise ValueError(
            f"{path} holds over {MOST_BYTES // 2**30} GB of text, which is read whole. Save the "
            "draws as netCDF or Zarr, which are streamed."
        )
    return text.removeprefix(b"\xef\xbb\xbf")


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return "_" not in text and text.isascii()


def _fields(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == " " else line
    return [field.strip() for field in next(csv.reader([line], delimiter=delimiter), [])]


@dataclass
class Delimited:
    """A file's opening comments and column names, and where its rows start."""

    path: Path
    text: bytes
    comments: list[str]
    names: list[str]
    delimiter: str
    start: int

    @classmethod
    def open(cls, path: Path) -> "Delimited":
        text, comments = contents(path), []
        lines = _filled_lines(text, 0)
        for place, line in lines:  # noqa: B007
            if not _COMMENT.match(line):
                break
            comments.append(line)
        else:
            raise ValueError(
                f"{path} is truncated or empty: it has no column names. Wait for the run to "
                "finish, or copy the file again."
            )
        if "\0" in line or re.search("[\udc80-\udcff]", line):
            raise ValueError(f"{path} is not text in UTF-8. Save the table as CSV in UTF-8.")
        row = next((own for _, own in lines if not _COMMENT.match(own)), line)
        plain = [_QUOTED_OR_BRACKETED.sub("x", own).strip(" ") for own in (line, row)]
        delimiter = next((mark for mark in "\t;, " if all(mark in own for own in plain)), None)
        delimiter = delimiter or next((mark for mark in ";," if mark in plain[0]), "\t")
        names, start = _fields(line, delimiter), place.end()
        if _are_values(names):
            # Cobaya and numpy.savetxt write the names as a comment.
            header = comments.pop().lstrip("# ") if comments else ""
            width, names, start = len(names), _fields(header, delimiter), place.start()
            if len(names) != width:
                raise ValueError(
                    f"{path} has no column names: it begins with numbers. Add a line that names "
                    "each column."
                )
        return cls(path, text, comments, names, delimiter, start)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and fields. This is slow, and serves to find faults."""
        number, seen = 1, 0
        for place, line in _filled_lines(self.text, self.start):
            passed = self.text[seen : place.start()]
            number += passed.count(b"\n") or passed.count(b"\r")
            seen = place.start()
            if not (self.has_comments and _COMMENT.match(line)):
                yield number, _fields(line, self.delimiter)

    @property
    def has_comments(self) -> bool:
        """Stan writes comments among the rows. Elsewhere a row may begin with a label, "#1"."""
        return "lp__" in self.names or any("stan_version" in line for line in self.comments)

    @property
    def decimal(self) -> str:
        if self.delimiter == ",":
            return "."
        sample = self.text[self.start : self.start + 2**16]
        with_comma = _WITH_COMMA.findall(sample)
        if len(with_comma) <= len(_WITH_POINT.findall(sample)):
            return "."
        if self.delimiter != ";" and all(map(_THOUSANDS.fullmatch, with_comma)):
            number = with_comma[0].decode().strip(_PADDING).strip()
            raise ValueError(
                f"In {self.path}, the comma of {number} could mark decimals or thousands. Save it "
                "with decimal points, and without separators of thousands."
            )
        return ","

    def read(self, types: dict[str, pa.DataType], missing: Collection[str] = MISSING) -> pa.Table:
        """The rows. A column that is not in `types` gets the type that its values have."""
        body = self._body()
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(body or b"\n"),
                # Each block costs time for each column, so a wide table needs large ones.
                arrow_csv.ReadOptions(
                    column_names=self.names,
                    use_threads=False,
                    block_size=min(max(2**21, 2**14 * len(self.names)), 2**28),
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter, invalid_row_handler=_skip_if_empty
                ),
                arrow_csv.ConvertOptions(
                    column_types=types, null_values=list(missing), decimal_point=self.decimal
                ),
            )
        except pa.ArrowInvalid as error:
            numeric = [name for name, kind in types.items() if pa.types.is_floating(kind)]
            raise self.fault(numeric, str(error)) from None

    def _body(self) -> bytes | memoryview:
        text, start, parts = self.text, self.start, []
        while self.has_comments and (mark := text.find(b"#", start)) >= 0:
            opening = mark - (text[mark - 1 : mark] == b'"')
            if text[opening - 1 : opening] not in b"\r\n":
                break
            parts.append(memoryview(text)[start:opening])
            start = next(_LINE.finditer(text, mark)).end()
        # Comments mostly stand before and after all the rows, which then need no copy.
        parts = [part for part in (*parts, memoryview(text)[start:]) if _LINE.search(part)]
        body = parts[0] if len(parts) == 1 else b"".join(parts)
        if self.delimiter == " ":
            return b"\n".join(b" ".join(line.split()) for line in bytes(body).splitlines())
        return body

    def fault(self, numeric: Collection[str], otherwise: str = "") -> ValueError:
        """The error for the first row that has the wrong length, or text for a number."""
        places = [i for i, name in enumerate(self.names) if name in set(numeric)]
        decimal, rows = self.decimal, self.rows()
        for number, fields in rows:
            if len(fields) != len(self.names):
                if len(fields) < len(self.names) and not self.is_ended and not next(rows, None):
                    return self.ends_inside(number)
                return ValueError(
                    f"{self.path} is truncated or damaged: line {number} has {len(fields)} values "
                    f"for {len(self.names)} columns. The file must hold one line of names, quoted "
                    "if they contain the delimiter, and then only whole rows."
                )
            for place in places:
                value = fields[place]
                mixed = decimal == "," and "." in value
                if value not in MISSING and (mixed or not is_number(value.replace(decimal, "."))):
                    return ValueError(
                        f"{self.path} is damaged in line {number}: the column "
                        f"{self.names[place]!r} holds numbers, and {value[:40]!r} is not one. "
                        "Correct it, or remove that line."
                    )
        return ValueError(
            f"{self.path} cannot be read as a table: {otherwise[:200]}. Save it as CSV in UTF-8."
        )

    @property
    def is_ended(self) -> bool:
        return self.text.endswith((b"\n", b"\r"))

    def ends_inside(self, number: int) -> ValueError:
        return ValueError(
            f"{self.path} is truncated: it ends inside line {number}. Wait for the run to "
            "finish, or copy the file again."
        )


def _filled_lines(text: bytes, start: int) -> Iterator[tuple[re.Match[bytes], str]]:
    for place in _LINE.finditer(text, start):
        # Comments hold file names in the encoding of whichever machine wrote them.
        line = place[0].decode(errors="surrogateescape")
        if line.strip(_PADDING):
            yield place, line


def _are_values(fields: list[str]) -> bool:
    """Whether a line holds numbers, other than pandas' default names 0, 1, 2, ..."""
    filled = [field for field in fields if field]
    numbers = all(is_number(field.replace(",", ".")) for field in filled)
    return numbers and filled != [str(i) for i in range(len(filled))]


def _skip_if_empty(row: arrow_csv.InvalidRow) -> str:
    return "error" if row.text.strip(_PADDING) else "skip"
