"""Turns text into words and terms."""
