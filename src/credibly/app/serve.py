"""Show the dashboard in a notebook, or serve it to this computer's browser."""

import itertools
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

from ..engine.workers import in_notebook
from ..files.loading import PathLike
from ..inputs.options import DEFAULT_PROB
from ..inputs.types import Data, Kind, Names, Rope
from ..messages import listed
from .opened import Opened

if TYPE_CHECKING:
    from panel.viewable import Viewable

    from .page import Page

Paths: TypeAlias = PathLike | Sequence[PathLike]
_LOOPBACK = "127.0.0.1"


def dashboard(
    data: Data | Paths | None = None,
    rope: Rope | None = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    *,
    group: str | None = None,
    var_names: Names | None = None,
    serve: bool | None = None,
    port: int = 0,
    open_browser: bool = True,
    **keywords: Any,
) -> "Page | None":
    """Move the ROPE and the level, and watch the interval, probabilities and decision change.

    Needs `pip install 'credibly[dashboard]'`. It uses no network beyond this computer.

    Parameters
    ----------
    data : optional
        Whatever `summary` or `load` takes. Left out, a binomial trial with sliders for its size,
        its outcome and the prior.
    rope, ci_prob, ci_kind
        Where the controls start; as in `summary`, with one level. With a trace and no ROPE, there
        is no verdict until you set one.
    group, var_names
        The variables to choose from, as in `summary`.
    serve : bool, optional
        True serves the page on 127.0.0.1 until Ctrl-C. False returns it, to be the last line of a
        notebook's cell. Left out, it is False in a notebook and True elsewhere.
    port : int, default 0
        0 takes a free one.
    open_browser : bool, default True
    **keywords
        The shared ones, such as `weights` and `transform`. For files and tables, those of `load`
        too, such as `burn_in`.

    Returns
    -------
    panel.viewable.Viewer or None
        The page, unless it was served.

    Examples
    --------
    >>> import credibly as cr
    >>> page = cr.dashboard(cr.beta_binomial(75, 100), rope=(0.45, 0.65), serve=False)
    >>> "practical equivalence is rejected" in page.output.object
    True
    """
    if find_spec("panel") is None:
        raise ImportError("The dashboard needs Panel: pip install 'credibly[dashboard]'")
    import panel

    keywords = {"group": group, "var_names": var_names, **keywords}
    make = _page_maker(data, keywords, rope=rope, ci_prob=ci_prob, ci_kind=ci_kind)
    page = make()  # Before any server starts, so that bad input fails here.
    if not in_notebook() if serve is None else serve:
        # Each tab gets controls of its own.
        pages = itertools.chain([page], iter(make, None))
        _serve(pages, port, open_browser)
        return None
    if in_notebook():
        panel.extension(inline=True)
    return page


def _page_maker(
    data: Data | Paths | None, keywords: dict[str, Any], **start: Any
) -> Callable[[], "Page"]:
    from .trace import TracePage
    from .trial import TrialPage

    keywords = {name: value for name, value in keywords.items() if value is not None}
    if data is not None:
        return partial(TracePage, Opened.of(data, keywords), **start)
    if keywords:
        raise ValueError(f"There is no trace for {listed(keywords)} to apply to. Give one.")
    return partial(TrialPage, **start)


def _for_a_tab(page: "Page") -> "Viewable":
    """The page as the tab's address has it."""
    import panel

    asked = {
        key: values[-1].decode(errors="replace") for key, values in panel.state.session_args.items()
    }
    page.served = True
    if asked:
        page.remember(asked)
    return page.__panel__()


def _free_port(port: int) -> int:
    try:
        with socket.create_server((_LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise OSError(
            f"Cannot serve on port {port}: {error}. Choose another, or 0 for any free one."
        ) from error


def _serve(pages: Iterator["Page"], port: int, open_browser: bool) -> None:
    from panel.io.server import get_server

    if in_notebook():
        raise ValueError("A notebook shows the dashboard itself. Leave `serve` out.")
    port = _free_port(port)
    server = get_server(
        lambda: _for_a_tab(next(pages)),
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
