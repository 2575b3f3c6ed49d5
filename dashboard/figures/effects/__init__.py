"""The figures of the treatment effects page."""
