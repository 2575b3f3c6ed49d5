"""The Streamlit app and the `whyboard` command."""
