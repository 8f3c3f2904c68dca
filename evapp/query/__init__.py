"""The query language: its syntax, and which documents a query selects."""
