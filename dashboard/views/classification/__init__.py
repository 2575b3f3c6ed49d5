"""The classification page: its answer, tabs and lesson."""
