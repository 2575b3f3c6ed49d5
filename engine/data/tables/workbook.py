"""Turns a sheet of an Excel workbook into a grid of cells."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit, limit
from engine.data.packing import Archive, is_zip
from engine.data.read_options import Reading
from engine.data.tables.grid import Grid, check_grid_size

_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*\s)?r=["']([A-Za-z]+)(\d{1,12})[^<>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")


def sheet_names(content: bytes, name: str) -> tuple[str, ...]:
    with _opened(content, name) as book:
        return tuple(book.sheet_names)


def read(content: bytes, name: str, wanted: str | None) -> tuple[Grid, Reading]:
    """The cells of the sheet `wanted`, or else of the first that holds a sizeable table."""
    if is_zip(content):
        _check_extent(Archive(content, name), f"A sheet of '{name}'")
    with _opened(content, name) as book:
        names = tuple(book.sheet_names)
        if wanted is not None and wanted not in names:
            raise InputError(f"'{name}' has no sheet '{wanted}'. It has {listing(names, 20)}.")
        sheet = book.get_sheet_by_name(wanted) if wanted else _main_sheet(book)
        subject = f"'{name}'" if len(names) == 1 else f"the sheet '{sheet.name}' of '{name}'"
        check_grid_size(sheet.height, sheet.width, subject)
        columns = list(zip(*sheet.to_python(), strict=True))
    native = [i for i, column in enumerate(columns) if any(map(_is_fraction, column))]
    grid = Grid(
        subject,
        [pa.chunked_array([list(map(_text, column))], pa.large_string()) for column in columns],
        first_row=sheet.start[0] + 1 if sheet.start else 1,
        native=frozenset(native),
    )
    others = [other for other in names if other != sheet.name]
    notes = (f"Read the sheet '{sheet.name}', not {listing(others)}.",)
    return grid, Reading(
        format="workbook",
        sheet=sheet.name,
        sheets=names,
        notes=notes if others and wanted is None else (),
    )


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Any]:
    import python_calamine

    try:
        yield python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    except python_calamine.PasswordError as error:
        raise InputError(f"'{name}' has a password. Save it again without one.") from error
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make Rust panic, which is no Exception.
        raise InputError(
            f"'{name}' cannot be opened as a workbook ({error}). Save it again, as .xlsx or CSV."
        ) from error


def _main_sheet(book: Any) -> Any:
    """The first visible sheet, unless a later one is twice its size. One column is just notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    visible = [about for about in sheets if about.visible == SheetVisibleEnum.Visible]
    best, best_size = None, -1.0
    for about in visible or sheets:
        sheet = book.get_sheet_by_name(about.name)
        size = sheet.height * max(sheet.width - 1, 0.01)
        if size > 2 * best_size:
            best, best_size = sheet, size
    if best is None:
        raise ValueError("it has no sheet of cells")
    return best


def _check_extent(archive: Archive, subject: str) -> None:
    """Refuse what would exhaust memory on opening, where calamine cannot be stopped.

    It lays out every cell up to the farthest, and copies a shared text into each cell that uses it.
    """
    parts = {e.filename.lower(): e for e in archive.entries if e.filename.lower().endswith(".xml")}
    shared = parts.pop("xl/sharedstrings.xml", None)
    texts = re.split(rb"</(?:\w+:)?si>", archive.read(shared)) if shared else []
    lengths = [len(text) for text in texts]
    for entry in parts.values():
        xml = archive.read(entry)
        count, last_row, letters = 0, 0, set()
        for match in _FILLED_CELL.finditer(xml):
            count += 1
            letters.add(match[1])
            last_row = max(last_row, int(match[2]))
        check_grid_size(last_row, max(map(_column_number, letters), default=0), subject)
        if count * max(lengths, default=0) > limit("unpacked_bytes"):
            used = (int(match[1]) for match in _SHARED_TEXT.finditer(xml))
            check_limit(
                "unpacked_bytes", sum(lengths[i] for i in used if i < len(lengths)), subject
            )


def _column_number(letters: bytes) -> int:
    return sum((byte - 64) * 26**power for power, byte in enumerate(letters[:6].upper()[::-1]))


def _is_fraction(value: object) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _text(value: object) -> str:
    """A cell as the text that reads back as the same value."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e20 else repr(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value)
