"""One package a method: its column roles, answer, tabs and report."""
