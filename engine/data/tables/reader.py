"""Tells what kind of file some bytes are, and takes them through the steps to a table."""

import codecs
import zipfile
from dataclasses import replace

import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.decoding import decode, doubts
from engine.data.packing import Archive, base_name, gunzipped, is_zip
from engine.data.read_options import Reading, ReadOptions
from engine.data.tables import delimited, parquet, workbook
from engine.data.tables.body import find_body
from engine.data.tables.columns import type_columns

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FOREIGN = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"7z\xbc\xaf": "packed with 7-Zip",
    b"Rar!\x1a": "packed with RAR",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
}


def read(content: bytes, name: str, options: ReadOptions) -> tuple[pd.DataFrame, Reading]:
    """The table in a file, and how it was read."""
    check_limit("bytes", len(content), f"'{name}'")
    content, name = _unpacked(content, name)
    if content.startswith(b"PAR1") and b"\x00" in content[:4096]:
        body, reading = parquet.read(content, name), Reading(format="Parquet")
    else:
        if _is_workbook(content):
            grid, reading = workbook.read(content, name, options.sheet)
        else:
            _refuse_foreign(content, name)
            text, encoding = decode(content, name, options.encoding)
            grid, delimiter = delimited.read(text, name, options.delimiter)
            notes = () if options.encoding else doubts(text, encoding)
            reading = Reading(format="text", encoding=encoding, delimiter=delimiter, notes=notes)
            del text
        # Our own downloads start with this mark; in other files an apostrophe is the user's.
        body = find_body(grid, options.header, guarded=content.startswith(codecs.BOM_UTF8))
    reading = replace(reading, header=body.header, notes=(*reading.notes, *body.notes))
    return type_columns(body, options, reading)


def holds_one_table(content: bytes, name: str) -> bool:
    """Whether a zip holds exactly one file that is named like a table."""
    try:
        return len(_tables(Archive(content, name), TABLE_SUFFIXES)) == 1
    except InputError:
        return False


def sheet_names(content: bytes, name: str) -> tuple[str, ...]:
    """The sheets of a workbook; none for any other file, or a damaged one."""
    try:
        content, name = _unpacked(content, name)
        return workbook.sheet_names(content, name) if _is_workbook(content) else ()
    except InputError:
        return ()


def _is_workbook(unpacked: bytes) -> bool:
    return is_zip(unpacked) or unpacked.startswith(_OLD_EXCEL)


def _unpacked(content: bytes, name: str) -> tuple[bytes, str]:
    """The table's own bytes and name. If those are still a zip, they are a workbook."""
    content = gunzipped(content, name)
    if not is_zip(content) or (archive := Archive(content, name)).is_workbook:
        return content, name
    if name.lower().endswith((".ods", ".xlsb", ".numbers", ".docx")):
        raise InputError(f"'{name}' is in a format that is not read. Save it as .xlsx or CSV.")
    found = _tables(archive, TABLE_SUFFIXES) or _tables(archive, (".txt", ".dat", ".data"))
    if len(found) != 1:
        names = listing(base_name(entry) for entry in found)
        holds = f"several tables ({names})" if found else "no table"
        raise InputError(f"'{name}' holds {holds}. Give one CSV, Excel or Parquet file.")
    inner = base_name(found[0])
    return gunzipped(archive.read(found[0]), inner), inner


def _tables(archive: Archive, suffixes: tuple[str, ...]) -> list[zipfile.ZipInfo]:
    names = [base_name(entry).lower().removesuffix(".gz") for entry in archive.entries]
    return [
        entry
        for entry, name in zip(archive.entries, names, strict=True)
        if name.endswith(suffixes) and not name.startswith(("readme", "license", "licence"))
    ]


def _refuse_foreign(content: bytes, name: str) -> None:
    start = content[:200].removeprefix(codecs.BOM_UTF8).lstrip()
    kind = next((kind for mark, kind in _FOREIGN.items() if start.startswith(mark)), None)
    if b"".join(start.split()).startswith((b'{"', b'[{"', b"[[")):
        kind = "JSON"
    if content[8:10] == b'{"' and content[5:8] == bytes(3):
        kind = "a model file"
    if kind:
        raise InputError(f"'{name}' is {kind}. A table is a CSV, Excel or Parquet file.")
