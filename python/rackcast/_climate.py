"""The commands for climate experiments."""

import json
from os import PathLike
from typing import Any

from rackcast import _core
from rackcast._calls import Call
from rackcast._options import option_values


def metrics(path: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast metrics`: SYPD, ASYPD, RSYPD, CHSY and JPSY of a job history.

    The options are the command's long ones, with `_` for `-`.
    """
    values = option_values("metrics", _core.metrics_options(), path, options)
    call = Call()
    return parsed(call.complete(lambda: _core.metrics(call.channel, values)))


def forecast(conf: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast forecast`: the duration, cost and metrics that a configuration will have.

    The options are the command's long ones, with `_` for `-`. `time` and `set` are dicts, such as
    `time={"SIM": "45m"}` and `set={"WRAPPERS.W.MAX_WRAPPED": [4, 8]}`.
    """
    values = option_values("forecast", _core.forecast_options(), conf, options)
    call = Call()
    return parsed(call.complete(lambda: _core.forecast(call.channel, values)))


def parsed(text: str) -> dict[str, Any]:
    # The hook lets Ctrl-C and other threads in between the jobs of a long history.
    result: dict[str, Any] = json.loads(text, object_hook=lambda members: members)
    return result
