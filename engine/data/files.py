"""A user's file, held in memory with how to read it."""

import gzip
import io
import os
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet
import pandas as pd

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.core.stored import stored
from engine.data.read_options import Reading, ReadOptions


@stored("data.DataFile")
@dataclass(frozen=True)
class DataFile:
    """A file's base name and bytes."""

    name: str
    content: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, source: "Source", **read_options: Any) -> "DataFile":
        options = ReadOptions.of(read_options)
        if isinstance(source, DataFile):
            return cls(source.name, source.content, options) if read_options else source
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            if not path.is_file():
                raise InputError(f"There is no file '{path}'.")
            check_limit("bytes", path.stat().st_size, f"'{path.name}'")
            return cls(path.name, path.read_bytes(), options)
        return cls(Path(str(getattr(source, "name", "data"))).name, source.read(), options)

    @classmethod
    def from_table(cls, name: str, frame: pd.DataFrame) -> "DataFile":
        return cls(name, frame.to_csv(index=False).encode())

    @property
    def is_table(self) -> bool:
        return not self.name.lower().endswith((".zip", ".graphml", ".safetensors"))

    @cached_property
    def text(self) -> str:
        content = gzip.decompress(self.content) if self.content[:2] == b"\x1f\x8b" else self.content
        return content.decode(chardet.detect(content)["encoding"] or "utf-8")

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self.text), float_precision="round_trip")

    @property
    def reading(self) -> Reading:
        return Reading(format="text")

    def members(self) -> list["DataFile"]:
        with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            return [DataFile(PurePosixPath(n).name, archive.read(n)) for n in names]


Source = str | os.PathLike[str] | IO[bytes] | DataFile


def read_table(source: Source, **read_options: Any) -> pd.DataFrame:
    """Read a table from a path or a binary file object."""
    return DataFile.of(source, **read_options).table.copy()
