"""The twin of a Slurm site."""

import json
from datetime import date
from os import PathLike
from typing import Any

from rackcast import _core
from rackcast._calls import Call
from rackcast._options import option_values, path_bytes


def twin(log: str | PathLike[str] | None = None, *, conf: str | PathLike[str], **options: Any) -> dict[str, Any]:
    """The JSON of `rackcast twin`, which also writes the twin's files to `output`. With no log, it describes a site.

    The options are the command's long ones, with `_` for `-`. A date may be a text, a `date` or a `datetime`, which is
    in UTC unless it has a zone. The hosts in the written topology have the default power models.
    """
    options = {name: value.isoformat() if isinstance(value, date) else value for name, value in options.items()}
    kinds = _core.twin_options()
    del kinds["LOG"]
    values = option_values("twin", kinds, conf, options)
    if log is not None:
        values["LOG"] = [[path_bytes(log, "log")]]
    call = Call()
    statement: dict[str, Any] = json.loads(call.complete(lambda: _core.twin(call.channel, values)))
    return statement
