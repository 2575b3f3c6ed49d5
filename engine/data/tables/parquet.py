"""Reads a Parquet file's columns as the types that a CSV file's would have."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.data.tables.grid import Body, Cells, Column, check_size, distinct_names, tidied, without

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_EXACT_IN_A_FLOAT = 2**53


def read(content: bytes, name: str) -> Body:
    """The file's columns, less those that hold lists or records."""
    subject = f"'{name}'"
    try:
        table, nested = _load(content, subject)
        kept = [
            (title, cells)
            for title, cells in zip(table.column_names, table.columns, strict=True)
            if not (_UNNAMED_INDEX.fullmatch(title) and pa.types.is_integer(cells.type))
        ]
        names = distinct_names(_UNNAMED_INDEX.sub("", title).strip() for title, _ in kept)
        columns = [_column(title, cells) for title, (_, cells) in zip(names, kept, strict=True)]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{subject} cannot be read as Parquet ({error}). Download or save it again."
        ) from error
    if not columns or not len(table):
        raise InputError(f"{subject} is empty.")
    notes = [f"Left out '{title}', which holds lists or records." for title in nested]
    return Body(subject, columns, np.arange(1, len(table) + 1), notes=notes)


def _load(content: bytes, subject: str) -> tuple[pa.Table, list[str]]:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    about, fields = file.metadata, list(file.schema_arrow)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_size(sum(group.num_rows for group in groups), len(fields), subject)
    check_limit("unpacked_bytes", sum(group.total_byte_size for group in groups), subject)
    flat = [field.name for field in fields if not pa.types.is_nested(field.type)]
    # A long text that is stored once and used in every row is measured before it is copied.
    file = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=flat)
    table = file.read(list(dict.fromkeys(flat)), use_threads=False)
    table.validate(full=True)
    chunks = [chunk for cells in table.columns for chunk in cells.chunks]
    check_limit("unpacked_bytes", sum(map(_unpacked_size, chunks)), subject)
    return table, [field.name for field in fields if field.name not in flat]


def _unpacked_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or pa.types.is_primitive(chunk.type.value_type):
        return chunk.nbytes
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _column(name: str, cells: Cells) -> Column:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if pa.types.is_boolean(kind):
        return Column(name, cells, cells)
    if pa.types.is_integer(kind) and (cells.null_count or kind == pa.uint64()):
        largest = max(abs(end or 0) for end in pc.min_max(cells).as_py().values())
        wanted = pa.int64() if largest < _EXACT_IN_A_FLOAT else pa.large_string()
    elif pa.types.is_integer(kind) or pa.types.is_duration(kind):
        wanted = pa.int64()
    elif pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        wanted = pa.float64()
    elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        wanted = pa.timestamp("us")
    else:
        wanted = pa.large_string()
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.large_string())  # The direct cast can be off in the last digit.
    typed = cells.cast(wanted, safe=wanted == pa.large_string())
    return Column(
        name, without(tidied(typed), [""]) if wanted == pa.large_string() else typed, cells
    )
