"""The entry script: `streamlit run dashboard/app.py`."""

import sys
from pathlib import Path

import streamlit as st

# A host that runs a checkout without installing it puts only this folder on the path.
if (root := str(Path(__file__).parents[1])) not in sys.path:
    sys.path.append(root)

from dashboard import navigation
from dashboard.widgets.visitor import remember_visitor

navigation.frame()
remember_visitor()
st.navigation(navigation.pages(), position="top").run()
