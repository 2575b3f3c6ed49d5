"""The charts and drawings of the classification page."""
