"""Results in, figures out. Nothing here calls Streamlit."""
