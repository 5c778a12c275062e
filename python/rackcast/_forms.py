"""A topology's dict without `pathToFile` around it looks like a shorthand, but makes the experiment an OpenDC3 file."""

import warnings
from collections.abc import Iterator
from typing import Any

from rackcast._calls import callers_stack_level
from rackcast._errors import InputWarning


def value_of(owner: object, key: str) -> Any:
    """The value of a key in any letter case, or None."""
    members = owner.items() if isinstance(owner, dict) else ()
    return {name.lower(): value for name, value in members}.get(key.lower())


def entries_of(owner: object, key: str) -> list[Any]:
    entries = value_of(owner, key)
    return entries if isinstance(entries, list) else []


def export_models(content: dict[str, Any], sweep: object) -> Iterator[tuple[str, object]]:
    for index, model in enumerate(entries_of(content, "exportModels")):
        yield f"<experiment>: exportModels[{index}]", model
    for origin, paths in (("<experiment>", value_of(content, "sweep")), ("<sweep>", sweep)):
        for index, model in enumerate(entries_of(paths, "exportModel")):
            yield f'{origin}: sweep["exportModel"][{index}]', model


def warn_of_changed_units(content: Any, sweep: object) -> None:
    """Both arguments are plain JSON. `exportInterval` is the one key whose unit follows the form."""
    first = next(iter(entries_of(content, "topologies")), None)
    if value_of(first, "clusters") is None and value_of(first, "datacenters") is None:
        return
    for place, model in export_models(content, sweep):
        interval = value_of(model, "exportInterval")
        if isinstance(interval, int | float) and not isinstance(interval, bool) and interval > 0:
            message = (
                f"{place}.exportInterval is {interval}, which is milliseconds here, since a topology without "
                f'pathToFile makes this an OpenDC3 file; write "{interval} s" or "{interval} ms" to be clear, '
                'or {"pathToFile": topology} for seconds'
            )
            warnings.warn(message, InputWarning, stacklevel=callers_stack_level())
