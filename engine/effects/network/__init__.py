"""The SCI network: its layers, its loss terms and its training."""
