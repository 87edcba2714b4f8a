"""The data of a dashboard: opened once, with the Python that opens it again."""

import os
from dataclasses import dataclass
from typing import Any

import xarray as xr

from ..engine.streaming import in_memory, slabs
from ..files.loading import load
from ..inputs.containers import as_trace, group_of, groups_of
from ..inputs.frames import from_table, is_table
from ..inputs.labels import numbered, subset
from ..inputs.options import Options
from ..inputs.runs import Reading
from ..inputs.select import select
from ..inputs.source import Selection
from ..messages import listed, unknown
from .script import arguments


@dataclass
class Opened:
    data: Any
    #: The Python that gives `data`.
    setup: str
    #: The shared keywords, which every view passes on.
    options: dict[str, Any]
    selection: Selection

    @classmethod
    def of(cls, data: Any, keywords: dict[str, Any]) -> "Opened":
        for name in keywords.keys() - (known := Options.__annotations__ | Reading.__annotations__):
            raise TypeError(str(unknown("keyword of dashboard:", name, known)))
        paths = data if isinstance(data, list | tuple) else [data]
        from_files = bool(paths) and all(isinstance(path, str | os.PathLike) for path in paths)
        reading = {
            name: value
            for name, value in keywords.items()
            if name not in Options.__annotations__
            or (name == "weights" and isinstance(value, str) and (from_files or is_table(data)))
        }
        options = {name: value for name, value in keywords.items() if name not in reading}
        if from_files:
            names = [os.fspath(path) for path in paths]
            setup = f"data = cr.load({arguments(names if names[1:] else names[0], **reading)})"
            data = load(names, **reading)
        elif reading and is_table(data):
            setup = f"# frame is your table.\ndata = cr.from_table(frame, {arguments(**reading)})"
            data = from_table(data, **reading)
        elif reading:
            raise ValueError(
                f"{listed(reading)} applies to a file or a table, and this is neither."
            )
        else:
            data, setup = as_trace(data), "# data is what you gave to the dashboard."
        return cls(data, setup, options, select(data, **options))

    def holding(self, selection: Selection, coords: dict[Any, Any]) -> Any:
        """The data with the chosen draws read in, or each move would decode the file again."""
        (source,) = selection
        assert source.variable is not None
        if in_memory(source.variable) or selection.single:
            return self.data
        values, _ = next(slabs(source, lambda rows: None))
        draws = xr.Variable(source.sample_dims + source.dims, values, source.variable.attrs)
        whole = numbered(source.whole, source.whole, source.dims)
        held = subset(whole, coords).assign({source.name: draws})
        groups = {name: group_of(self.data, name) for name in groups_of(self.data)}
        return xr.DataTree.from_dict(groups | {str(selection.group): held}) if groups else held
