"""How to read a table file, where the user overrules detection, and how it was in fact read."""

from dataclasses import dataclass
from typing import Literal

from engine.core.settings import Settings, setting
from engine.core.stored import stored

Decimal = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]


@stored("data.ReadOptions")
@dataclass(frozen=True, kw_only=True)
class ReadOptions(Settings):
    """Corrections to how a table is read. `None` means "detect it"."""

    encoding: str | None = setting(None, "Encoding", "Such as utf-8, cp1252 or gb18030.")
    delimiter: str | None = setting(
        None, "Delimiter", "The character between columns, or 'tab' or 'space'."
    )
    decimal: Decimal | None = setting(None, "Decimal mark", "'.' as in 1.5, or ',' as in 1,5.")
    header: int | None = setting(
        None, "Header row", "The row with the column names, from 1; 0 if there is none.", low=0
    )
    sheet: str | None = setting(None, "Sheet", "The name of the workbook's sheet to read.")
    date_order: DateOrder | None = setting(
        None, "Date order", "Whether 01/02/2024 is 1 February (day-first) or January 2."
    )
    text_columns: tuple[str, ...] | None = setting(
        None, "Keep as text", "Columns to leave exactly as they are written."
    )


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a table was read. What does not apply to the file is `None`."""

    format: str  # "text", "workbook" or "Parquet"
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    date_order: str | None = None
    notes: tuple[str, ...] = ()  # Plain text.
