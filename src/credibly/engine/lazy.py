"""The mapper's path for dask arrays: the same blocks, evaluated inside tasks."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np

from ..inputs.source import Source, Treatment
from .blocks import BLOCK_VALUES, Block, spans, weights_of
from .cautions import caution
from .evaluate import DRAWS, Columns, Statistic, blank, evaluate

_TASK_VALUES = 1 << 23


def map_lazily(
    source: Source, statistic: Statistic, arguments: Columns, enough: int, quiet: bool
) -> dict[str, Any]:
    """Each task gets all draws of an unbroken run of rows, however the input was chunked."""
    assert source.variable is not None
    array = source.variable.transpose(*source.sample_dims, *source.dims).data
    boxes = list(spans(source.shape, max(1, _TASK_VALUES // sum(source.treatment.chains))))
    steps = [box.stop - box.start for box in boxes[0][0]]
    steps += [-1] * (len(source.dims) - len(steps))
    chunks = array.rechunk([-1] * len(source.sample_dims) + steps).to_delayed().ravel()
    weights, treatment = source.treatment.weights, replace(source.treatment, weights=None)
    task = dask.delayed(
        partial(_evaluate_chunk, statistic, treatment, source.name, 0 if quiet else enough)
    )
    answers = [
        task(
            chunk, weights_of(weights, slice(a, b)), {name: v[a:b] for name, v in arguments.items()}
        )
        for chunk, (_, a, b) in zip(chunks, boxes, strict=True)
    ]
    return {
        name: da.concatenate(
            [
                da.from_delayed(answer[name], (stop - start, *like.shape[1:]), float)
                for answer, (_, start, stop) in zip(answers, boxes, strict=True)
            ]
        )
        for name, like in blank(statistic, arguments, 0).items()
    }


def _evaluate_chunk(
    statistic: Statistic,
    treatment: Treatment,
    name: Hashable,
    enough: int,
    chunk: np.ndarray,
    weights: np.ndarray | None,
    arguments: Columns,
) -> Columns:
    columns = chunk.reshape(sum(treatment.chains), -1)
    parts = []
    for _, start, stop in spans(columns.shape[1:], max(1, BLOCK_VALUES // len(columns))):
        own = weights_of(weights, slice(start, stop))
        block = Block(treatment, start, [columns[:, start:stop]], stop - start, own)
        parts.append(evaluate(block, statistic, {k: v[start:stop] for k, v in arguments.items()}))
    result = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    if enough:
        caution([(name, result[DRAWS])], enough)
    return result
