"""What ArviZ's backends leave to each library: escaping, units, margins and the legend."""

from importlib import import_module
from importlib.util import find_spec

from arviz_base import rcParams

from ...messages import choice
from .base import Dialect, Styles


def dialect_of(backend: str | None, styles: Styles, guest: bool = False) -> Dialect:
    """Left out, the backend is ArviZ's rcParams["plot.backend"]."""
    name = rcParams["plot.backend"] if backend is None else backend
    name = choice("`backend`", name, ("matplotlib", "plotly", "bokeh", "none"))
    if name == "none":
        return Dialect(styles, guest)
    if find_spec(name) is None:
        raise ImportError(f'backend="{name}" needs {name}: pip install "credibly[{name}]".')
    return getattr(import_module(f".for_{name}", __name__), name.title())(styles, guest)
