"""Simulating an experiment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rackcast import _core
from rackcast._arguments import flag_of, path_word, word_of
from rackcast._calls import Call
from rackcast._errors import Error, kind_of
from rackcast._forms import warn_of_changed_units
from rackcast._inputs import Inputs
from rackcast._results import Results
from rackcast._scratch import ScratchFolder
from rackcast._tables import with_causes


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    sweep: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    parallelism: int | None = None,
    summary_only: bool = False,
    resume: bool = False,
    strict: bool = False,
) -> Results:
    """Simulates an experiment, as `rackcast run` does.

    `experiment` is a path, or a dict shaped like the file. In place of a path, a dict may hold the thing itself: a dict
    for a topology, a frame or Arrow table for a trace, a pair (tasks, fragments) for a workload. `sweep` adds to the
    experiment's own. Without `output` or `outputFolder`, the files last as long as the `Results`.
    """
    content = experiment if isinstance(experiment, Mapping) else None
    if content is None and not isinstance(experiment, str | bytes | os.PathLike):
        raise Error(f"experiment is {kind_of(experiment)}; it must be a path or a dict")
    arguments = {"EXPERIMENT": [path_word(experiment, "experiment") if content is None else b"<experiment>"]}
    if output is not None:
        arguments["--output"] = [path_word(output, "output")]
    if parallelism is not None:
        arguments["--parallelism"] = [word_of(parallelism, "parallelism")]
    arguments |= flag_of("--summary-only", summary_only, "summary_only")
    arguments |= flag_of("--resume", resume, "resume") | flag_of("--strict", strict, "strict")
    inputs = Inputs(content, sweep)
    warn_of_changed_units(inputs.content, inputs.sweep)
    call = Call()

    def simulate() -> Results:
        scratch = ScratchFolder()
        try:
            folder = Path(os.fsdecode(_core.run(call, arguments, inputs, bytes(scratch.path))))
            return Results(folder, scratch if folder.is_relative_to(scratch.path) else None)
        except BaseException as error:
            scratch.remove()
            if isinstance(error, Error):
                error.args = (with_causes(str(error), inputs.column_faults),)
            raise

    return call.complete(simulate)
