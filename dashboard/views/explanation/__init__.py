"""The explanation page's sections, tabs and lesson."""
