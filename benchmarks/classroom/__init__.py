"""Thirty visitors at once on one server."""
