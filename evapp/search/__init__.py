"""Ranks documents, for a query or by their likeness to one."""
