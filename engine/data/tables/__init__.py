"""Reads a table: bytes → a grid of text cells → the header and the body → typed columns."""
