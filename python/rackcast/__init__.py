"""What a workload costs in time, energy, carbon and money on a given cluster.

>>> results = rackcast.run("experiment.json")
>>> results.summary
"""

from rackcast._climate import forecast, metrics
from rackcast._core import VERSION as __version__  # noqa: F401
from rackcast._errors import Error, InputWarning
from rackcast._results import Results, load
from rackcast._run import run
from rackcast._twin import twin

__all__ = ["Error", "InputWarning", "Results", "forecast", "load", "metrics", "run", "twin"]

for _name in __all__:
    globals()[_name].__module__ = __name__
