"""An experiment's dict as plain JSON, with a name in place of each thing that JSON cannot hold."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

from rackcast._calls import Call
from rackcast._errors import Error, kind_of
from rackcast._plain import Place, PlainCopier, is_instance, is_sequence, plain_text
from rackcast._tables import ColumnFaults, is_table, parquet_bytes

TOPOLOGY_KEYS = {"topologies", "topology"}
WORKLOAD_KEYS = {"workloads", "workload"}
POLICY_KEYS = {"allocationPolicies", "allocationPolicy"}
TRACE_KEYS = {
    "pathToFile",
    "source",
    "carbonTracePath",
    "carbonTracePaths",
    "carbon",
    "tracePath",
    "priceTracePath",
    "powerBudgetTracePath",
    "forecastTracePath",
}


def is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and all(map(is_table, value))


def takes_one_trace(place: Place) -> bool:
    return place.key in TRACE_KEYS and place.outer_key not in TOPOLOGY_KEYS and place.path != "carbonTracePaths"


def name_of_function(function: object) -> str:
    while isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        function = function.func
    return str(getattr(function, "__name__", "")) or type(function).__name__


def plain_name(function: object, place: Place) -> str:
    return plain_text(name_of_function(function), f"{place} has a name that")


class Inputs(PlainCopier):
    """All that `run` hands to the library, but its options."""

    def __init__(self, experiment: Mapping[str, Any] | None, sweep: Mapping[str, Any] | None) -> None:
        self.topologies: dict[str, Any] = {}
        self.traces: dict[str, list[bytes]] = {}
        self.column_faults: ColumnFaults = {}
        self.policies: dict[str, Callable[..., Any]] = {}
        self.orders: dict[str, Callable[..., Any]] = {}
        self.workload_functions: dict[str, Callable[..., Any]] = {}
        self._tables_of_seeds: list[list[bytes]] = []  # The library borrows them.
        # By the ids of objects, which it keeps alive. What is given twice is one input, as a path would be.
        self._names: dict[tuple[object, ...], tuple[str, object]] = {}
        if not isinstance(sweep, Mapping | None):
            raise Error(f"sweep is {kind_of(sweep)}; it must be a dict")
        self.content = self.copy_whole(experiment, Place("<experiment>: "))
        self.sweep = self.copy_whole(sweep, Place("<sweep>: ").member("sweep"))

    def copy(self, value: Any, place: Place) -> Any:
        if place.key == "policy" and place.outer_key in POLICY_KEYS and value is not None:
            return self._policy(value, place)
        if place.key == "order" and place.outer_key in POLICY_KEYS and callable(value):
            return self._order(value, place)
        if place.key in TRACE_KEYS and place.outer_key in WORKLOAD_KEYS and callable(value):
            return self._workload_function(value, place)
        if place.path == "workloads" and callable(value):
            raise Error(f"{place} is one function; it must be a list of workloads: [function]")
        if place.key in WORKLOAD_KEYS and callable(value):
            return {"type": "ComputeWorkload", "pathToFile": self._workload_function(value, place)}
        if place.key == "params" and place.outer_key in POLICY_KEYS and not is_sequence(value):
            # Its keys are the user's own, and mean nothing here.
            return PlainCopier().copy(value, place)
        if place.key == "pathToFile" and place.outer_key in TOPOLOGY_KEYS and isinstance(value, Mapping):
            return self._topology(value, place)
        if place.key in TRACE_KEYS and place.outer_key in WORKLOAD_KEYS and is_pair(value):
            return self._trace(value, place)
        if place.path == "workloads" and is_pair(value):
            raise Error(f"{place} is one pair of tables; it must be a list of workloads: [(tasks, fragments)]")
        if place.key in WORKLOAD_KEYS and is_pair(value):
            return {"type": "ComputeWorkload", "pathToFile": self._trace(value, place)}
        if is_table(value):
            if place.key not in TRACE_KEYS or place.outer_key in TOPOLOGY_KEYS:
                raise Error(f"{place} is a table, which may stand only in place of the path of a trace")
            return self._trace([value], place)
        if is_instance(value, "pandas", "Series") and takes_one_trace(place):
            raise Error(f"{place} is a Series; a trace is a frame with the columns of its file, as from to_frame()")
        if callable(value):
            raise Error(
                f"{place} is a function, which may stand only for a workload, or a batch policy's order or policy"
            )
        return super().copy(value, place)

    def copy_member(self, value: Any, key: str, owner: Place) -> Any:
        if owner.path != "sweep":
            return super().copy_member(value, key, owner)
        # The values of a swept path stand where it leads.
        *_, outer_key, last_key = ["", *re.sub(r"\[.*?\]", "", key).split(".")]
        path = f'sweep["{key}"]'
        if is_sequence(value):
            return super().copy(value, Place(owner.origin, path, outer_key, last_key))
        return super().copy(value, Place(owner.origin, path))

    def tables_for_seed(self, call: Call, name: str, seed: int) -> list[bytes] | None:
        """For the working thread. The caller's thread runs the workload's function. None if the caller has given up."""

        def draw() -> None:
            tables = self.workload_functions[name](seed)
            if not is_pair(tables):
                raise Error(f"{name} returned {kind_of(tables)} for the seed {seed}; it must return (tasks, fragments)")
            self._tables_of_seeds.append(self._files_of(tables, f"{name}(seed={seed})"))

        return self._tables_of_seeds[-1] if call.on_calling_thread(draw) else None

    def _name(self, things: Any, wanted: str, role: str = "") -> str:
        identity = (role, *map(id, things))
        if identity not in self._names:
            name, number = wanted, 1
            while any(name == taken for taken, _ in self._names.values()):
                number += 1
                name = f"{wanted} #{number}"
            self._names[identity] = name, list(things)
        return self._names[identity][0]

    def _topology(self, topology: Mapping[str, Any], place: Place) -> str:
        name = self._name([topology], f"<{place.path.removesuffix('.pathToFile')}>")
        if name not in self.topologies:
            self.topologies[name] = super().copy(topology, Place(f"{name}: "))
        return name

    def _trace(self, tables: Any, place: Place) -> str:
        name = self._name(tables, f"<{place.path.removesuffix('.pathToFile')}>")
        if name not in self.traces:
            self.traces[name] = self._files_of(tables, name)
        return name

    def _files_of(self, tables: Any, name: str) -> list[bytes]:
        parts = ["/tasks", "/fragments"] if len(tables) == 2 else [""]
        return [
            parquet_bytes(table, name + part, self.column_faults) for table, part in zip(tables, parts, strict=True)
        ]

    def _workload_function(self, function: Callable[..., Any], place: Place) -> str:
        name = self._name([function], f"<{plain_name(function, place).strip('<>')}>", "workload")
        self.workload_functions[name] = function
        return name

    def _order(self, function: Callable[..., Any], place: Place) -> str:
        # The brackets keep a function apart from a built-in order of the same name.
        name = self._name([function], f"{plain_name(function, place)}()", "order")
        self.orders[name] = function
        return name

    def _policy(self, function: object, place: Place) -> str:
        if not callable(function):
            raise Error(f"{place} is {kind_of(function)}; it must be a generator function")
        name = self._name([function], plain_name(function, place))
        self.policies[name] = function
        return name
