"""The commands for climate experiments."""

import json
from os import PathLike
from typing import Any

from rackcast import _core
from rackcast._arguments import arguments_of, path_word
from rackcast._calls import Call


def metrics(path: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast metrics`: SYPD, ASYPD, RSYPD, CHSY and JPSY of a job history.

    The options are the command's long ones, with `_` for `-`.
    """
    arguments = arguments_of("metrics", _core.metrics_options(), options) | {"PATH": [path_word(path, "path")]}
    call = Call()
    return parsed(call.complete(lambda: _core.metrics(call.channel, arguments)))


def forecast(conf: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast forecast`: the duration, cost and metrics that a configuration will have.

    The options are the command's long ones, with `_` for `-`. `time` and `set` are dicts, such as
    `time={"SIM": "45m"}` and `set={"WRAPPERS.W.MAX_WRAPPED": [4, 8]}`.
    """
    arguments = arguments_of("forecast", _core.forecast_options(), options) | {"CONF": [path_word(conf, "conf")]}
    call = Call()
    return parsed(call.complete(lambda: _core.forecast(call.channel, arguments)))


def parsed(text: str) -> dict[str, Any]:
    # The hook lets Ctrl-C and other threads in between the jobs of a long history.
    result: dict[str, Any] = json.loads(text, object_hook=lambda members: members)
    return result
