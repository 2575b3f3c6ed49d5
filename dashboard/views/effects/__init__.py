"""The treatment effects page."""
