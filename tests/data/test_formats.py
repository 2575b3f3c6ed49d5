"""Encodings, archives, workbooks and Parquet, and the ways in which a file is handed over."""

import datetime
import decimal
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet

from engine import DataFile, InputError, read_table

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "120"],
        "age": [31, 45, 52],
        "dose": [1.234, None, 2.125],
        "smokes": [True, False, True],
        "seen": pd.to_datetime(["2024-01-02", "2024-03-04", "2024-05-06"]),
        "group": ["None", "NA", "mild"],
    }
)
CSV = FRAME.to_csv(index=False).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    return content.getvalue()


MAC_JUNK = {"a/": "", "__MACOSX/a/._t.csv": "\0", "a/.DS_Store": "\0", "a/README.txt": "Hello"}
NOTES = pd.DataFrame({"About": ["A line of notes"] * 30})
FILES = {
    "trial.csv": CSV,
    "trial.csv.gz": gzip.compress(CSV),
    "trial.zip": zipped(MAC_JUNK | {"a/b/t.csv": CSV}),
    "twice.zip": zipped({"t.csv.gz": gzip.compress(CSV)}),
    "trial.xlsx": workbook(notes=NOTES, data=FRAME, more=FRAME[:1]),
    "book.zip": zipped({"t.xlsx": workbook(data=FRAME)}),
    "trial.parquet": FRAME.astype({"group": "category", "age": "int8"}).to_parquet(),
    "indexed.parquet": FRAME.set_axis([5, 9, 2]).to_parquet(),
    "misnamed.xls": CSV,
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_table_with_or_without_its_name(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    assert DataFile.of(tmp_path / name).is_table
    assert_frame_equal(read_table(tmp_path / name), FRAME)
    assert_frame_equal(read_table(io.BytesIO(FILES[name])), FRAME)


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name] != CSV])
def test_a_cut_off_file_is_refused_by_name(name):
    with pytest.raises(InputError, match=name):
        _ = DataFile(name, FILES[name][:-40]).table


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Zoë", "北京", "👩"]),
        ("utf-8-sig", ["Zoë", "北京"]),
        ("utf-16", ["Zoë", "北京"]),
        ("utf-16-le", ["Zoë", "Müller", "Köln"]),
        ("cp1252", ["Müller", "Köln", "crème brûlée"]),
        ("cp1251", ["Москва", "Нижний Новгород", "Екатеринбург"]),
        ("gb18030", ["北京市朝阳区", "上海市浦东新区", "广州市天河区"]),
        ("cp932", ["東京都のさくら", "大阪のたこやき", "カタカナの名前"]),
    ],
)
def test_encodings_are_detected(encoding, names):
    text = "name,n\n" + "".join(f"{name},1\n" for name in names)
    assert read_table(io.BytesIO(text.encode(encoding)))["name"].tolist() == names


def test_an_accent_far_into_the_file_counts():
    content = b"name,n\n" + b"Ann,1\n" * 100_000 + "Müller,2\n".encode("cp1252")
    assert read_table(io.BytesIO(content))["name"].iloc[-1] == "Müller"


def test_a_guessed_code_page_comes_with_a_word_to_check():
    notes = DataFile("t.csv", "name,n\nHerr Müller,1\n".encode("cp1252")).reading.notes
    assert notes == ("The encoding seems to be cp1252. Set it if 'Müller' looks wrong.",)


def test_the_encoding_can_be_set_and_a_wrong_one_names_the_line():
    content = "name,n\nŁódź,1\n".encode("cp1250")
    assert read_table(io.BytesIO(content), encoding="cp1250")["name"][0] == "Łódź"
    with pytest.raises(InputError, match=r"Line 2 .* not utf-8"):
        read_table(io.BytesIO(content), encoding="utf-8")
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read_table(io.BytesIO(content), encoding="klingon")


def test_a_workbook_names_its_sheets_and_rows_as_excel_does():
    file = DataFile("trial.xlsx", FILES["trial.xlsx"])
    assert (file.reading.sheet, file.reading.header) == ("data", 3)
    assert file.reading.sheets == ("notes", "data", "more")
    assert len(read_table(file, sheet="more", header=3)) == 1
    with pytest.raises(InputError, match=r"no sheet 'Data'\. It has 'notes', 'data', 'more'"):
        read_table(file, sheet="Data")


def test_a_workbooks_own_numbers_are_not_swayed_by_typed_commas():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in ["own", "typed"], [1.234, "1,5"], [2, "2,5"]:
        book.active.append(row)
    book.save(content)
    assert read_table(content).to_dict("list") == {"own": [1.234, 2], "typed": [1.5, 2.5]}


def test_parquet_types_become_the_usual_ones():
    content = io.BytesIO()
    columns = {
        "code": ["7", "8"],
        "long": [2**60 + 1, None],
        "price": [decimal.Decimal("1.10"), None],
        "day": [datetime.date(2024, 1, 2), None],
        "tags": [["a"], []],
    }
    parquet.write_table(pa.table(columns), content)
    file = DataFile("t.parquet", content.getvalue())
    assert file.table.iloc[0].tolist() == ["7", str(2**60 + 1), 1.1, pd.Timestamp(2024, 1, 2)]
    assert "Left out 'tags'" in file.reading.notes[0]


def test_a_zip_of_several_tables_is_a_set_of_files():
    file = DataFile("set.zip", zipped(MAC_JUNK | {"a\\x.csv": CSV, "b/c/y.csv": CSV}))
    assert not file.is_table
    assert [member.name for member in file.members()] == ["README.txt", "x.csv", "y.csv"]
    with pytest.raises(InputError, match=r"several tables \('x.csv', 'y.csv'\)"):
        _ = file.table


def test_a_compression_that_cannot_be_bounded_is_refused():
    with pytest.raises(InputError, match="unusual compression"):
        read_table(io.BytesIO(zipped({"t.csv": CSV}, zipfile.ZIP_BZIP2)))


def test_editing_a_table_leaves_the_file_as_it_was():
    file = DataFile("trial.csv", CSV)
    table = file.table
    table.loc[0, "age"] = 99
    assert file.table["age"][0] == 31


def test_what_is_no_binary_file_is_refused(tmp_path):
    for source, message in [
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "is a folder"),
        (io.StringIO("a\n1"), "binary mode"),
        (FRAME, "not as a DataFrame"),
        (io.BytesIO(bytes(range(256))), "is not text"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(source)


@pytest.mark.parametrize(
    "path", ["effects/nhefs.csv", "discovery/alarm_5000.csv.gz", "recommendation/lastfm/kg.csv.gz"]
)
def test_clean_real_files_read_as_pandas_reads_them(path, data_folder):
    assert_frame_equal(read_table(data_folder / path), pd.read_csv(data_folder / path))
