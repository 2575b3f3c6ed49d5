"""KGCR: top-k lists from a log and facts about the items, with the attribute short cut removed."""
