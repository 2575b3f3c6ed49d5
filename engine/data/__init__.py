"""Users' files as typed data, and the example catalogue."""
