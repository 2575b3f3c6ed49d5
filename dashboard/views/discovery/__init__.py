"""The causal discovery page."""
