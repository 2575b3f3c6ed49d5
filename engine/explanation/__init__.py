"""Gem: which edges made a graph model decide as it did."""
