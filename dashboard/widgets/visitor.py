"""A visitor is a random cookie."""

import re
import secrets

import streamlit as st

COOKIE = "whyboard_visitor"
_LIFETIME = 400 * 24 * 3600  # The longest that browsers allow. Every visit renews it.


def visitor() -> str:
    if COOKIE not in st.session_state:
        known = str(st.context.cookies.get(COOKIE))
        valid = re.fullmatch("[0-9a-f]{32}", known)
        st.session_state[COOKIE] = known if valid else secrets.token_hex(16)
    return st.session_state[COOKIE]


def remember_visitor() -> None:
    """Set the cookie from the page, which also works where `streamlit run` is the server."""
    cookie = f"{COOKIE}={visitor()}; Max-Age={_LIFETIME}; Path=/; SameSite=Lax"
    with st.container(key="visitor-cookie"):
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
