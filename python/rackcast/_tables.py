"""Frames and Arrow tables as the bytes of Parquet files, so that the readers of files check them."""

import io
from collections.abc import Iterable
from typing import Any

from rackcast._errors import Error
from rackcast._plain import is_instance

ROWS_PER_GROUP = 1 << 19
# pyarrow follows nested values and types by recursion without a bound.
DEEPEST_CELL = 20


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


def table_of_frame(frame: Any, name: str) -> Any:
    import pyarrow

    # As in a file that `to_parquet` writes, a named index is a column.
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    columns = [*frame.items(), *((level, frame.index.get_level_values(level)) for level in levels)]
    arrays = []
    for label, cells in columns:
        if cells.dtype == object and nests_too_deep(cells):
            raise Error(f"{name}: the column {label!a} is nested more than {DEEPEST_CELL} levels deep")
        try:
            arrays.append(pyarrow.array(cells, from_pandas=True))
        except (pyarrow.ArrowException, OverflowError, TypeError, ValueError) as error:
            raise Error(f"{name}: the column {label!a} has no type that a Parquet file could hold: {error}") from None
    return pyarrow.table(arrays, names=[str(label) for label, _ in columns])


def check_types(schema: Any, name: str) -> None:
    types = list(schema.types)
    for _ in range(DEEPEST_CELL):
        types = [outer.field(index).type for outer in types for index in range(outer.num_fields)]
    if types:
        raise Error(f"{name}: a column is nested more than {DEEPEST_CELL} levels deep")


def parquet_bytes(given: Any, name: str) -> bytes:
    import pyarrow
    import pyarrow.parquet

    file = io.BytesIO()
    try:
        table = table_of_frame(given, name) if is_instance(given, "pandas", "DataFrame") else given
        check_types(table.schema, name)
        table.validate(full=True)
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        with pyarrow.parquet.ParquetWriter(file, table.schema, **options) as writer:
            # Groups are read side by side, and Ctrl-C is heard between them.
            for first in range(0, table.num_rows, ROWS_PER_GROUP):
                writer.write(table.slice(first, ROWS_PER_GROUP))
    except (pyarrow.ArrowException, UnicodeError, OSError) as error:
        raise Error(f"{name}: no Parquet file could hold this table: {error}") from None
    return file.getvalue()
