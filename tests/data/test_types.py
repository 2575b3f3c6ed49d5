"""What a column's cells become: numbers, dates, truth values or text."""

import numpy as np
import pandas as pd
import pytest

from engine import DataFile, InputError


def file_of(delimiter="\t", options=None, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    lines = [delimiter.join(f'"{cell}"' for cell in (*row, "k")) for row in rows]
    return DataFile.of(DataFile("trial.csv", "\n".join(lines).encode()), header=1, **options or {})


def column(*cells, **options):
    return file_of(x=cells, options=options).table["x"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", "+3"], [1, -2, 3]),
        (["1.5", ".5", "2", "1E-3", "-inf"], [1.5, 0.5, 2, 0.001, -np.inf]),
        (["1,5", "2", "-0,125"], [1.5, 2, -0.125]),
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1’234.5", "2'000"], [1234.5, 2000]),
        (["$1,234.50", "-$2", "$-3", "($4.00)"], [1234.5, -2, -3, -4]),
        (["−1.5", "2.5-", "１２"], [-1.5, -2.5, 12]),
        (["1.1%", "25 %"], [0.011, 0.25]),
        (["1.5 kg", "2 kg"], [1.5, 2]),
        (["1", "", "NA", "n/a", "#DIV/0!", "?"], [1, *[np.nan] * 5]),
        (["1"] * 500 + ["2.5"] + ["1"] * 500, [1] * 500 + [2.5] + [1] * 500),
    ],
)
def test_numbers_are_read_however_they_are_written(cells, values):
    np.testing.assert_array_equal(column(*cells).to_numpy(), np.array(values), strict=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["1234567890123456789", "1234567890123456788"],
        ["123456789012345678901234567890", "5"],
        ["None", "NA", "Mild", "mild", "?"],
        ["NA", "None"],
        ["Yes", "no", "Maybe"],
        ["10 mg", "20 mg"],
        ["1.5 kg", "2.5 lb"],
        ["$5", "€5"],
        ["1", "2-", "3"],
        ["10²", "3"],
        ["0x1F", "12"],
        ["1.2.10", "1.3.11"],
        ["1.5", "2,5"],
        ["2024-02-30", "2024-01-01"],
        ["'=1+1", "=2"],
    ],
)
def test_ids_categories_and_doubtful_values_stay_as_written(cells):
    assert column(*cells).tolist() == cells


def test_yes_no_true_and_false_are_read_in_any_case():
    assert column("Yes", "NO", "yes").tolist() == ["yes", "no", "yes"]
    assert column("TRUE", "false", "Yes").tolist() == [True, False, True]
    assert column("True", "", "NA").tolist() == [True, pd.NA, pd.NA]


def test_text_that_looks_the_same_is_the_same():
    assert set(column("Zoë Li", "Zoe\u0308\u00a0Li", " Zoë Li ")) == {"Zoë Li"}


def test_a_column_kept_as_text_is_untouched():
    assert column(" 1.50", "2", text_columns=["x"]).tolist() == [" 1.50", "2"]


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-01-31", "2024-02-03"),
        ("2024/1/31", "2024年2月3日"),
        ("31/01/2024", "03/02/2024"),
        ("1/31/24", "2/3/24"),
        ("31.01.2024", "3.2.2024"),
        ("31-Jan-24", "3 February 2024"),
        ("Jan 31, 2024", "FEBRUARY 3rd 2024"),
        ("31JAN2024", "2024-02-03"),
        ("1/31/2024 12:00 AM", "2/3/2024 0:00:00"),
        ("2024-01-31T00:00:00Z", "2024-02-03 01:00+01:00"),
    ],
)
def test_dates_are_read_in_several_spellings(cells):
    expected = [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 3), pd.NaT]
    assert column(*cells, "").tolist() == expected


def test_one_column_settles_what_another_leaves_open():
    table = file_of(a=["1.234"], b=["0,5"], c=["01/02/2024"], d=["12/31/2024"]).table
    assert (table["a"][0], table["c"][0]) == (1234, pd.Timestamp(2024, 1, 2))


@pytest.mark.parametrize(
    ("delimiter", "cell", "value"),
    [(",", "1.234", 1.234), (",", "1,234", 1234), ("\t", "1.234", 1.234)],
)
def test_the_delimiter_settles_a_lone_mark(delimiter, cell, value):
    assert file_of(delimiter, x=[cell]).table["x"][0] == value


@pytest.mark.parametrize(
    ("cells", "option", "value"),
    [
        (["5", "1,234"], {"decimal": ","}, 1.234),
        (["5", "1.234"], {"decimal": ","}, 1234),
        (["01/01/2024", "01/02/2024"], {"date_order": "day-first"}, pd.Timestamp(2024, 2, 1)),
    ],
)
def test_a_truly_ambiguous_value_is_refused_until_an_option_settles_it(cells, option, value):
    with pytest.raises(InputError, match=rf"'trial.csv'.*'{cells[1]}' \(column 'x', row 3\)"):
        _ = file_of(";", x=cells).table
    assert file_of(";", option, x=cells).table["x"][1] == value


def test_stray_words_among_numbers_are_explained():
    file = file_of(age=[*range(20, 30), "about 40", "unknown"])
    assert file.table["age"].dtype == "str"
    assert file.reading.notes == (
        "'age' is read as text, because 'about 40' in row 12 and 1 more are not numeric.",
    )
