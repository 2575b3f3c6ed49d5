import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from engine import InputError, read_table

FRAME = pd.DataFrame({"a": range(300), "b": ["two\nlines"] * 300, "c": 0.5})


def saved(kind):
    content = io.BytesIO()
    packings = {"plain": None, "gzip": "gzip", "zip": {"method": "zip", "archive_name": "t.csv"}}
    if kind in packings:
        FRAME.to_csv(content, index=False, compression=packings[kind])
    else:
        getattr(FRAME, f"to_{kind}")(content, index=False)
    return content


@pytest.mark.parametrize("kind", ["plain", "gzip", "zip", "excel", "parquet"])
def test_a_file_at_a_limit_is_read_and_one_past_it_names_the_variable(kind, monkeypatch):
    content = saved(kind)
    for name, size in {"ROWS": 300, "COLUMNS": 3, "BYTES": len(content.getvalue())}.items():
        monkeypatch.setenv(f"WHYBOARD_MAX_{name}", str(size - 1))
        with pytest.raises(InputError, match=f"WHYBOARD_MAX_{name}"):
            read_table(content)
        monkeypatch.setenv(f"WHYBOARD_MAX_{name}", str(size))
        assert read_table(content).shape == (300, 3)


def far_cell_workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active.cell(1_000_000, 4_000).value = 1
    book.save(content)
    return content.getvalue()


def repeated_text_workbook():
    book, content, result = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = "x"
    book.save(content)
    rows = "".join(f'<row><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(1, 5001))
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 10**6}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(result, "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, data)
    return result.getvalue()


def repeated_text_parquet():
    column = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    content = io.BytesIO()
    parquet.write_table(pa.table({"a": column}), content, store_schema=False)
    return content.getvalue()


def zip_of_many_gigabytes():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("t.csv", "a\n1\n")
        archive.filelist[0].file_size = 3 * 2**30
    return content.getvalue()


# Small files that would fill the memory, with the limit that stops each.
OVERSIZED = {
    "packed.csv.gz": (lambda: gzip.compress(b"0\n" * 2**23) * 200, "UNPACKED_BYTES"),
    "packed.zip": (zip_of_many_gigabytes, "UNPACKED_BYTES"),
    "long.csv": (lambda: b"a\n" + b"1\n" * 20_001_000, "ROWS"),
    "wide.csv": (lambda: b"1," * 5_000_000 + b"1\n", "COLUMNS"),
    "hollow.csv": (lambda: b"1," * 4_000 + b"1" + b"\n" * 1_000_000 + b"1", "UNPACKED_BYTES"),
    "one-wide-row.csv": (lambda: b"1,2\n" * 500_000 + b"1," * 4_000, "UNPACKED_BYTES"),
    "far.xlsx": (far_cell_workbook, "UNPACKED_BYTES"),
    "repeated.xlsx": (repeated_text_workbook, "UNPACKED_BYTES"),
    "repeated.parquet": (repeated_text_parquet, "UNPACKED_BYTES"),
}
CAPPED = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from engine import InputError, read_table
messages = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_table(path)
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_oversized_files_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    for name, (content, _) in OVERSIZED.items():
        (tmp_path / name).write_bytes(content())
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(8 * 2**30)
    command = [sys.executable, "-c", CAPPED, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    messages = json.loads(done.stdout)
    for name, (_, variable) in (OVERSIZED | {"huge.csv": (None, "BYTES")}).items():
        assert name in messages[name] and f"WHYBOARD_MAX_{variable} " in messages[name]
