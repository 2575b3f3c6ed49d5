"""Causal discovery's figures."""
