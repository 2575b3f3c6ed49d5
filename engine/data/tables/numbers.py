"""Reads a column of text as numbers, under each decimal mark that fits it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.tables.grid import Cells, all_match, any_match, sample

MARKS = (".", ",")
# Loose: a cell that a person would call a number. Both Arrow and `re` run it.
LOOKS_NUMERIC = (
    r"^[-+−–(]?[$€£¥₹]? ?[-−]?[.,]?[0-9０-９][0-9０-９.,．'’ \xa0"
    "\u202f\u2009]*"
    r"(?:[eE][-+]?[0-9]+)?-?(?: ?[%$€£¥₹])?\)?$"
)

_EXPONENT = r"(?:[eE][-+]?\d+)?"
_WHOLE = r"^[-+]?\d+$"
_PADDED = r"^[-+]?0\d+$"
_INFINITE = r"(?i:inf(?:inity)?)"
_PLAIN = {
    ".": rf"^[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}$",
    ",": rf"^[-+]?\d+(?:,\d+)?{_EXPONENT}$",
}
# The second form of thousands is India's: 12,34,567.
_DIGITS = {
    ".": r"(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+",
    ",": r"(?:\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?|,\d+",
}
_EITHER_WAY = r"^[-+]?(?:\d+|[1-9]\d{0,2}[.,]\d{3})$"
_DRESSED = (
    r"^(?P<open>\(?)(?P<sign>[-+]?)(?P<before>\p{Sc}?) ?(?P<inner>-?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?{_EXPONENT}|{_INFINITE})(?P<minus>-?)"
    r"(?P<after> ?%| ?\p{Sc}| [\pL°][\pL/]{0,7}|)(?P<close>\)?)$"
)
_LONG_ID = 1e15  # From here on a spreadsheet or a chart would change the last digits.
_FEW_VALUES = 12


def read(cells: Cells) -> dict[str | None, np.ndarray]:
    """The numbers in `cells` by decimal mark, or under `None` if the mark makes no difference.

    Empty if they are not all numbers, or are IDs: whole, and zero-padded or very long.
    """
    some = sample(cells)
    if not len(some) or not all_match(some, rf"\p{{Nd}}|^[-+]?{_INFINITE}$"):
        return {}
    readings = _plain(cells, some) or (_dressed(some) and _dressed(cells))
    if not readings:
        return {}
    values = next(iter(readings.values()))
    if any_match(cells.filter(values == np.floor(values)), _PADDED):
        return {}
    if None in readings and all_match(cells, _WHOLE):
        if np.nanmax(np.abs(values)) >= _LONG_ID:
            return {}
        return {None: values if cells.null_count else values.astype(np.int64)}
    return readings


def unit_of(cells: Cells) -> str:
    """The currency, percent sign or unit that `read` took off these numbers, if any."""
    some = sample(cells)
    if all_match(some, rf"^[-+\d.,eE]*$|{_INFINITE}"):
        return ""
    parts = pc.extract_regex(_respelled(some), _DRESSED)
    return max((part["before"] + part["after"]).strip() for part in parts.to_pylist())


def _plain(cells: Cells, some: Cells) -> dict[str | None, np.ndarray]:
    """The quick way, for bare numbers whose sample leaves no doubt about the mark."""
    try:
        if all_match(some, _WHOLE):
            return {None: _floats(cells)} if all_match(cells, _WHOLE) else {}
        if all_match(some, _EITHER_WAY):
            return {}
        if all_match(some, _PLAIN["."]):
            mark = "." if any_match(some, r"\.") or any_match(cells, r"\.") else None
            return {mark: _floats(cells)}
        if all_match(some, _PLAIN[","]):
            return {",": _floats(_with_points(cells))}
    except pa.ArrowInvalid:
        pass
    return {}


def _dressed(cells: Cells) -> dict[str | None, np.ndarray]:
    """The slow way, for thousands marks, currencies, units and accountants' negatives."""
    encoded = cells.combine_chunks().dictionary_encode()
    distinct = encoded.dictionary
    matched = pc.extract_regex(_respelled(distinct), _DRESSED)
    # Respelling would turn 10² into 102.
    if matched.null_count or any_match(distinct, r"\p{No}"):
        return {}
    parts = {field.name: matched.field(field.name) for field in matched.type}
    has = {
        name: pc.not_equal(part, "").to_numpy(zero_copy_only=False) for name, part in parts.items()
    }
    units = {u.strip() for key in ("before", "after") for u in parts[key].unique().to_pylist()}
    units.discard("")
    if len(units) > 1 or (has["open"] != has["close"]).any():
        return {}
    # A few whole values such as "10 mg", "(1)" or "2-" are the names of groups.
    is_measured = len(distinct) > _FEW_VALUES or any_match(distinct, r"\d[.,]\d")
    is_worded = any_match(parts["after"], r"\pL")
    if (is_worded or has["open"].any() or has["minus"].any()) and not is_measured:
        return {}
    signed = pc.equal(parts["sign"], "-").to_numpy(zero_copy_only=False)
    factor = np.where(signed | has["open"] | has["inner"] | has["minus"], -1.0, 1.0)
    percent = pc.ends_with(parts["after"], "%").to_numpy(zero_copy_only=False)

    readings: dict[str | None, np.ndarray] = {}
    for mark in MARKS:
        if all_match(parts["digits"], f"^(?:(?:{_DIGITS[mark]}){_EXPONENT}|{_INFINITE})$"):
            bare = pc.replace_substring_regex(parts["digits"], rf"[^\w+{mark}-]", "")
            values = _floats(pc.replace_substring(bare, ",", ".")) * factor
            # Dividing leaves 1.1% a last digit away from 0.011.
            values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]
            if not cells.null_count and all_match(bare, _WHOLE) and not percent.any():
                values = values.astype(np.int64) if np.abs(values).max() < _LONG_ID else values
            readings[mark] = pa.array(values).take(encoded.indices).to_numpy(zero_copy_only=False)
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {None: readings["."]}
    return readings


def _respelled(cells: Cells) -> Cells:
    """Full-width digits, narrow spaces and typographic signs as their ASCII counterparts."""
    cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")
    return pc.replace_substring(cells, "’", "'")


def _with_points(cells: Cells) -> Cells:
    """Commas as points, and points as commas, which no number has. Quicker than replacing."""
    swap, chunks = bytes.maketrans(b",.", b".,"), []
    for chunk in cells.chunks:
        nulls, offsets, text = chunk.buffers()
        buffers = [nulls, offsets, pa.py_buffer(text.to_pybytes().translate(swap))]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
    return pa.chunked_array(chunks)


def _floats(cells: Cells) -> np.ndarray:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
