import io

import pandas as pd
from streamlit.testing.v1 import AppTest

from engine.data.files import DataFile
from engine.data.read_options import ReadOptions


def script():
    import streamlit as st

    from dashboard.widgets.preview import preview

    st.session_state.file = preview(st.session_state.file, "p")


def previewed(content, name="trial.csv", **options):
    app = AppTest.from_function(script, default_timeout=60)
    app.session_state.file = DataFile(name, content, ReadOptions(**options))
    assert not app.run().exception
    return app


def captions(app):
    return " ".join(caption.value for caption in app.caption)


def test_it_shows_the_rows_their_types_and_how_they_were_read():
    app = previewed(b"Trial\n\nid;dose\n007;1,5\n008;2\n")
    assert app.dataframe[0].value.to_dict("list") == {"id": ["007", "008"], "dose": [1.5, 2]}
    for fact in "2 rows", "1 text, 1 number", "semicolon-separated", "decimal comma", "Skipped":
        assert fact in captions(app)


def test_the_file_stays_the_same_object_until_it_is_corrected():
    app = previewed(b"zip,n\n10115,1\n")
    first = app.session_state.file
    assert app.run().session_state.file is first
    corrected = app.multiselect("p:text_columns").select("zip").run().session_state.file
    assert corrected.table["zip"].tolist() == ["10115"]
    assert app.run().session_state.file is corrected


def test_an_ambiguous_file_keeps_its_controls_and_can_be_settled():
    app = previewed(b"id;weight\na;1,234\n")
    assert not app.error and not app.dataframe
    assert "a;1,234" in app.code[0].value
    app.selectbox("p:decimal").set_value(",").run()
    assert app.dataframe[0].value["weight"].tolist() == [1.234]


def test_a_reopened_file_keeps_its_corrections():
    app = previewed(b"a~b\n1~2\n", delimiter="~", text_columns=("a",))
    assert app.session_state.file.options == ReadOptions(delimiter="~", text_columns=("a",))
    assert app.run().dataframe[0].value.to_dict("list") == {"a": ["1"], "b": [2]}


def test_a_new_header_row_forgets_the_old_columns():
    app = previewed(b"a,b\nc,d\n1,2\n", header=1, text_columns=("a",))
    app.number_input("p:header").set_value(2).run()
    assert app.dataframe[0].value.to_dict("list") == {"c": [1], "d": [2]}


def test_another_sheet_can_be_chosen_even_from_an_empty_one():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        pd.DataFrame().to_excel(book, sheet_name="blank")
        pd.DataFrame({"n": [1]}).to_excel(book, sheet_name="__x__", index=False)
    app = previewed(content.getvalue(), "book.xlsx", sheet="blank")
    app.selectbox("p:sheet").set_value("__x__").run()
    assert "sheet `__x__`" in captions(app)


def test_users_text_in_a_note_is_not_markdown():
    app = previewed(b"![](x),![](x)\n1,2\n")
    assert "repeated" in captions(app)
    assert "![](x)" not in captions(app)
