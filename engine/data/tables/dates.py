"""Reads a column of text as dates, under each order of day and month that fits it."""

import re

import numpy as np
import pandas as pd

from engine.data.tables.grid import Cells, all_match, sample

ORDERS = ("day-first", "month-first")

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for length in (3, 4, len(name))
}
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
# With a short year, 1.2.10 is more likely a version and 10-20-30 a code.
_SPELLINGS = [
    re.compile(date + _TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<year>[12]\d{3})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_YEAR}",
        r"(?P<first>\d\d?)[-.](?P<second>\d\d?)[-.](?P<year>[12]\d{3})",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[- ]?{_MONTH},?[- ]?{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_ISO = r"^[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?$"
_CENTURY_TURNS_AT = 69  # As in POSIX: 68 is 2068, and 69 is 1969.


def looks_like_date(cell: str) -> bool:
    return _match(cell) is not None


def read(cells: Cells, order: str | None) -> dict[str | None, np.ndarray]:
    """The dates in `cells` by order, or under `None` if the order makes no difference.

    Empty if they are not all dates. Times with a zone are given in UTC.
    """
    some = sample(cells).to_pylist()
    if not some or not all(map(looks_like_date, some)):
        return {}
    encoded = cells.combine_chunks().dictionary_encode()
    spelled: dict[str | None, list[str]]
    if all_match(encoded.dictionary, _ISO):
        spelled = {None: encoded.dictionary.to_pylist()}
    else:
        matches = [_match(cell) for cell in encoded.dictionary.to_pylist()]
        if not all(matches):
            return {}
        # Nobody writes the month first with dots.
        is_dotted = all_match(encoded.dictionary, r"^\d\d?\.")
        orders = [order] if order else ORDERS[:1] if is_dotted else ORDERS
        spelled = {o: [_as_iso(match, o) for match in matches if match] for o in orders}
        if len(spelled) == 2 and spelled[ORDERS[0]] == spelled[ORDERS[1]]:
            spelled = {None: spelled[ORDERS[0]]}

    codes = encoded.indices.fill_null(-1).to_numpy()
    readings = {}
    for key, texts in spelled.items():
        moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        if not moments.hasnans:
            readings[key] = moments.tz_localize(None).take(codes, fill_value=pd.NaT).to_numpy()
    return readings


def _match(cell: str) -> re.Match[str] | None:
    return next(filter(None, (spelling.fullmatch(cell) for spelling in _SPELLINGS)), None)


def _as_iso(match: re.Match[str], order: str) -> str:
    parts = match.groupdict()
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if order == "day-first" else -1]
    else:
        day, month = parts["day"], _MONTHS.get(parts["month"].lower(), parts["month"])
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_TURNS_AT else 1900
    date = f"{year:04}-{int(month):02}-{int(day):02}"
    if parts["hour"] is None:
        return date
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    return f"{date}T{hour:02}{parts['rest']}{(parts['zone'] or '').upper().replace('UTC', 'Z')}"
