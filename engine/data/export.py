"""Tables and file names on their way out, in which users' text stays text."""

import csv
import re
import unicodedata

import pandas as pd

# A spreadsheet runs text that starts like this. Leading apostrophes are included so that
# `read_table` can always take exactly one away.
FORMULA_START = r"'*\s*[=+\-@＝＋－＠]"

_FORMULA = re.compile(FORMULA_START)
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 120


def to_csv(frame: pd.DataFrame) -> bytes:
    """`frame` as a CSV file that is safe to open in a spreadsheet.

    Text that would run as a formula gets a leading apostrophe, which `read_table` removes.
    The index is written unless it is unnamed and merely counts the rows.
    """
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index(allow_duplicates=True)
    cells = pd.DataFrame({i: _guarded(column) for i, (_, column) in enumerate(frame.items())})
    header = [
        _guard(" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name))
        for name in frame.columns
    ]
    # Where the list separator is ";", a spreadsheet would split an unquoted cell at it.
    texts = [pd.Series(header, dtype="str"), *(c for _, c in cells.items() if c.dtype == "str")]
    splits = any(text.str.contains(r"[;\t]").any() for text in texts)
    quoting = csv.QUOTE_NONNUMERIC if splits else csv.QUOTE_MINIMAL
    text = cells.to_csv(index=False, header=header, lineterminator="\r\n", quoting=quoting)
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    return text.encode("utf-8-sig", errors="replace")


def safe_file_name(text: str) -> str:
    """A name like `text` that is one ordinary file on Windows, macOS and Linux."""
    name = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", text)).strip("._-")
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        suffix = re.search(r"(\.[A-Za-z0-9]{1,12})?$", name)
        ending = suffix[0] if suffix else ""
        name = name.encode()[: _LONGEST_NAME_BYTES - len(ending)].decode(errors="ignore")
        name = name.rstrip(".") + ending
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or "file"


def _guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _guarded(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True)
    if column.dtype.kind in "biufM":
        return column
    text = column.astype(object).astype("str")
    risky = text.str.match(FORMULA_START)
    return text.mask(risky, text[risky].map(_guard)) if risky.any() else text
