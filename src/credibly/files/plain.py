"""Read plain tables of draws: text files and Parquet."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..inputs.frames import table_groups
from ..inputs.frames.conventions import WEIGHTS, candidates
from ..inputs.frames.samplers import is_stan_stat
from ..inputs.frames.variables import typed
from ..inputs.reserved import AT_MAX_DEPTH, DIVERGING
from ..inputs.runs import Groups, Reading
from ..messages import listed
from .delimited import Delimited, is_number

_LABELS = pa.dictionary(pa.int32(), pa.string())


def from_tables(files: Sequence[Path | Delimited], reading: Reading) -> Groups:
    """Each file is a chain, or has a column of chains."""
    paths = [file if isinstance(file, Path) else file.path for file in files]
    frames = [_parquet(file) if isinstance(file, Path) else _text(file, reading) for file in files]
    for path, frame in zip(paths, frames, strict=True):
        if not len(frame):
            raise ValueError(f"{path} holds no draws: it has column names and no rows.")
        if unshared := set(frame.columns) ^ set(frames[0].columns):
            raise ValueError(
                f"{paths[0]} and {path} have different columns: only one has "
                f"{listed(sorted(map(str, unshared)), 5)}. Give the chains of one run together, "
                "and load other runs apart."
            )
    origin = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    joined = frames[0]
    if frames[1:]:
        joined = pd.concat(frames, ignore_index=not any(frames[0].index.names))
    groups = table_groups(joined, reading, origin)
    if not any(v.dtype.kind in "biuf" for v in groups["posterior"].data_vars.variables.values()):
        raise ValueError(
            f"{paths[0]} has no column of draws among {listed(joined.columns)}. Its first line "
            "must name the columns, and the lines below it hold numbers."
        )
    return groups


def _parquet(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path, engine="pyarrow")
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error} Save it again.") from None


def _text(file: Delimited, reading: Reading) -> pd.DataFrame:
    _match_names_to_rows(file)
    labels = _label_columns(file.names, reading)
    table = file.read(dict.fromkeys(labels, _LABELS))
    if any(map(pa.types.is_binary, table.schema.types)):
        raise ValueError(f"{file.path} is not text in UTF-8. Save the table as CSV in UTF-8.")
    nulls = [pa.types.is_null(kind) for kind in table.schema.types]
    if any(nulls):
        fields = zip(table.schema, nulls, strict=True)
        table = table.cast(pa.schema(f.with_type(pa.float64()) if n else f for f, n in fields))
    frame = table.to_pandas(date_as_object=False)
    dtypes = dict(zip(file.names, frame.dtypes, strict=True))
    texts = [name for name, dtype in dtypes.items() if dtype.kind == "O"]
    for name in texts:
        frame[name] = _text_column(file, name, frame[name], name in labels)
    if len(file.names) > 1 and frame.iloc[:, 0].hasnans:
        frame = frame.dropna(how="all").reset_index(drop=True)
        # An empty row has made floats of integers, and objects of booleans.
        frame = frame.infer_objects()
    return frame


def _match_names_to_rows(file: Delimited) -> None:
    """A delimiter may end the lines, and R's write.table gives its row names no heading."""
    rows = [fields for _, fields in itertools.islice(file.rows(), 20)]
    width = len(rows[0]) if rows else len(file.names)
    while len(file.names) > width and not file.names[-1]:
        file.names.pop()
    if width == len(file.names) + 1:
        first = [fields[0] for fields in rows]
        if not any(fields[-1] for fields in rows):
            file.names.append("")
        elif len(set(first)) == len(first) and all(map(str.isdecimal, first)):
            file.names.insert(0, "")
    file.names = [name or f"Unnamed: {i}" for i, name in enumerate(file.names)]
    if (twice := pd.Index(file.names).duplicated()).any():
        raise ValueError(
            f"{file.path} has the column {file.names[twice.argmax()]!r} twice. Give each "
            "parameter its own name, and quote names that contain the delimiter."
        )


def _label_columns(names: list[str], reading: Reading) -> set[str]:
    """Columns that are read as text, so that the labels "01" and "NA" stay what they are."""
    found, stated = candidates(names), reading.get("dims") or ()
    labels = {stated} if isinstance(stated, str) else set(stated)
    # Only these two names, together, leave no doubt that all else labels the rows.
    if {"variable", "value"} <= {name.casefold().lstrip(".") for name in names}:
        numbers = {name for role in ("chain", "counter", "value") for name in found[role]}
        numbers |= {reading.get("weights") or "", reading.get("log_weights") or ""}
        numbers |= {name for name in names if name.startswith("Unnamed: ") or is_stan_stat(name)}
        numbers |= set() if found["counter"] else set(found["weak counter"])
        reserved = (*WEIGHTS, DIVERGING, AT_MAX_DEPTH)
        labels |= {n for n in names if n not in numbers and n.casefold() not in reserved}
    return labels & set(names)


def _text_column(file: Delimited, name: str, column: pd.Series, is_label: bool) -> pd.Series:
    """Labels keep their text. A column of numbers with some text in it is a fault."""
    if pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean")
    codes, labels = pd.factorize(column)
    texts = np.array([str(label) for label in labels], object)
    if all(text.startswith(" ") for text in texts):  # A space follows each delimiter.
        texts = np.array([text[1:] for text in texts], object)
    present = texts != ""
    # R writes NA where a variable lacks a dim, and then leaves no cell empty.
    if is_label and ".variable" in file.names and name != ".variable":
        present &= texts != "NA"
    numbers = [text for text in texts[present][:1000] if is_number(text.replace(",", "."))]
    fractions = any(not text.lstrip("-").isdecimal() for text in numbers)
    many = fractions or len(texts) > len(column) / 2 or name in candidates([name])["chain"]
    if not is_label and many and 5 * len(numbers) >= min(present.sum(), 1000) > 0:
        raise file.fault([name], f"the column {name!r} mixes text and numbers")
    renumbered = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
    values = pd.Categorical.from_codes(renumbered[codes], typed(texts[present].tolist()))
    as_numbers = values.categories.dtype.kind in "if" and not pd.isna(values).any()
    return pd.Series(np.asarray(values) if as_numbers else values)
