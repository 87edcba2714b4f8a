"""Show the dashboard in a notebook, or serve it to this computer's browser."""

import itertools
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from ..engine.workers import in_notebook
from ..files.loading import load
from ..inputs.options import DEFAULT_PROB
from ..inputs.select import select

_LOOPBACK = "127.0.0.1"


def dashboard(
    data: Any = None,
    rope: Any = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: str = "hdi",
    *,
    group: str | None = None,
    var_names: Any = None,
    serve: bool | None = None,
    port: int = 0,
    open_browser: bool = True,
) -> Any:
    """Move the ROPE and the level, and watch the interval, probabilities and decision change.

    Needs `pip install 'credibly[dashboard]'`. It uses no network beyond this computer.

    Parameters
    ----------
    data : optional
        Whatever `summary` or `load` takes. Left out, a binomial trial with sliders for its size,
        its outcome and the prior.
    rope, ci_prob, ci_kind
        Where the controls start; as in `summary`, with one level.
    group, var_names
        The variables to choose from, as in `summary`.
    serve : bool, optional
        True serves the page on 127.0.0.1 until Ctrl-C. False returns it, to be the last line of a
        notebook's cell. Left out, it is False in a notebook and True elsewhere.
    port : int, default 0
        0 takes a free one.
    open_browser : bool, default True

    Returns
    -------
    panel.viewable.Viewer or None
        The page, unless it was served.
    """
    if find_spec("panel") is None:
        raise ImportError("The dashboard needs Panel: pip install 'credibly[dashboard]'")
    import panel

    make = _page_maker(data, group, var_names, rope=rope, ci_prob=ci_prob, ci_kind=ci_kind)
    page = make()  # Before any server starts, so that bad input fails here.
    if not in_notebook() if serve is None else serve:
        # Each tab gets controls of its own.
        pages = itertools.chain([page], iter(make, None))
        return _serve(pages, port, open_browser)
    if in_notebook():
        panel.extension(inline=True)
    return page


def _page_maker(data: Any, group: str | None, var_names: Any, **start: Any) -> Callable[[], Any]:
    from .trace import TracePage
    from .trial import TrialPage

    if data is None:
        if group is not None or var_names is not None:
            raise ValueError("There is no trace to take a group or variables from. Give one.")
        return partial(TrialPage, **start)
    setup = "# data is your trace."
    paths = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        names = [os.fspath(path) for path in paths]
        data, setup = load(names), f"data = cr.load({names if names[1:] else names[0]!r})"
    selection = select(data, group=group, var_names=var_names)
    return partial(TracePage, data, setup, selection, group, **start)


def _free_port(port: int) -> int:
    try:
        with socket.create_server((_LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise OSError(
            f"Cannot serve on port {port}: {error}. Choose another, or 0 for any free one."
        ) from error


def _serve(pages: Iterator[Any], port: int, open_browser: bool) -> None:
    from panel.io.server import get_server

    if in_notebook():
        raise ValueError("A notebook shows the dashboard itself. Leave `serve` out.")
    port = _free_port(port)
    server = get_server(
        lambda: next(pages).__panel__(),
        address=_LOOPBACK,
        port=port,
        websocket_origin=[f"{_LOOPBACK}:{port}", f"localhost:{port}"],
        title="credibly: ROPE dashboard",
    )
    server.start()
    url = f"http://{_LOOPBACK}:{port}/"
    try:
        print(f"The dashboard is at {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            # A browser may not return until it has the page.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.io_loop.start()
    except KeyboardInterrupt:
        pass
    finally:
        server.stop()
