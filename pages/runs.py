"""A visitor's own runs."""

import streamlit as st

from dashboard.views import runs

st.title("My runs", anchor=False)
runs.show_storage_note()
runs.show_list()
