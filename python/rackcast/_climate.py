"""The commands for climate experiments."""

import json
from collections.abc import Sequence
from os import PathLike, fsdecode
from typing import Any

from rackcast import _core
from rackcast._calls import Call
from rackcast._options import option_values
from rackcast._plain import is_sequence


def metrics(path: str | PathLike[str] | Sequence[str | PathLike[str]], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast metrics`: SYPD, ASYPD, RSYPD, CHSY and JPSY of a job history.

    The options are the command's long ones, with `_` for `-`. A list of paths, even of one, gives `experiments`: a
    list of such objects, each with its `label`. `conf` may then be a list too.
    """
    values = option_values("metrics", _core.metrics_options(), path, options)
    call = Call()
    figures = parsed(call.complete(lambda: _core.metrics(call.channel, values)))
    if is_sequence(path) and "experiments" not in figures:
        return {"experiments": [{"label": fsdecode(values["PATH"][0][0])} | figures]}
    return figures


def forecast(conf: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast forecast`: the duration, cost and metrics that a configuration will have.

    The options are the command's long ones, with `_` for `-`. `time` and `set` are dicts, such as
    `time={"SIM": "45m"}` and `set={"WRAPPERS.W.MAX_WRAPPED": [4, 8]}`. `history` may be a list, and `as_of` a
    `datetime`.
    """
    values = option_values("forecast", _core.forecast_options(), conf, options)
    call = Call()
    return parsed(call.complete(lambda: _core.forecast(call.channel, values)))


def parsed(text: str) -> dict[str, Any]:
    # The hook lets Ctrl-C and other threads in between the jobs of a long history.
    result: dict[str, Any] = json.loads(text, object_hook=lambda members: members)
    return result
