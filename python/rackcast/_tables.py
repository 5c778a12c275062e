"""Frames and Arrow tables as the bytes of Parquet files, so that the readers of files check them."""

import contextlib
import io
from collections.abc import Iterable
from typing import Any

from rackcast._errors import Error
from rackcast._plain import is_instance

ROWS_PER_GROUP = 1 << 19
# pyarrow follows nested values and types by recursion without a bound.
DEEPEST_CELL = 20
TOO_DEEP = f"it is nested more than {DEEPEST_CELL} levels deep"

# Why no file could hold a column, by the names of its table and of itself.
ColumnFaults = dict[tuple[str, str], str]


def is_table(value: object) -> bool:
    return is_instance(value, "pandas", "DataFrame") or is_instance(value, "pyarrow", "Table", "RecordBatch")


def nests_too_deep(cells: Iterable[object]) -> bool:
    import numpy

    for _ in range(DEEPEST_CELL):
        inner: list[object] = []
        holders = {id(cell): cell for cell in cells if not isinstance(cell, str | int | float | None)}
        for holder in holders.values():
            if isinstance(holder, dict):
                inner += holder.values()
            elif isinstance(holder, numpy.ndarray):
                inner += holder.flat if holder.dtype == object else ()
            elif isinstance(holder, list | tuple | set | type({}.values())):
                inner += holder
        if not inner:
            return False
        cells = inner
    return True


def array_of(cells: Any) -> Any:
    import pyarrow

    if cells.dtype == object and nests_too_deep(cells):
        raise ValueError(TOO_DEEP)
    return pyarrow.array(cells, from_pandas=True)


def frame_columns(frame: Any) -> list[tuple[str, Any]]:
    # As in a file that `to_parquet` writes, a named index is a column.
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    columns = [*frame.items(), *((level, frame.index.get_level_values(level)) for level in levels)]
    return [(str(label), cells) for label, cells in columns]


def file_of(table: Any) -> bytes:
    import pyarrow.parquet

    types = list(table.schema.types)
    for _ in range(DEEPEST_CELL):
        types = [outer.field(index).type for outer in types for index in range(outer.num_fields)]
    if types:
        raise ValueError(TOO_DEEP)
    table.validate(full=True)
    file = io.BytesIO()
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with pyarrow.parquet.ParquetWriter(file, table.schema, **options) as writer:
        # Groups are read side by side, and Ctrl-C is heard between them.
        for first in range(0, table.num_rows, ROWS_PER_GROUP):
            writer.write(table.slice(first, ROWS_PER_GROUP))
    return file.getvalue()


def parquet_bytes(given: Any, name: str, faults: ColumnFaults) -> bytes:
    """A column that no file could hold becomes one of structs, which a reader refuses if it uses the column."""
    import pyarrow

    failures = (pyarrow.ArrowException, OverflowError, TypeError, ValueError, OSError)
    is_frame = is_instance(given, "pandas", "DataFrame")
    columns = frame_columns(given) if is_frame else list(zip(given.schema.names, given.columns, strict=True))

    def writable(label: str, cells: Any) -> Any:
        try:
            array = array_of(cells) if is_frame else cells
            file_of(pyarrow.table([array], names=["column"]))
            return array
        except failures as error:
            faults[name, label] = str(error).partition("\n")[0]
            return pyarrow.repeat({"unwritable": True}, len(cells))

    labels = [label for label, _ in columns]
    with contextlib.suppress(*failures):
        return file_of(pyarrow.table([array_of(cells) for _, cells in columns], names=labels) if is_frame else given)
    try:
        return file_of(pyarrow.table([writable(label, cells) for label, cells in columns], names=labels))
    except failures as error:
        raise Error(f"{name}: no Parquet file could hold this table: {error}") from None


def with_causes(refusal: str, faults: ColumnFaults) -> str:
    """The reader has seen only the stand-in for such a column."""
    lines = refusal.split("\n")
    for index, line in enumerate(lines):
        for (name, label), cause in faults.items():
            if line.startswith((f"{name}: the column {label} holds ", f"{name}: the column {label} is nested")):
                lines[index] = f"{name}: the column {label} has no type that a Parquet file could hold: {cause}"
    return "\n".join(lines)
