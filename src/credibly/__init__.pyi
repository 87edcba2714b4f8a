from .labelled.inputs import Labelled as Labelled
from .labelled.workers import set_threads as set_threads
from .messages import CrediblyWarning as CrediblyWarning
from .stats.derived import contrast as contrast
from .stats.derived import from_grid as from_grid
from .stats.direction import direction as direction
from .stats.direction import probability as probability
from .stats.equivalence import conventional_rope as conventional_rope
from .stats.equivalence import rope as rope
from .stats.equivalence import rope_decision as rope_decision
from .stats.intervals import compare_intervals as compare_intervals
from .stats.intervals import eti as eti
from .stats.intervals import hdi as hdi
from .stats.intervals import hdr as hdr
from .stats.intervals import mode as mode
from .stats.rerun import mc_error as mc_error
from .stats.summarise import summary as summary

__version__: str
