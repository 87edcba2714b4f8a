"""From MCMC output to the results section of a paper.

Importing credibly adds the `.credibly` accessor to ArviZ's and xarray's containers.
"""

import lazy_loader

from .accessor import register

# The names are listed once, in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"

register()
del register
