"""Opens gzip and zip files, without ever unpacking more than the limit."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from engine.core.errors import InputError
from engine.core.limits import check_limit, limit

_BEST_DEFLATE_RATIO = 1032
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError)


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def gunzipped(content: bytes, name: str) -> bytes:
    """What is inside `content` if that is gzip, or else `content` itself."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    with _unpacking(name):
        if len(content) * _BEST_DEFLATE_RATIO > limit("unpacked_bytes"):
            # The size that gzip declares can be wrong, so count first and keep nothing.
            with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
                while stream.read(2**20):
                    check_limit("unpacked_bytes", stream.tell(), f"'{name}'")
        return gzip.decompress(content)


class Archive:
    """The files in a zip, less folders and what macOS and Windows add."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        with _unpacking(name):
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        everything = self._zip.infolist()
        check_limit("unpacked_bytes", sum(entry.file_size for entry in everything), f"'{name}'")
        self.entries = [entry for entry in everything if _is_users(entry)]

    @property
    def is_workbook(self) -> bool:
        return any(entry.filename.lower() == "xl/workbook.xml" for entry in self.entries)

    def read(self, entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & 1:
            raise InputError(f"'{self._name}' has a password. Save it again without one.")
        # Python's other decompressors cannot be stopped at a size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"'{self._name}' uses an unusual compression. Zip it again with the standard "
                "one (Deflate), or unpack it."
            )
        with _unpacking(self._name), self._zip.open(entry) as stream:
            return stream.read(entry.file_size + 1)


def base_name(entry: zipfile.ZipInfo) -> str:
    return _path(entry).name


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _is_users(entry: zipfile.ZipInfo) -> bool:
    name = base_name(entry).lower()
    is_folder = not name or entry.filename.endswith(("/", "\\"))
    is_added = name.startswith((".", "~$")) or name in _SYSTEM_FILES
    return not (is_folder or is_added or "__MACOSX" in _path(entry).parts)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, NotImplementedError) as error:
        raise InputError(
            f"'{name}' cannot be unpacked: it is cut off, damaged or not an archive ({error}). "
            "Download or save it again."
        ) from error
