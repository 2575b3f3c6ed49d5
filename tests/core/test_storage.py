import datetime
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from engine.core import storage
from engine.core.errors import InputError
from engine.registry import lookup

TREES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)
SAMPLE = {"weights": np.arange(12.0).reshape(3, 4), "names": ["007", 7]}


def again(value):
    return storage.loads(storage.dumps(value), lookup)


def rewritten(content, /, **changes):
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return safetensors.numpy.save(safetensors.numpy.load(content), header["__metadata__"] | changes)


@given(TREES)
def test_plain_values_come_back_with_their_types(tree):
    assert repr(again(tree)) == repr(tree)


def test_a_frame_of_every_column_type_comes_back_exactly():
    frame = pd.DataFrame(
        {
            "text": ["007", None, "é"],
            "mixed": pd.Series([7, "7", None], dtype=object),
            0: [1.5, np.nan, np.inf],
            "gappy": pd.array([1, None, 3], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "when": pd.to_datetime(["2024-01-02", None, "1999-12-31"]),
            "zoned": pd.to_datetime(["2024-01-02", None, "1999-12-31"], utc=True),
            "day": [datetime.date(2024, 1, 2)] * 3,
            "binned": pd.cut([1, 5, 9], 2),
        }
    ).set_axis(pd.MultiIndex.from_arrays([["a", "a", "b"], [1, 2, 1]], names=["g", "n"]))
    pd.testing.assert_frame_equal(again(frame), frame, check_exact=True)
    pd.testing.assert_frame_equal(again(frame.iloc[:0]), frame.iloc[:0])


def test_strided_arrays_and_sparse_matrices_keep_their_values():
    dense = np.arange(24, dtype=np.float16).reshape(4, 6)
    np.testing.assert_array_equal(again(dense.T[::2]), dense.T[::2], strict=True)
    np.testing.assert_array_equal(again(sparse.csr_array(np.eye(3))).toarray(), np.eye(3))


@given(st.data())
def test_a_file_cut_anywhere_is_refused(data):
    content = storage.dumps(SAMPLE)
    with pytest.raises(InputError, match="cut off"):
        storage.loads(content[: data.draw(st.integers(0, len(content) - 1))], lookup)


def test_no_changed_byte_changes_what_is_read():
    content = storage.dumps(SAMPLE)
    for position in range(len(content)):
        altered = bytearray(content)
        altered[position] ^= 1
        try:
            read = storage.loads(bytes(altered), lookup)
        except InputError:
            continue
        assert repr(read) == repr(SAMPLE)


def test_a_newer_format_is_refused_by_its_number():
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        storage.loads(rewritten(storage.dumps(SAMPLE), format_version="99"), lookup)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_foreign_files_are_refused_and_never_run(tmp_path):
    trap = pickle.dumps(Trap(tmp_path / "ran"))
    for content in trap, safetensors.numpy.save({"w": np.ones(3)}), b"a,b\n1,2\n":
        with pytest.raises(InputError, match="not a Whyboard model file"):
            storage.loads(content, lookup)
    assert not (tmp_path / "ran").exists()


def test_a_file_cannot_name_a_class_that_whyboard_does_not_store():
    tree = json.dumps({"$": "object", "name": "subprocess.Popen", "fields": {"args": "true"}})
    forged = rewritten(storage.dumps(None), content=tree, sha256=storage._digest(tree, {}))
    with pytest.raises(InputError, match=r"has no 'subprocess\.Popen'"):
        storage.loads(forged, lookup)
