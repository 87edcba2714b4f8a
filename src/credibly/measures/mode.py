"""The most probable value."""

from .base import Measure

MEASURES = [
    Measure(
        name="mode",
        compute=lambda asked: asked.marginal.mode(),
        header="Mode",
        meaning="most probable value",
        sentence="The {of} mode of {name} is {value}.",
    )
]
