"""Finds documents: by query, by likeness and by filter."""
