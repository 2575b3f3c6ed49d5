"""The pages, and the frame around every one of them."""

import importlib
import pkgutil
from pathlib import Path

import streamlit as st

from engine.registry import METHODS

_HERE = Path(__file__).parent
_PAGES = _HERE.parent / "pages"
ASSETS = _HERE / "assets"


def page_path(name: str) -> Path:
    """The script of a method's page, or of "home" or "runs"."""
    return _PAGES / f"{name}.py"


def pages() -> list[st.Page]:
    return [
        st.Page(page_path("home"), title="Home", default=True),
        *(st.Page(page_path(m.name), title=m.title, url_path=m.name) for m in METHODS.values()),
        st.Page(page_path("runs"), title="My runs", url_path="runs"),
    ]


def frame() -> None:
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")


def preload() -> None:
    """Import what the pages need, so that the first visitor does not wait for it."""
    for package in "dashboard.widgets", "dashboard.views":
        path = importlib.import_module(package).__path__
        for module in pkgutil.walk_packages(path, f"{package}."):
            importlib.import_module(module.name)
