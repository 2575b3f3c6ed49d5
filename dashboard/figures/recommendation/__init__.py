"""The pictures of the recommendation page."""
