"""The map: which question, which data, which method."""

import streamlit as st

from dashboard.navigation import ASSETS, page_path
from engine.registry import METHODS

st.title("Whyboard", anchor=False)
st.markdown(
    "Causal and graph machine learning on your own files, with a plain answer first and "
    "the checks on it close by. Start from your question."
)
for column, method in zip(st.columns(len(METHODS)), METHODS.values(), strict=True):
    page = page_path(method.name)
    with column.container(border=True, height="stretch"):
        st.image(str(ASSETS / f"{method.name}.svg"), width="stretch")
        st.markdown(f"#### {method.question}", anchors=False)
        st.markdown(f"**You bring:** {method.takes[0].lower()}{method.takes[1:]}.")
        st.caption(f"{method.title}, by {method.acronym}")
        st.space("stretch")
        if st.button("Run a demo", key=method.name, type="primary", width="stretch"):
            st.switch_page(page, query_params={"demo": next(iter(method.examples))})
        st.page_link(
            page, label="Use my data", icon=":material/upload:", query_params={"data": "upload"}
        )
        st.page_link(
            page, label="Take the lesson", icon=":material/school:", query_params={"view": "Lesson"}
        )
st.caption(
    "Your files go only to the computer that serves Whyboard. *My runs* says where they are "
    "kept, and deletes them."
)
