"""Tells which document each record is, so that a label stays with its text."""
