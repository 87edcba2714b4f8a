"""`python -m credibly` is the `credibly` command."""

import sys

from .cli import main

sys.exit(main())
