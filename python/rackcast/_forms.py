"""A topology's dict without `pathToFile` around it looks like a shorthand, but makes the experiment an OpenDC3 file."""

import warnings
from collections.abc import Iterator
from typing import Any

from rackcast._calls import callers_stack_level
from rackcast._errors import InputWarning


def entries_of(owner: object, key: str) -> list[Any]:
    entries = owner.get(key) if isinstance(owner, dict) else None
    return entries if isinstance(entries, list) else []


def export_models(content: dict[str, Any], sweep: object) -> Iterator[tuple[str, object]]:
    for index, model in enumerate(entries_of(content, "exportModels")):
        yield f"<experiment>: exportModels[{index}]", model
    for origin, paths in (("<experiment>", content.get("sweep")), ("<sweep>", sweep)):
        for index, model in enumerate(entries_of(paths, "exportModel")):
            yield f'{origin}: sweep["exportModel"][{index}]', model


def warn_of_changed_units(content: Any, sweep: object) -> None:
    """Of plain JSON. `exportInterval` is the one key whose unit follows the form."""
    first = next(iter(entries_of(content, "topologies")), None)
    if not isinstance(first, dict) or not first.keys() & {"clusters", "datacenters"}:
        return
    for place, model in export_models(content, sweep):
        interval = model.get("exportInterval") if isinstance(model, dict) else None
        if isinstance(interval, int | float) and not isinstance(interval, bool) and interval > 0:
            message = (
                f"{place}.exportInterval is {interval}, which is milliseconds here, since a topology without "
                f'pathToFile makes this an OpenDC3 file; write "{interval} s" or "{interval} ms" to be clear, '
                'or {"pathToFile": topology} for seconds'
            )
            warnings.warn(message, InputWarning, stacklevel=callers_stack_level())
