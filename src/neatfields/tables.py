"""Arrays of records as a checkpoint holds them: named columns of little-endian numbers."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import require

Table: TypeAlias = dict[str, bytes]
Tables: TypeAlias = dict[str, Table]


def column_of(values: NDArray[Any]) -> bytes:
    return values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()


def values_of(column: bytes, dtype: Any, label: str) -> NDArray[Any]:
    dtype = np.dtype(dtype)
    require(len(column) % dtype.itemsize == 0, f"the column {label} is cut off")
    stored = np.uint8 if dtype.kind == "b" else dtype.newbyteorder("<")
    values = np.frombuffer(column, stored).astype(dtype)
    require(np.isfinite(values), f"the column {label} has a number that is not finite")
    return values


def table_of(records: NDArray[Any], names: Sequence[str] = ()) -> Table:
    return {name: column_of(records[name]) for name in names or records.dtype.names or ()}


def records_of(
    tables: Tables, key: str, dtype: np.dtype[Any], names: Sequence[str] = ()
) -> NDArray[Any]:
    """The records of one of the tables. Fields that are not among `names` are zero."""
    table, names = tables.get(key, {}), names or dtype.names or ()
    require(set(table) == set(names), f"the table {key} lacks the columns {', '.join(names)}")
    columns = [values_of(table[name], dtype[name], f"{key}.{name}") for name in names]
    require(len(set(map(len, columns))) == 1, f"the columns of {key} differ in length")
    records = np.zeros(len(columns[0]), dtype)
    for name, column in zip(names, columns, strict=True):
        records[name] = column
    return records
