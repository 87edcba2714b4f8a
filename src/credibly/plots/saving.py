"""Save a figure in the format that its suffix names."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..display.saving import replacing
from ..messages import listed

if TYPE_CHECKING:
    from arviz_plots import PlotCollection

#: The suffixes that each backend writes with no further program.
SUFFIXES = {
    "matplotlib": (".pdf", ".svg", ".eps", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"),
    "plotly": (".html",),
    "bokeh": (".html",),
}
_PRINT_DPI = 300
_MOST_PIXELS = 60_000_000


def save_figure(
    figure: "PlotCollection", path: str | os.PathLike[str], dpi: float | None = None
) -> None:
    """Save a figure by the suffix of `path`. A failure leaves any earlier file as it was.

    Parameters
    ----------
    figure : arviz_plots.PlotCollection
    path : str or Path
        .pdf, .svg, .eps, .png, .jpg, .tiff or .webp for matplotlib. For plotly and bokeh, .html:
        a page that needs no network.
    dpi : float, optional
        For pixel formats. Left out, 300, or less where that would pass 60 megapixels.

    Examples
    --------
    >>> import credibly as cr, pathlib, tempfile
    >>> figure = cr.plot_posterior(cr.beta_binomial(26, 40), backend="matplotlib")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cr.save_figure(figure, path := pathlib.Path(folder, "rate.pdf"))
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    if not hasattr(figure, "viz"):
        raise TypeError(f"Expected what a plot function returns, got {type(figure).__name__}.")
    backend, suffix = figure.backend, Path(path).suffix.lower()
    if suffix not in SUFFIXES.get(backend, ()):
        able = [name for name, suffixes in SUFFIXES.items() if suffix in suffixes]
        remedies = (
            [f"end the name in one of {listed(SUFFIXES[backend], 9)}"]
            if backend in SUFFIXES
            else []
        )
        remedies += [f'draw it with backend="{name}"' for name in able[:1]]
        raise ValueError(
            f"Cannot save {path} from the backend {backend!r}: "
            f"{', or '.join(remedies) or 'draw it with another backend'}."
        )
    drawn = figure.viz["figure"].item()
    with replacing(path) as scratch:
        if backend == "matplotlib":
            _save_matplotlib(drawn, scratch, dpi)
        elif backend == "plotly":
            drawn.write_html(scratch)
        else:
            from bokeh.embed import file_html
            from bokeh.io import curdoc

            page = file_html(drawn, "inline", scratch.stem, theme=curdoc().theme)
            scratch.write_text(page, encoding="utf-8")


def _save_matplotlib(figure: Any, path: Path, dpi: float | None) -> None:
    from matplotlib import rc_context

    size = figure.get_size_inches()
    if dpi is None:
        dpi = int(min(_PRINT_DPI, (_MOST_PIXELS / size.prod()) ** 0.5, 65_000 / size.max()))
    # Many journals refuse matplotlib's default Type 3 fonts.
    with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
        figure.savefig(path, dpi=dpi)
