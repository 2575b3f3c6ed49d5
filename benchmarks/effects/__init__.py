"""Benchmarks of the effects page."""
