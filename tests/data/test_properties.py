import contextlib
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from engine import InputError, read_table
from engine.data.export import safe_file_name, to_csv

# It starts with a letter that no number, date, gap or truth value starts with.
WORDS = st.text("ab Zé北,;|\t\n\"'=-@0.", max_size=8).map(lambda text: f"w{text}".strip())
FORMULAS = st.builds(str.__add__, st.sampled_from(["", "=", "-", "+", "@", "'=", "''-"]), WORDS)
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def tables(draw, words=WORDS):
    rows = draw(st.integers(2, 8))
    kinds = [FLOATS, st.integers(-(10**14), 10**14), st.booleans(), words]
    columns = [st.integers(0, 99), *draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=4))]
    return pd.DataFrame(
        {
            f"v{i}": draw(st.lists(kind, min_size=rows, max_size=rows))
            for i, kind in enumerate(columns)
        }
    )


@settings(max_examples=100)
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Results\n", "Results of 2024\n\n"]),
)
def test_a_table_comes_back_exactly_however_it_is_saved(frame, delimiter, encoding, end, title):
    text = title + frame.to_csv(index=False, sep=delimiter, lineterminator=end)
    table = read_table(io.BytesIO(text.encode(encoding)), decimal=".")
    assert_frame_equal(table, frame, check_exact=True)


@settings(max_examples=60)
@given(tables(FORMULAS))
def test_a_download_reads_back_unchanged(frame):
    assert_frame_equal(read_table(io.BytesIO(to_csv(frame))), frame, check_exact=True)


PIECES = [*',;\t|"\n\r .-%$(e#', "1", "0", "234", "a", "NA", "yes", "1/2/2024", "Total", "é", "::"]
STARTS = [b"", b"\x1f\x8b", b"PK\x03\x04", b"PAR1\0", b"\xd0\xcf\x11\xe0", b"\xff\xfe"]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map(lambda pieces: "".join(pieces).encode())
    | st.builds(bytes.__add__, st.sampled_from(STARTS), st.binary(max_size=60))
)
def test_any_bytes_give_a_sound_table_or_an_input_error(content):
    with contextlib.suppress(InputError):
        table = read_table(io.BytesIO(content))
        assert table.size and table.columns.is_unique and all(table.columns)


@given(st.text(max_size=300))
def test_any_text_gives_one_short_harmless_file_name(text):
    name = safe_file_name(text)
    assert 0 < len(name.encode()) <= 125
    assert not set(name) & set('/\\:*?"<>| \n\0') and name[0] not in ".-" and name[-1] != "."
