"""Simulating an experiment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rackcast import _core
from rackcast._calls import Call
from rackcast._errors import Error, kind_of
from rackcast._forms import warn_of_changed_units
from rackcast._inputs import Inputs
from rackcast._options import option_values
from rackcast._results import Results
from rackcast._scratch import ScratchFolder
from rackcast._tables import with_causes


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    sweep: Mapping[str, Any] | None = None,
    **options: Any,
) -> Results:
    """Simulates an experiment, as `rackcast run` does.

    `experiment` is a path, or a dict shaped like the file. In place of a path, a dict may hold the thing itself: a dict
    for a topology, a frame or Arrow table for a trace, a pair (tasks, fragments) for a workload, or a function of the
    seed that returns that pair. `sweep` adds to the experiment's own. Without `output` or `outputFolder`, the files
    last as long as the `Results`.

    The options are the command's long ones, with `_` for `-`, such as `output`, `parallelism` and `resume`.
    """
    content = experiment if isinstance(experiment, Mapping) else None
    if content is None and not isinstance(experiment, str | bytes | os.PathLike):
        raise Error(f"experiment is {kind_of(experiment)}; it must be a path or a dict")
    values = option_values("run", _core.run_options(), experiment if content is None else "<experiment>", options)
    inputs = Inputs(content, sweep)
    warn_of_changed_units(inputs.content, inputs.sweep)
    call = Call()

    def simulate() -> Results:
        scratch = ScratchFolder()
        try:
            folder = Path(os.fsdecode(_core.run(call, values, inputs, bytes(scratch.path))))
            return Results(folder, scratch if folder.is_relative_to(scratch.path) else None)
        except BaseException as error:
            scratch.remove()
            if isinstance(error, Error):
                error.args = (with_causes(str(error), inputs.column_faults),)
            raise

    return call.complete(simulate)
