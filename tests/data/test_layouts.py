"""Where the table is in a text file: delimiters, quotes, titles, headers and what lies below."""

import io

import pytest

from engine import DataFile, InputError, read_table

CLEAN = "id,name,dose\n1,Ann,0.5\n2,Bo,1.25\n3,Cy,2\n"
EXPECTED = {"id": [1, 2, 3], "name": ["Ann", "Bo", "Cy"], "dose": [0.5, 1.25, 2.0]}


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options).to_dict("list")


def reading(text):
    return DataFile("trial.csv", text.encode()).reading


SAME_AS_CLEAN = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "double colons": CLEAN.replace(",", "::"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Trial results\n" + CLEAN,
    "title with a comma": "Trial results, 2024\n\n" + CLEAN.replace(",", ";"),
    "title padded by Excel": "Trial results,,\n,,\n" + CLEAN,
    "export details": "Exported by,Ann\nDate,2024-05-01\n\n" + CLEAN,
    "comments": "# a, b, c, d, e\n" + "# more\n" * 9 + CLEAN,
    "group names": "Person,,Drug\n" + CLEAN,
    "units": CLEAN.replace("dose\n", "dose\n,,mg\n"),
    "units that are dashes": CLEAN.replace("dose\n", "dose\n-,,-\n"),
    "empty rows": "\n\n" + CLEAN.replace("2,Bo", "\n,,\n  \n2,Bo") + ",,\n\n",
    "empty columns": "".join(f",{row.replace(',', ',,', 1)},\n" for row in CLEAN.split()),
    "delimiters after the values": CLEAN.replace("\n", ",\n").replace("dose,", "dose"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",Bo,", ', "Bo" ,'),
    "all in quotes": "".join('"' + row.replace(",", '","') + '"\n' for row in CLEAN.split()),
    "header again": CLEAN.replace("3,Cy", "id,name,dose\n3,Cy"),
    "totals": CLEAN + "Total,,3.75\n",
    "footnote": CLEAN + "\nSource: our own trial\n",
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_it_reads_the_same_as_the_clean_file(text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,genres\n1,a|b|c\n2,d|e|f\n", {"id": [1, 2], "genres": ["a|b|c", "d|e|f"]}),
        ("a\tb\nx, y, z\t1\nu, v, w\t2\n", {"a": ["x, y, z", "u, v, w"], "b": [1, 2]}),
        ("1,5;2,5\n3,5;4,5\n", {"column_1": [1.5, 3.5], "column_2": [2.5, 4.5]}),
        ("weight\n1,5\n2,25\n", {"weight": [1.5, 2.25]}),
        ("home town\nNew York\nSan Jose\n", {"home town": ["New York", "San Jose"]}),
        ("film\nUp\nUp, Up\nCars\nHeat\n", {"film": ["Up", "Up, Up", "Cars", "Heat"]}),
        ('a,b\n"x\r\ny ""z""",1\n', {"a": ['x\ny "z"'], "b": [1]}),
        ('a,b\n5" disk,1\n"Al" Y,2\n', {"a": ['5" disk', '"Al" Y'], "b": [1, 2]}),
        ('a\tb\n"x\t1\ny\t2\n', {"a": ['"x', "y"], "b": [1, 2]}),
    ],
)
def test_delimiters_and_quotes_inside_cells_are_text(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n2,3\n", ["column_1", "column_2"], 2),
        ("0,1,2\n0,2,3\n1,1,2\n", ["column_1", "column_2", "column_3"], 3),
        ("M,0.4\nF,0.5\n", ["column_1", "column_2"], 2),
        ("u1,i5\nu2,i7\nu3,i9\n", ["column_1", "column_2"], 3),
        ("yes,low\nno,low\nyes,high\n", ["column_1", "column_2"], 3),
        ("Edges of the graph\n1,2\n2,3\n", ["column_1", "column_2"], 2),
        ("a,b\na,b\nb,b\na,a\n", ["a", "b"], 3),
        ("source,target\nsource,mid\nmid,target\n", ["source", "target"], 2),
        ("land,2019,2020\nPeru,5,6\nMali,7,8\n", ["land", "2019", "2020"], 2),
        ("0,1\n0.5,0.25\n0.1,0.2\n", ["0", "1"], 2),
        (",x\n0,a\n1,b\n", ["column_1", "x"], 2),
        (",x,y\nann,low,red\nbo,high,blue\ncy,mid,green\n", ["column_1", "x", "y"], 3),
        (",dose\nann,unknown\nbo,1\ncy,2\n", ["column_1", "dose"], 3),
        ("name,dose\nann,unknown\nbo,1\ncy,2\n", ["name", "dose"], 3),
        ("x, x ,x_2,\n1,2,3,4\n", ["x", "x_3", "x_2", "column_4"], 1),
        ("firm,sales\nShell,5\nBP,6\nTotal,7\n", ["firm", "sales"], 3),
        ("node,class\nAnn Lee,x\nBo Li,y\nCy Ng,\n", ["node", "class"], 3),
    ],
)
def test_the_header_is_told_from_data_and_no_row_is_lost(text, names, rows):
    table = read(text)
    assert list(table) == names
    assert len(table[names[0]]) == rows


def test_the_reading_says_what_was_found_and_skipped():
    found = reading("Trial\n\nid;dose\n1;0,5\n2;1\nTotal;1,5\n")
    assert (found.delimiter, found.decimal, found.header) == (";", ",", 3)
    assert found.notes == ("Skipped row 1 above the table.", "Skipped row 6, which holds totals.")


def test_options_overrule_detection():
    assert read("1,2\n3,4\n", header=1) == {"1": [3], "2": [4]}
    assert read("a,b\nc,d\n", header=0) == {"column_1": ["a", "c"], "column_2": ["b", "d"]}
    assert read("a,b c\n1,2 3\n", delimiter="space") == {"a,b": [1.2], "c": [3]}
    assert read("a§b\n1§2\n", delimiter="§") == {"a": [1], "b": [2]}


def test_short_rows_keep_their_place_and_are_noted():
    text = 'a,b,c\n1,x,5\n\n2,"y\nz"\n3,w,6\n4\n5,v,7\n'
    table = read_table(io.BytesIO(text.encode())).fillna({"b": "", "c": 0})
    assert table.to_numpy().tolist() == [
        [1, "x", 5],
        [2, "y\nz", 0],
        [3, "w", 6],
        [4, "", 0],
        [5, "v", 7],
    ]
    assert "row 4 and 1 more" in reading(text).notes[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (",,\n \n", {}, "is empty"),
        ("a,b\n", {}, "header but no rows"),
        (CLEAN + "4,Lee, Di,3\n", {}, "Row 5 .* has 4 cells, but the header has 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n5,5,6,5\n", {}, "Row 2 .* has 4 cells, but the header has 2"),
        (CLEAN.replace("Bo", '"Bo'), {}, "Line 3 .* opens a quote"),
        (CLEAN, {"header": 9}, "Row 9 .* is empty"),
        (CLEAN, {"delimiter": "ab"}, "one character"),
        (CLEAN, {"text_columns": ["age"]}, "no column 'age'"),
        (CLEAN, {"delimeter": ","}, "Did you mean 'delimiter'"),
        ('[\n {"a": 1}]', {}, "is JSON"),
        ("<!DOCTYPE html>", {}, "is a web page"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
