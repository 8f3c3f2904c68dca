"""Stored models, and what they predict. Searching filters by this; learning makes it."""
