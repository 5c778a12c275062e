"""Comparing the runs of a finished study."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rackcast import _core
from rackcast._calls import Call
from rackcast._options import option_values
from rackcast._plain import plain_json

if TYPE_CHECKING:
    import pandas


def baseline_texts(baseline: Mapping[str, Any]) -> list[str]:
    values = {key: plain_json(value, f"baseline[{key!a}]") for key, value in baseline.items()}
    return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in values.items()]


def flat_row(row: dict[str, Any], has_changes: bool) -> dict[str, Any]:
    """The cells of one row, under the names that `compare --csv` gives its columns."""
    parts = ["mean", "low", "high"] if row["runs"] > 1 else ["mean"]
    if has_changes:
        parts += ["change_pct", "change_low", "change_high"][: len(parts)]
    cells = {"scenario": row["scenario"], "runs": row["runs"], **row["settings"]}
    for name, figure in row["figures"].items():
        for part in parts:
            cells[name if part == "mean" else f"{name}_{part}"] = float("nan") if figure[part] is None else figure[part]
    return cells


def compare_runs(folder: Path, options: dict[str, Any]) -> "pandas.DataFrame":
    import pandas

    if isinstance(options.get("baseline"), Mapping):
        options = {**options, "baseline": baseline_texts(options["baseline"])}
    values = option_values("compare", _core.compare_options(), folder, options)
    call = Call()
    answer = json.loads(call.complete(lambda: _core.compare(call.channel, values)))
    frame = pandas.DataFrame([flat_row(row, answer["baseline"] is not None) for row in answer["rows"]])
    frame.attrs["spread"] = answer["spread"]
    return frame
