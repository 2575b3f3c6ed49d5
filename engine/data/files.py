"""A user's file, held in memory with how to read it."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import pandas as pd

from engine.core.errors import InputError
from engine.core.limits import check_limit, limit
from engine.core.stored import stored
from engine.data.decoding import decode
from engine.data.packing import Archive, base_name, gunzipped
from engine.data.read_options import Reading, ReadOptions
from engine.data.tables import reader

_OTHER_KINDS = (".graphml", ".safetensors")


@stored("data.DataFile")
@dataclass(frozen=True)
class DataFile:
    """A file's base name and bytes. Its table is read on first use, and then kept."""

    name: str
    content: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, source: "Source", **read_options: Any) -> "DataFile":
        """Take in a path or a binary file object. `read_options` are `ReadOptions`."""
        options = ReadOptions.of(read_options)
        if isinstance(source, DataFile):
            return cls(source.name, source.content, options) if read_options else source
        if isinstance(source, str | os.PathLike):
            return cls(Path(source).name, _read_path(Path(source)), options)
        if not hasattr(source, "read"):
            raise InputError(
                f"A file is given as a path or an open file, not as a {type(source).__name__}."
            )
        name = Path(str(getattr(source, "name", "data"))).name
        return cls(name, _read_stream(source, name), options)

    @classmethod
    def from_table(cls, name: str, frame: pd.DataFrame) -> "DataFile":
        """`frame` as the CSV file that a user might upload."""
        return cls(name, frame.to_csv(index=False, lineterminator="\n").encode())

    @property
    def is_table(self) -> bool:
        """Whether this is meant as one table, rather than a model, a graph or a set of files."""
        name = self.name.lower()
        if name.endswith(".zip"):
            return reader.holds_one_table(self.content, self.name)
        return not name.removesuffix(".gz").endswith(_OTHER_KINDS)

    @property
    def text(self) -> str:
        """The content as text with "\\n" line ends, unpacked if it is gzip."""
        return decode(gunzipped(self.content, self.name), self.name, self.options.encoding)[0]

    @property
    def table(self) -> pd.DataFrame:
        """The table, with typed columns. Raises `InputError` if it cannot be read."""
        # Copy-on-write makes this free, and keeps a caller's edits out of the kept table.
        return self._read()[0].copy(deep=False)

    @property
    def reading(self) -> Reading:
        """How `table` was read."""
        return self._read()[1]

    @property
    def sheets(self) -> tuple[str, ...]:
        """The names of a workbook's sheets, even where none can be read as a table."""
        return reader.sheet_names(self.content, self.name)

    def members(self) -> list["DataFile"]:
        """The files in this zip, from all its folders, each with this file's options."""
        archive = Archive(self.content, self.name)
        return [DataFile(base_name(e), archive.read(e), self.options) for e in archive.entries]

    def _read(self) -> tuple[pd.DataFrame, Reading]:
        # Not a cached_property: in Python 3.11 its lock makes all visitors wait for one file.
        if "_outcome" not in self.__dict__:
            try:
                self.__dict__["_outcome"] = reader.read(self.content, self.name, self.options)
            except InputError as error:
                self.__dict__["_outcome"] = str(error)
                raise
        outcome = self.__dict__["_outcome"]
        if isinstance(outcome, str):
            raise InputError(outcome)
        return outcome


Source = str | os.PathLike[str] | IO[bytes] | DataFile


def read_table(source: Source, **read_options: Any) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet table, plain, gzipped or zipped.

    `source` is a path or a binary file object. How the file is written is detected; the keywords
    `encoding`, `delimiter`, `decimal`, `header`, `sheet`, `date_order` and `text_columns`
    overrule that. `DataFile.of(source).reading` tells what was found.

    >>> read_table(io.BytesIO(b"id;dose\\n007;1,5\\n")).to_dict("records")
    [{'id': '007', 'dose': 1.5}]
    """
    return DataFile.of(source, **read_options).table


def _read_path(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"'{path}' is a folder. Give the files in it.")
        check_limit("bytes", path.stat().st_size, f"'{path.name}'")
        with path.open("rb") as stream:
            return _read_stream(stream, path.name)
    except FileNotFoundError:
        raise InputError(f"There is no file '{path}'.") from None
    except OSError as error:
        raise InputError(f"'{path}' cannot be opened: {error.strerror}.") from error


def _read_stream(stream: IO[bytes], name: str) -> bytes:
    if isinstance(stream, io.TextIOBase):
        raise InputError(f"'{name}' was opened as text. Open it in binary mode, with 'rb'.")
    if isinstance(stream, io.BytesIO):
        content = stream.getvalue()  # The whole of an upload, even if it was read before.
    else:
        parts, room = [], limit("bytes") + 1
        while room > 0 and (part := stream.read(min(room, 2**24))):
            parts.append(part)
            room -= len(part)
        content = b"".join(parts)
    check_limit("bytes", len(content), f"'{name}'")
    return content
