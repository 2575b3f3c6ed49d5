import csv
import io

import pandas as pd
import pytest

from engine.data.export import safe_file_name, to_csv


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_become_text_and_negative_numbers_stay_numbers(dtype):
    text = pd.Series(["=1+1", "-2+3", "\t@SUM(A1)", "-5"], dtype=dtype)
    frame = pd.DataFrame({"+x": text, "n": [-1.5, -2, 3, None]})
    assert rows(frame) == [
        ["'+x", "n"],
        ["'=1+1", "-1.5"],
        ["'-2+3", "-2.0"],
        ["'\t@SUM(A1)", "3.0"],
        ["-5", ""],
    ]


def test_a_formula_after_a_semicolon_stays_inside_its_quotes():
    assert b'"a;=1+1"' in to_csv(pd.DataFrame({"x": ["a;=1+1"]}))


def test_excel_is_told_that_the_text_is_utf_8():
    assert to_csv(pd.DataFrame({"é": [1]})) == b"\xef\xbb\xbf\xc3\xa9\r\n1\r\n"


def test_an_index_is_written_unless_it_only_counts_the_rows():
    frame = pd.DataFrame({"x": [5, 6]})
    assert rows(frame)[0] == ["x"]
    assert rows(frame.rename_axis("graph")) == [["graph", "x"], ["0", "5"], ["1", "6"]]
    assert rows(frame.set_axis(["=a", "b"]))[1] == ["'=a", "5"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("../../a b/c.csv", "a_b_c.csv"),
        ("<b>Größe</b>", "b_Größe_b"),
        ("NUL.csv", "_NUL.csv"),
        ("???", "file"),
        ("é" * 200 + ".csv", "é" * 58 + ".csv"),
    ],
)
def test_file_names_keep_what_is_harmless(text, name):
    assert safe_file_name(text) == name
