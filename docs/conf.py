import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "credibly"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = "credibly"
html_show_copyright = False
html_static_path = ["static"]
html_css_files = ["outputs.css"]
default_role = "literal"
autodoc_typehints = "none"
add_module_names = False
napoleon_use_rtype = False
myst_heading_anchors = 3

nb_custom_formats = {".md": ["pages.as_notebook", {}]}
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
nb_execution_timeout = 900
nb_output_stderr = "remove"
nb_merge_streams = True


def setup(app):
    from pages import check_outputs

    app.connect("doctree-read", check_outputs)
