"""Run each page as a notebook, so that the site shows what its code really gives.

The pages stay plain Markdown, which reads well in the repository too.
"""

import re

from docutils import nodes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.util import logging

_BLOCK = re.compile(
    r"^```(python|py(?=\n# With ArviZ 1)|sh(?=\ncredibly ))\n(.*?)^```\n?", re.M | re.S
)
_SETUP = """\
import logging, os, sys
from arviz_plots import PlotCollection

shell = get_ipython()
shell.ast_node_interactivity = "all"
# The figure itself is shown when its cell ends.
shell.display_formatter.ipython_display_formatter.for_type(PlotCollection, lambda plot: None)
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
logging.getLogger("pymc").setLevel(logging.ERROR)
%matplotlib inline
%config InlineBackend.print_figure_kwargs = {"bbox_inches": None}
"""


def as_notebook(text):
    cells, end = [], 0
    for block in _BLOCK.finditer(text):
        cells.append(new_markdown_cell(text[end : block.start()]))
        language, code, end = block[1], block[2].rstrip(), block.end()
        if language == "sh":
            cells.append(new_markdown_cell(block[0]))
            cells.append(new_code_cell(f"%%sh -e\n{code}", metadata={"tags": ["remove-input"]}))
        else:
            cells.append(new_code_cell(code))
    if cells:
        cells.insert(1, new_code_cell(_SETUP, metadata={"tags": ["remove-cell"]}))
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    return new_notebook(
        cells=[*cells, new_markdown_cell(text[end:])], metadata={"kernelspec": kernel}
    )


def check_outputs(app, doctree):
    """Every block of Python must show something."""
    for cell in doctree.findall(nodes.container):
        parts = [
            part.get("nb_element") for part in cell.children if isinstance(part, nodes.Element)
        ]
        if parts == ["cell_code_source"]:
            logging.getLogger(__name__).warning(
                "This block shows no output: %s", cell.astext()[:60], location=cell
            )
