"""Runs analyses away from the pages: the queue, its back ends and the run store."""
